"""Read a board with placed queens and blocked squares: a drawn grid, FEN, or a CSPLib .param file."""

import os
import re
from collections.abc import Iterable

from queens_core.puzzle import MAX_N, InputError, Puzzle, Square, SquareLike, make_puzzle, whole_number
from queens_jobs.formats.fen import fen_rows
from queens_jobs.formats.text import read_small_file

_QUEEN, _DOT, _BLOCKED = "q@♛♕1", ".·", "x#"
_CELLS = frozenset(_QUEEN + _DOT + _BLOCKED + "*0")
_BETWEEN_CELLS = re.compile(r'[\s,;|"\ufe0e\ufe0f]')
_COMMENT = re.compile(r"(#|//|%|\$|solution\s+[0-9]+:?$)")
_STATEMENT = re.compile(r"\s*(\w+)\s*(?:=|be\b)(.*)", re.DOTALL)
_PAIR = re.compile(r"[\[(]\s*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\s*[\])]")


def read_puzzle(
    n: int | None, queens: Iterable[SquareLike], blocks: Iterable[SquareLike], file: str | os.PathLike[str] | None
) -> Puzzle:
    """The puzzle that the arguments describe together."""
    if file is None:
        if n is None:
            raise InputError("give the size of the board, N, or a board file")
        return make_puzzle(n, queens, blocks)
    text = read_small_file(file).lower()
    try:
        drawn = _parse_param(text) if re.search(r"^\s*letting\b", text, re.MULTILINE) else _parse_grid(text)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if n is not None and n != drawn.n:
        raise InputError(f"N is {n}, but {file} holds a board of {drawn.n} x {drawn.n}")
    more = make_puzzle(drawn.n, queens, blocks)
    return make_puzzle(drawn.n, drawn.queens + more.queens, drawn.blocks + more.blocks)


def _grid_rows(text: str) -> list[tuple[int, str]]:
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        cells = _BETWEEN_CELLS.sub("", line)
        if ranks := fen_rows(line):
            rows += [(number, rank.lower()) for rank in ranks]
        elif cells and _CELLS.issuperset(cells) and cells != "#":  # so a row may begin with a blocked square
            rows.append((number, cells))
        elif cells and not _COMMENT.match(line):
            strange = next(cell for cell in cells if cell not in _CELLS)
            raise InputError(
                f"line {number}: {strange!r} is not a square. Draw queens as Q, free squares as . and blocked "
                "ones as x; begin a comment with #"
            )
    return [(1, "#")] if text.strip() == "#" else rows


def _parse_grid(text: str) -> Puzzle:
    rows = _grid_rows(text)
    if not rows:
        raise InputError("there is no board in it")
    widths = [len(cells) for _, cells in rows]
    n = len(rows) if len(rows) in widths else max(set(widths), key=widths.count)
    for number, cells in rows:
        if len(cells) != n:
            raise InputError(f"line {number}: the row has {len(cells)} squares, not {n} like the others")
    if len(rows) != n:
        raise InputError(f"lines {rows[0][0]} to {rows[-1][0]} draw {len(rows)} rows of {n} squares; a board is square")
    has_dots = any(dot in cells for _, cells in rows for dot in _DOT)

    def squares(marks: str) -> list[Square]:
        return [(row, column) for row, (_, cells) in enumerate(rows) for column in range(n) if cells[column] in marks]

    return make_puzzle(n, squares(_QUEEN), squares(_BLOCKED + "*" if has_dots else _BLOCKED))


def _parse_param(text: str) -> Puzzle:
    text = re.sub(
        r"(\$|#|%|//|^\s*language\b).*", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.MULTILINE
    )
    lead, *statements = re.split(r"\bletting\b", text)
    if lead.strip():
        raise InputError(f"line {1 + lead[: lead.index(lead.strip())].count(chr(10))}: expected a letting statement")
    values, line = {}, 1 + lead.count("\n")
    for statement in statements:
        match = _STATEMENT.match(statement)
        if not match or match[1] not in ("n", "init", "blocks") or match[1] in values:
            raise InputError(f"line {line}: expected letting n, init or blocks, each at most once")
        values[match[1]] = line, match[2].strip()
        line += statement.count("\n")
    if "n" not in values:
        raise InputError("it has no `letting n`")
    size = values["n"][1]
    n = whole_number(f"line {values['n'][0]}: n", int(size) if re.fullmatch("[0-9]{1,9}", size) else size, 1, MAX_N)

    def squares(name: str, origin: int) -> list[Square]:
        line, value = values.get(name, (0, "[]"))
        if not re.fullmatch(r"[\[{][\s,]*[\]}]", _PAIR.sub("", value)):
            raise InputError(f"line {line}: {name} must be a list of [row, column] pairs")
        pairs = [(int(row), int(column)) for row, column in _PAIR.findall(value)]
        for pair in pairs:
            if not origin <= min(pair) <= max(pair) < n + origin:
                raise InputError(f"line {line}: {list(pair)} is off the {n} x {n} board; {name} counts from {origin}")
        return [(row - origin, column - origin) for row, column in pairs]

    return make_puzzle(n, squares("init", 0), squares("blocks", 1))
