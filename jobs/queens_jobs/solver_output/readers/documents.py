"""Read claims from JSON, from JSON Lines, and from the SVG pictures that `queens show` draws."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, repeat
from typing import Any

from queens_core.problem import InputError
from queens_jobs.formats.text import PEEK, shown
from queens_jobs.solver_output.readers.claims import Claim, ClaimArray, Record, claim_of
from queens_jobs.solver_output.readers.layout import learn_layout
from queens_jobs.solver_output.readers.series import holds_a_board
from queens_jobs.solver_output.readers.source import Source, numbered
from queens_jobs.solver_output.readers.text import read_lines, read_records, records_of

_SVG_BOARD = re.compile(r'data-columns="([0-9 ]+)"')
_PYTHON_TABLE = re.compile(r"\s*\{'\w+': [\[{]")  # a printed dict of columns, as from pandas' `to_dict`
_SQUARE_KEYS = ("row", "col"), ("row", "column"), ("r", "c"), ("y", "x")
_NUMBERINGS = "id", "index", "orbit"  # the values under these keys may look like a board, but are not one


def read_svg(source: Source) -> Iterator[Claim]:
    for record in source.lines():
        boards = _SVG_BOARD.findall(record.text)
        yield from (claim_of(record.line, columns.split())._replace(drawn=True) for columns in boards)
        if "<path" in record.text and not boards:
            raise InputError(f"line {record.line}: expected a picture that `queens show` drew, of a queen in each row")


def _object(pairs: list[tuple[str, Any]]) -> Any:
    """Return a JSON object as a dict, or as a pair if it names a square, as {"row": 0, "col": 2} does."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("an object has a key twice")
    return next(
        ([mapping[row], mapping[column]] for row, column in _SQUARE_KEYS if mapping.keys() == {row, column}), mapping
    )


def _parse(text: str) -> Any:
    """Parse JSON, or a table as Python prints a dict of lists or dicts. Raises ValueError for any other text."""
    if _PYTHON_TABLE.match(text):
        with suppress(SyntaxError, TypeError):
            text = json.dumps(ast.literal_eval(text))
    return json.loads(text, object_pairs_hook=_object)


def json_form(source: Source) -> str | None:
    """Return "jsonl" or "json" for a file that begins with a bracket, or None if it is to be read as text.

    The file is parsed to find out, because printed Python lists and NumPy arrays begin in the same way.
    """
    with source.text() as text:
        first, _, rest = text.read(PEEK).lstrip().partition("\n")
    with suppress(ValueError):
        if rest.strip():
            return "jsonl" if isinstance(_parse(first), dict) else None
    with suppress(InputError):
        return "json" if _load(source) is not None else None
    return None


def _load(source: Source) -> Any:
    if source.document is None:
        with source.text() as text:
            try:
                source.document = _parse(text.read())
            except ValueError as error:
                raise InputError(f"cannot be read as JSON: {error}") from None
    return source.document


def read_json(source: Source, document: Any = None) -> Iterator[Claim]:
    """Return the claims in the JSON file, or in `document` if one is given. The claims are numbered from 1."""
    document = _load(source) if document is None else document
    claims = read_records(lambda: _records(document, "the document", count(), source.n), source.n, source.account)
    return (claim._replace(line=number) for number, claim in enumerate(claims, 1))


def read_json_lines(source: Source) -> Iterator[Claim | ClaimArray]:
    def cut(lines: Iterable[Any]) -> Iterator[Any]:
        for line in lines:
            try:
                is_record = isinstance(line, Record)
                yield from _records(_parse(line.text), "a line", repeat(line.line), source.n) if is_record else [line]
            except ValueError:  # a line that is not JSON, such as a title, is read as text
                yield from records_of([line])

    return read_lines(source, cut, learn_layout(cut(source.lines()), source.n))


def _records(value: Any, key: str, numbers: Iterator[int], n: int) -> Iterator[Record]:
    """Yield the records of a JSON value. `key` says where the value is, and `numbers` supplies each record's `line`.

    The values of an object share one `line`, unless one of them is a list of boards.
    """
    value = _rows_of_table(value, n) or value if isinstance(value, dict) else value
    items = value.values() if isinstance(value, dict) else value
    has_empty_list = isinstance(value, dict) and [] in items  # as in {"solutions": []}
    is_cut = has_empty_list or (isinstance(value, dict | list) and any(_holds_boards(item, n) for item in items))
    has_named_fields = isinstance(value, dict) and value and not numbered(value)
    if not (is_cut or has_named_fields):
        yield Record(next(numbers), text_of(value), key)
    elif isinstance(value, list):
        for item in value:
            yield from _records(item, "a label" if _is_label(item, value, n) else f"an item of {key}", numbers, n)
    else:
        are_lists = any(isinstance(item, list) and item and holds_a_board(text_of(item[:1]), n) for item in items)
        shared = numbers if are_lists else repeat(next(numbers))
        for name, item in value.items():
            inner = key if re.search("[0-9]", name) else f"the key {shown(name)}"
            is_statistic = name in _NUMBERINGS or (n == 1 and inner != key and isinstance(item, int | float))
            yield from _records("" if is_statistic else item, inner, shared, n)


def _is_label(item: Any, items: list[Any], n: int) -> bool:
    """Return whether `item` is a label beside a board in the list `items`, as the 7 is in [7, board].

    In a list of strings, a string with no letters is not a label: it is a board that was cut short.
    """
    if len(items) > 3 or not isinstance(item, int | float | str) or holds_a_board(text_of(item), n):
        return False
    are_texts = isinstance(item, str) and all(isinstance(other, str) for other in items)
    return not are_texts or any(map(str.isalpha, text_of(item)))


def _holds_boards(value: Any, n: int) -> bool:
    return holds_a_board(text_of(value), n) or (n == 1 and isinstance(value, dict))


def text_of(value: Any) -> str:
    return value.replace("\n", "/") if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)


def _rows_of_table(mapping: dict[str, Any], n: int) -> list[Any] | None:
    """Return the rows of a JSON object that is a table, or None if the object is not a table of boards.

    A table has "columns" with "data" or "rows", as pandas and `queens sql` write it, or a numbered key for each column.
    """
    names, rows = mapping.get("columns"), mapping.get("data", mapping.get("rows"))
    if isinstance(names, list) and isinstance(rows, list):
        fits = all(isinstance(row, list) and len(row) == len(names) for row in rows)
        is_named = len(names) != n or len(numbered(names)) == n
        return [dict(zip(map(str, names), row, strict=True)) for row in rows] if fits and is_named else rows
    family = [mapping[name] for name in numbered(mapping).values()]
    columns = [list(column.values()) if isinstance(column, dict) else column for column in family]
    if len(columns) != n or not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return None
    rows = [list(row) for row in zip(*columns, strict=True)]
    if len(rows) != n or "q1" in mapping:
        return rows
    # In an n x n table, the boards may be the rows or the columns. A board repeats no number, so the direction with
    # more different numbers is taken.
    across, within = (sum(len(set(map(str, line))) for line in lines) for lines in (rows, columns))
    if 2 * abs(across - within) < n:
        raise InputError(f"a table of {n} by {n} may hold its boards either way round; name its columns q0, q1 ...")
    return rows if across > within else None
