"""Read claims from tables: CSV with a header, Parquet, and NumPy's .npy.

A table either spreads each board over n of its columns, or has a column that holds a whole board in each cell.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, starmap
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from numpy.typing import NDArray

from queens_core.problem import InputError
from queens_jobs.formats import grids
from queens_jobs.formats.templates import FAR_OFF, NUMBER, counts_off
from queens_jobs.formats.text import shown
from queens_jobs.solver_output.readers.claims import Claim, ClaimArray, Record, claim_of
from queens_jobs.solver_output.readers.documents import read_json, text_of
from queens_jobs.solver_output.readers.layout import Layout, learn_layout
from queens_jobs.solver_output.readers.series import holds_a_board
from queens_jobs.solver_output.readers.source import Source, numbered
from queens_jobs.solver_output.readers.text import read_lines, read_records, read_text

_NOT_QUEENS = re.compile(r"|#|id|index|no|nr|number|solution|orbit|time|seconds|unnamed: 0|__index_level_0__")
_HEADER_WITHIN = 50  # lines
_BATCH_VALUES = 1 << 20


def _queen_columns(names: Sequence[str], n: int, first_row: Iterable[str] = ()) -> list[int] | None:
    """Return the indices of the n table columns that hold the queens, in the order of the board's rows, or None.

    They are the columns with numbered names, such as q0 and q1, or else all but those with a name such as id or time.
    """
    family, places = numbered(names), {name: place for place, name in enumerate(names) if name}
    if len(family) == n and max(family) - min(family) == n - 1 and len(places) + names.count("") == len(names):
        return [places[name] for name in family.values()]
    if any(holds_a_board(cell, n) for cell in first_row if not cell.isdecimal()):
        return None
    others = [place for place, name in enumerate(names) if not _NOT_QUEENS.fullmatch(name.lower())]
    has_number_or_tag = any(re.match("[0-9<]", names[place]) for place in others)
    return others if len(others) == n > 1 and not has_number_or_tag else None


def matrix_claims(first: int, matrix: NDArray[Any]) -> Iterator[Claim | ClaimArray]:
    """Yield a matrix's rows, numbered from `first`: one `ClaimArray`, and then each row that cannot be a solution."""
    with np.errstate(invalid="ignore"):
        sound = ((matrix > -FAR_OFF) & (matrix < FAR_OFF)).all(axis=1)
        columns = matrix.astype(np.int32)
    if matrix.dtype.kind == "f":
        sound &= (columns == matrix).all(axis=1)
    yield ClaimArray(first + np.flatnonzero(sound), columns if sound.all() else columns[sound])
    for place in np.flatnonzero(~sound).tolist():
        yield claim_of(first + place, matrix[place].tolist())


def _leave_out_others(source: Source, names: Sequence[str], queens: Sequence[int]) -> None:
    source.account.says_none = True  # a table with no rows is an empty list
    for index in sorted(set(range(len(names))) - set(queens)):
        source.account.keys[f"the column {shown(names[index]) or index + 1}"] = None


def _cells(row: int, names: Sequence[str], cells: Iterable[Any]) -> list[Record]:
    return [Record(row, text_of(cell), f"the column {shown(name)}") for name, cell in zip(names, cells, strict=True)]


def read_parquet(source: Source, first: int = 1) -> Iterator[Claim | ClaimArray]:
    """Yield the claims in a Parquet file, whose rows are numbered from `first`."""

    def batches(names: list[str]) -> Iterator[pa.RecordBatch]:
        return (batch.select(names) for batch in file.iter_batches(_BATCH_VALUES // n + 1, None, names, False))

    def rows(names: list[str]) -> Iterator[tuple[int, Any]]:
        return enumerate((list(row.values()) for batch in batches(names) for row in batch.to_pylist()), first)

    def records() -> Iterator[Record]:
        return (record for row, cells in rows(names) for record in _cells(row, names, cells))

    try:
        n, file = source.n, pq.ParquetFile(source.stream, pre_buffer=False)
        names, types = file.schema_arrow.names, file.schema_arrow.types
        if queens := _queen_columns(names, n, (record.text for record in islice(records(), len(names)))):
            _leave_out_others(source, names, queens)
            if not all(pa.types.is_integer(types[at]) or pa.types.is_floating(types[at]) for at in queens):
                yield from starmap(claim_of, rows([names[at] for at in queens]))
                return
            for batch in batches([names[at] for at in queens]):
                columns = [column.to_numpy(zero_copy_only=False) for column in batch.columns]  # a null becomes NaN
                yield from matrix_claims(first, np.stack(columns, axis=1))
                first += len(batch)
        elif any(holds_a_board(record.text, n) for record in islice(records(), _HEADER_WITHIN * len(names))):
            yield from read_records(records, n, source.account)
        elif file.metadata.num_rows:
            wanted = f"{n} columns named q0, q1 and so on, or one that holds boards"
            raise InputError(f"expected {wanted}; it has {shown(names, 200)}. Check N")
    except (OSError, pa.ArrowException, KeyError, UnicodeError) as error:
        raise InputError(f"cannot be read as Parquet: {error}") from None


def read_npy(source: Source) -> Iterator[Claim | ClaimArray]:
    n = source.n
    source.stream.seek(0)
    try:
        array = np.lib.format.read_array(source.stream, allow_pickle=False)
    except (ValueError, OSError, EOFError, MemoryError, SyntaxError, TokenError, TypeError) as error:
        raise InputError(f"cannot be read as a NumPy array: {error}") from None
    is_numbers = array.dtype.kind in "iuf" and array.shape[1:] == (n,)
    is_one_drawn_board = is_numbers and len(array) == n > 2 and len(np.unique(array)) == 2
    if is_numbers and not is_one_drawn_board:
        step = _BATCH_VALUES // n + 1
        for start in range(0, len(array), step):
            yield from matrix_claims(start + 1, array[start : start + step])
    elif array.size:
        if array.shape[1:] == (n * n,):  # each row holds all the squares of one board
            array = array.reshape(-1, n, n)
        yield from read_json(source, array.tolist())


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    queens: list[int]  # the indices of the n fields that hold the queens; empty if one field holds a whole board


def _fields(line: str, delimiter: str) -> list[str]:
    text = line.strip().strip("|") if delimiter in " |" else line
    try:
        return [
            field.strip(" '\t") for field in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
        ]
    except csv.Error:  # a field is far too long for a table
        return [text]


def _count_numbers(fields: Iterable[str]) -> int:
    return sum(bool(NUMBER.fullmatch(field)) for field in fields)


def find_header(source: Source) -> _Header | None:
    """Return the header: a line of names near the top, above a row that has as many fields and holds a board."""
    n, is_named_csv = source.n, source.chosen == "csv" or re.search(r"\.[ct]sv(\.\w+)?$", source.name.lower())
    lines = (line for line in source.lines() if line.text.strip(" \t,;") and not grids.is_rule(line.text))
    head = [line._replace(text=line.text.lower()) for line in islice(lines, _HEADER_WITHIN if n < 10_000 else 2)]
    for index, (number, line, _) in enumerate(head):
        delimiter = next((mark for mark in "\t;|," if mark in line), " ")
        names = _fields(line, delimiter)
        below = (_fields(record.text, delimiter) for record in head[index + 1 :])
        row = next((fields for fields in below if len(fields) >= len(names)), [])  # shorter lines are notes
        if len(row) == len(names) + 1 and delimiter in " |" and not _count_numbers(names):
            names.insert(0, "")  # pandas prints its index column without a name
        if len(head) == 1 and "q0" in names and (queens := _queen_columns(names, n)):  # a header with no rows
            return _Header(number, delimiter, names, queens)
        if len(row) != len(names):
            continue
        queens = _queen_columns(names, n, row) or []
        # The names 0, 1, 2 ... look like a claim, so they count as a header only beside a name with no digits, or in
        # a file that is known to be CSV.
        has_own_name = any(name != cell for name, cell in zip(names, row, strict=True) if not re.search("[0-9]", name))
        are_numbered = bool(queens) and counts_off([names[at] for at in sorted(queens)])
        are_names = not _count_numbers(names) or (are_numbered and (has_own_name or is_named_csv))
        cells = [row[at] for at in queens]
        is_drawn = n > 2 and cells.count("0") == n - 1
        if are_names and 2 * _count_numbers(cells) > n and not is_drawn:
            return _Header(number, delimiter, names, queens)
        if holds_a_board(line, n):
            return None
        if delimiter != " " and not re.search(r"[\[({0-9]", line) and any(holds_a_board(cell, n) for cell in row):
            return _Header(number, delimiter, names, [])
    return None


def read_csv(source: Source) -> Iterator[Claim | ClaimArray]:
    header = find_header(source)
    if header is None:
        return read_text(source)

    def cut(lines: Iterable[Any]) -> Iterator[Any]:
        for line in lines:
            yield from _in_row(line, header) if isinstance(line, Record) else [line]

    if not header.queens:
        return read_lines(source, cut, learn_layout(cut(source.lines()), source.n))
    _leave_out_others(source, header.names, header.queens)
    source.account.leave_out(Record(header.line, ""))
    return read_lines(source, cut, Layout())


def _in_row(line: Record, header: _Header) -> Sequence[Record | Claim]:
    """Return the claim in a line of a table, or its cells as records. A note or a total is left to be read as text."""
    fields = _fields(line.text.lower(), header.delimiter)
    if line.line == header.line or fields == header.names or not any(fields) or grids.is_rule(line.text):
        return []
    is_note = fields[0][:1].isalpha() and _count_numbers(fields) < min(2, len(header.queens))
    if len(fields) != len(header.names) or line.line < header.line or is_note or fields[0].startswith("total"):
        return [line]
    if header.queens:
        return [claim_of(line.line, [fields[place] for place in header.queens])]
    return _cells(line.line, header.names, fields)
