"""Look for boards in parsed data: lists of columns, mappings, pairs, matrices, tables and strings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from queens_core.puzzle import InputError
from queens_jobs.checking.readers import phrases
from queens_jobs.checking.readers.model import Claim, claim_of, claim_of_squares, is_value, shown, whole
from queens_jobs.checking.readers.source import Account
from queens_jobs.formats.grids import MARKS

_NUMBERED = re.compile(r"([^\W0-9]*)[ \[]?([0-9]{1,7})\]?")
_ATOM = re.compile(r"\b[a-z]\w{0,20}\(([0-9]{1,7}), ?([0-9]{1,7})\)")  # as queen(2,3)
_SQUARE_KEYS = ("row", "col"), ("row", "column"), ("r", "c"), ("y", "x")


def claims_in(value: Any, line: int, account: Account) -> list[Claim]:
    line = getattr(value, "line", line)
    if isinstance(value, dict):
        return _in_mapping(value, line, account)
    if isinstance(value, list):
        return _in_list(value, line, account)
    return _in_string(value.lower(), line, account.n) if isinstance(value, str) else []


def numbered(names: Iterable[Any]) -> dict[int, Any]:
    """The largest family of names such as q0, q1 ..., by their numbers."""
    families: dict[str, dict[int, Any]] = defaultdict(dict)
    for name in names:
        if match := _NUMBERED.fullmatch(str(name).strip().lower()):
            families[match[1]][int(match[2])] = name
    return dict(sorted(max(families.values(), key=len, default={}).items()))


def _in_string(text: str, line: int, n: int) -> list[Claim]:
    if len(atoms := _ATOM.findall(text)) > 2:
        return [claim_of_squares(line, atoms, n)]
    words = [word for word in phrases.words_of(text) if word not in "()[]{}"]
    if boards := list(phrases.written_boards(line, words, n)):
        return boards
    if len(words) == 1 and phrases.is_digit_word(words[0], n):
        return [claim_of(line, words[0])] if max(map(int, words[0])) <= n else []
    runs = phrases.runs_of(words)
    return [claim_of(line, run) for run in runs if len(run) >= min(3, max(2, n)) and phrases.resembles_columns(run, n)]


def _in_list(items: list[Any], line: int, account: Account) -> list[Claim]:
    n = account.n
    if not items:
        account.empty_list = True
        return []
    if rows := _drawn_rows(items, n):
        return [phrases.drawn_claim(line, board, n) for board in _boards_of(rows, n)]
    if squares := _squares(items, n):
        return [claim_of_squares(line, board, n) for board in _boards_of(squares, n)]
    if not any(isinstance(item, list | dict) for item in items):
        texts = [str(item).lower() for item in items]
        if all(phrases.is_digit_word(text, n) for text in texts):
            return [claim_of(line, text) for text in texts]
        if 2 * sum(map(is_value, items)) > len(items):
            return [claim_of(line, items)]
        if len(texts[0]) <= 4 and (named := list(phrases.written_boards(line, texts, n))):
            return named
    found = [claims_in(item, line, account) for item in items]
    if not any(found):
        return []
    for item, claims in zip(items, found, strict=True):
        # Beside one board, a number or a word is a label. Among several, whatever is no board is a wrong one.
        if not claims and (item is None or isinstance(item, list | dict) or len(items) > 3):
            claims.append(Claim(getattr(item, "line", line), problem=f"{shown(item)} is not a board"))
        elif not claims:
            account.leave_out(f"the value {shown(item)}")
    return [claim for claims in found for claim in claims]


def _boards_of(pieces: list[Any], n: int) -> Iterator[list[Any]]:
    """Rows or pairs make one board, unless they make several exactly."""
    size = n if len(pieces) % n == 0 else len(pieces)
    return (pieces[start : start + size] for start in range(0, len(pieces), size))


def _drawn_rows(items: list[Any], n: int) -> list[str] | None:
    rows = []
    for item in items:
        if not isinstance(item, list | str):
            return None
        row = "".join(map(_mark, item)) if isinstance(item, list) else item.lower().replace(" ", "")
        too_long = len(row) >= max(2, n) * n or (isinstance(item, list) and len(row) != len(item))
        if too_long or len(row) < min(2, n) or not MARKS.issuperset(row) or (n <= 2 and row.isdigit()):
            return None
        rows.append(row)
    return rows


def _mark(cell: Any) -> str:
    if isinstance(cell, list | dict):
        return "?"
    if isinstance(cell, bool) or cell in ("true", "false"):
        return "1" if cell in (True, "true") else "0"
    return {0: "0", 1: "1"}.get(whole(cell)) or (cell.lower().strip() or "." if isinstance(cell, str) else "?")  # type: ignore[arg-type]


def as_square(item: Any, n: int) -> Sequence[Any] | None:
    if isinstance(item, str):
        return atom.groups() if (atom := _ATOM.fullmatch(item)) else None
    if isinstance(item, dict):
        return next(((item[row], item[column]) for row, column in _SQUARE_KEYS if item.keys() == {row, column}), None)
    return item if isinstance(item, list) and len(item) == 2 != n and all(map(is_value, item)) else None


def _squares(items: list[Any], n: int) -> list[Sequence[Any]] | None:
    if as_square(items[0], n) is None:
        return None
    squares = [square for item in items if (square := as_square(item, n))]
    return squares if len(squares) == len(items) else None


def mapped_claim(mapping: Mapping[Any, Any], line: int, n: int) -> Claim | None:
    """From a column for each numbered key, as in {0: 1, 1: 3, ...} or {"q0": 1, ..., "orbit": 8}."""
    keys = numbered(key for key, value in mapping.items() if not isinstance(value, list | dict))
    if len(keys) < min(2, n) or not any(is_value(mapping[key]) for key in keys.values()):
        return None
    if len(keys) != n:
        return claim_of(line, [mapping[key] for key in keys.values()])
    return claim_of_squares(line, [(row, mapping[key]) for row, key in keys.items()], n)


def _in_mapping(mapping: dict[Any, Any], line: int, account: Account) -> list[Claim]:
    n = account.n
    if (records := _records(mapping, n)) is not None:
        return claims_in(records, line, account)
    found = {key: claims_in(value, line, account) for key, value in mapping.items()}
    if claim := mapped_claim(mapping, line, n):
        return [claim, *(other for claims in found.values() for other in claims if len(other.columns) == n)]
    # Beside a key with boards, a flat list that is nothing like one is something else: a shape, or times.
    flat = {key: value for key, value in mapping.items() if isinstance(value, list) and all(map(is_value, value))}
    has_boards = [] in flat.values() or any(len(claim.columns) == n for claims in found.values() for claim in claims)
    longest = max(map(len, flat.values()), default=0)
    for key, values in flat.items():
        numbers = [whole(value) for value in values if value is not None]
        if len(values) == n:
            unlike = has_boards and 2 * numbers.count(None) > n
        else:
            plausible = len(values) > 2 and phrases.resembles_columns(values[: n - 1], n) and len(values) <= n + 1
            unlike = not plausible and (has_boards or len(values) < longest)
        if unlike and not re.search("[0-9]", str(key)):
            found[key] = []
    for key, claims in found.items():
        if not claims:
            account.leave_out(f"the key {shown(key)}")
    claims = [claim for claims in found.values() for claim in claims]
    if len(claims) == 2 and claims[0].drawn != claims[1].drawn and _same_board(*claims):
        return claims[:1]  # a record that gives its board in numbers and as a picture
    return claims


def _same_board(one: Claim, other: Claim) -> bool:
    shifts = {first - second for first, second in zip(one.columns, other.columns, strict=False)}
    return len(one.columns) == len(other.columns) and shifts in ({0}, {1}, {-1})


def _records(mapping: dict[Any, Any], n: int) -> list[Any] | None:
    """The rows of a table that is given as names and rows, or by its columns; as pandas and `sql` write them."""
    names, rows = mapping.get("columns"), mapping.get("data", mapping.get("rows"))
    if not (isinstance(names, list) and isinstance(rows, list)):
        return _rows_of_columns(mapping, n) or _column_of_boards(mapping, n)
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return rows
    if len(names) == n != len(numbered(names)):
        return rows
    return [dict(zip(map(str, names), row, strict=True)) for row in rows]


def _column_of_boards(mapping: dict[Any, Any], n: int) -> list[Any] | None:
    """Of columns with the same numbered labels, the one whose cells are whole boards."""
    columns = list(mapping.values())
    if len(columns) < 2 or not all(
        isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns
    ):
        return None
    if not columns[0] or len(numbered(columns[0])) < len(columns[0]):
        return None
    with_boards = [column for column in columns if claims_in(next(iter(column.values())), 0, Account(n))]
    return list(with_boards[0].values()) if len(with_boards) == 1 else None


def _rows_of_columns(mapping: dict[Any, Any], n: int) -> list[list[Any]] | None:
    keys = list(numbered(mapping).values())
    if len(keys) != n or not all(isinstance(mapping[key], list | dict) for key in keys):
        return None
    columns = [mapping[key] if isinstance(mapping[key], dict) else dict(enumerate(mapping[key])) for key in keys]
    if not all(is_value(cell) for column in columns for cell in column.values()):
        return None
    labels = dict.fromkeys(label for column in columns for label in column)
    if len(labels) > 2 * min(map(len, columns)):  # the entries have too little in common to be columns
        return None
    rows = [[column.get(label) for column in columns] for label in labels]
    if all(len(column) != n for column in columns) or str(keys[0]).lower() in ("q0", "q1") or n == 1:
        return rows
    # A square table may hold a board in each entry, or across the entries. A board has no column twice.
    across = sum(len(set(row)) for row in rows) / len(rows)
    within = sum(len(set(column.values())) for column in columns) / n
    if abs(across - within) < 0.5:
        raise InputError(f"a table of {n} by {n} may hold its boards either way round; name its columns q0, q1 ...")
    return rows if across > within else None
