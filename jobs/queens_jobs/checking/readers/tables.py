"""Tables: CSV with a header, Parquet, and NumPy's .npy. A board is n of the columns, or all in one."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from numpy.typing import NDArray

from queens_core.puzzle import InputError
from queens_jobs.checking.readers import number_rows, phrases
from queens_jobs.checking.readers.model import FAR_OFF, Batch, Claim, claim_of, is_value, refusal, shown
from queens_jobs.checking.readers.source import Account, Source, lines_of
from queens_jobs.checking.readers.values import claims_in, numbered
from queens_jobs.formats import grids

_NOT_QUEENS = re.compile(r"|#|id|index|no|nr|number|solution|orbit|time|seconds|unnamed: 0|__index_level_0__")
_HEADER_WITHIN = 50  # lines
_BATCH_VALUES = 1 << 20


def _queen_columns(names: Sequence[str], n: int) -> list[int] | None:
    """In the order of the board's rows."""
    family, places = numbered(names), {name: place for place, name in enumerate(names) if name}
    if len(family) == n and max(family) - min(family) == n - 1 and len(places) + names.count("") == len(names):
        return [places[name] for name in family.values()]
    others = [place for place, name in enumerate(names) if not _NOT_QUEENS.fullmatch(name.lower())]
    return others if len(others) == n > 1 and not any(names[place][:1].isdigit() for place in others) else None


def matrix_claims(first: int, matrix: NDArray[Any]) -> Iterator[Claim | Batch]:
    """A row for each claim."""
    with np.errstate(invalid="ignore"):
        sound = ((matrix > -FAR_OFF) & (matrix < FAR_OFF)).all(axis=1)
        columns = matrix.astype(np.int32)
    if matrix.dtype.kind == "f":
        sound &= (columns == matrix).all(axis=1)
    yield Batch(first + np.flatnonzero(sound), columns if sound.all() else columns[sound])
    for place in np.flatnonzero(~sound).tolist():
        yield claim_of(first + place, matrix[place].tolist())


def _table_claims(first: int, table: pa.Table | pa.RecordBatch) -> Iterator[Claim | Batch]:
    """A null becomes NaN."""
    return matrix_claims(first, np.stack([column.to_numpy(zero_copy_only=False) for column in table.columns], axis=1))


def _cell_claims(number: int, cell: Any, account: Account) -> list[Claim]:
    return claims_in(cell, number, account) or [Claim(number, problem=f"{shown(cell) or 'a blank'} is not a board")]


def _board_column(first_row: Sequence[Any], n: int) -> int | None:
    """The first whose cell holds a whole board."""
    for place, cell in enumerate(first_row):
        if any(len(claim.columns) == n or claim.problem for claim in claims_in(cell, 0, Account(n))):
            return place
    return None


def read_parquet(source: Source) -> Iterator[Claim | Batch]:
    try:
        file = pq.ParquetFile(source.stream, pre_buffer=False)
        schema, first = file.schema_arrow, 1
        queens = _queen_columns(schema.names, source.n) or _parquet_fallback(file, source.n)
        names = [schema.names[place] for place in queens]
        for name in set(schema.names) - set(names):
            source.account.leave_out(f"the column {shown(name)}")
        numeric = all(
            pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in map(schema.types.__getitem__, queens)
        )
        for batch in file.iter_batches(_BATCH_VALUES // source.n + 1, columns=names, use_threads=False):
            batch = batch.select(names)
            if numeric and len(names) == source.n:
                yield from _table_claims(first, batch)
            else:
                for number, row in enumerate(
                    zip(*(column.to_pylist() for column in batch.columns), strict=True), first
                ):
                    yield from [claim_of(number, row)] if len(row) > 1 else _cell_claims(number, row[0], source.account)
            first += len(batch)
    except (OSError, pa.ArrowException, KeyError, UnicodeError) as error:
        raise InputError(f"cannot be read as Parquet: {error}") from None


def _parquet_fallback(file: pq.ParquetFile, n: int) -> list[int]:
    names = file.schema_arrow.names
    for batch in islice(file.iter_batches(1), 1):
        if (place := _board_column([column[0].as_py() for column in batch.columns], n)) is not None:
            return [place]
    if len(family := numbered(names)) > 1:
        raise InputError(f"it has {len(family)} numbered columns, but N is {n}. Check N")
    raise InputError(
        f"expected {n} columns named q0, q1 and so on, or one that holds boards; it has {shown(names, 80)}"
    )


def read_npy(source: Source) -> Iterator[Claim | Batch]:
    n = source.n
    source.stream.seek(0)
    try:
        array = np.lib.format.read_array(source.stream, allow_pickle=False)
    except (ValueError, OSError, EOFError, MemoryError, SyntaxError, TokenError, TypeError) as error:
        raise InputError(f"cannot be read as a NumPy array: {error}") from None
    is_one_matrix = array.shape == (n, n) and n > 2 and array.dtype.kind in "iuf" and np.isin(array, (0, 1)).all()
    if array.ndim == 2 and array.shape[1] == n and array.dtype.kind in "iuf" and not is_one_matrix:
        step = _BATCH_VALUES // n + 1
        for start in range(0, len(array), step):
            yield from matrix_claims(start + 1, array[start : start + step])
        return
    claims = claims_in(array.tolist(), 0, source.account) if array.size else []
    if array.size and not claims:
        raise InputError(f"expected an array of boards with {n} queens, not {array.dtype} in the shape {array.shape}")
    yield from (claim._replace(line=number) for number, claim in enumerate(claims, 1))


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    queens: list[int]  # n fields; or the one that holds a whole board


def _fields(line: str, delimiter: str) -> list[str]:
    text = line.strip().strip("|") if delimiter in " |" else line
    try:
        return [
            field.strip(" '\t") for field in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
        ]
    except csv.Error:  # a field is far too long for a table
        return [text]


def _find_header(source: Source) -> _Header | None:
    """A line of names, which the line below it bears out."""
    n, named_csv = source.n, source.chosen == "csv" or re.search(r"\.[ct]sv(\.\w+)?$", source.name.lower())
    lines = (line for line in source.lines() if line[1].strip(" \t,;") and not grids.is_rule(line[1]))
    head = list(islice(lines, _HEADER_WITHIN if n < 10_000 else 2))
    for place, (number, line) in enumerate(head):
        delimiter = next((mark for mark in "\t;|," if mark in line), " ")
        names = _fields(line.lower(), delimiter)
        below = (_fields(text.lower(), delimiter) for _, text in head[place + 1 :])
        first_row = next((fields for fields in below if len(fields) >= len(names)), [])  # past any notes
        if len(head) == 1 and len(names) >= n and all(names[row] == f"q{row}" for row in range(n)):  # no rows
            return _Header(number, delimiter, names, list(range(n)))
        if len(first_row) == len(names) + 1 and delimiter == " " and not any(map(is_value, names)):
            names.insert(0, "")  # as pandas prints its index
        if len(first_row) != len(names):
            continue
        queens = _queen_columns(names, n)
        borne_out = queens and 2 * sum(is_value(first_row[queen]) for queen in queens) > n
        if queens and borne_out and _are_names(names, queens, first_row, bool(named_csv)):
            return _Header(number, delimiter, names, queens)
        if phrases.could_be_claim(line.lower(), n):
            return None
        if (
            delimiter != " "
            and not re.search(r"[\[({0-9]", line)
            and (column := _board_column(first_row, n)) is not None
        ):
            return _Header(number, delimiter, names, [column])
    return None


def _are_names(names: list[str], queens: list[int], first_row: list[str], named_csv: bool) -> bool:
    """Columns that are named 0, 1, 2 ... look like a claim, so something else must show that they are not."""
    numbers = [name for name in names if is_value(name)]
    if not numbers:
        return True
    if numbers != [names[place] for place in queens]:
        return False
    others = [
        (name, cell) for name, cell in zip(names, first_row, strict=True) if not is_value(name) and (name or cell)
    ]
    if not others:
        return named_csv and numbers[0] == "0" and len(numbers) > 1
    return all(name != cell and not re.search("(?<!unnamed: )[0-9]", name) for name, cell in others)


def has_header(source: Source) -> bool:
    return _find_header(source) is not None


def read_csv(source: Source) -> Iterator[Claim | Batch]:
    header = _find_header(source)
    if header is None:
        yield from number_rows.read_rows(source)
        return
    source.account.empty_list = True
    for first, chunk in source.chunks():
        if first <= header.line:  # set the header apart, so that the rest of its chunk can go the quick way
            *above, chunk = f"{chunk}\n".split("\n", header.line - first + 1)
            for number, _ in lines_of(first, "\n".join(above)):
                source.account.leave_out(f"line {number}")
            first += len(above)
        if table := _clean_table(chunk, header, source.n):
            yield from _table_claims(first, table)
        else:
            for number, line in lines_of(first, chunk):
                yield from _row_claims(number, line, header, source.account)


def _clean_table(chunk: str, header: _Header, n: int) -> pa.Table | None:
    """The queens' columns, if every line is a row with a whole number in each."""
    text, names = chunk.rstrip("\n"), list(map(str, range(len(header.names))))
    queens = [names[place] for place in header.queens]
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            io.BytesIO(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) * 4 + 1),
            pyarrow.csv.ParseOptions(delimiter=header.delimiter),
            pyarrow.csv.ConvertOptions(
                include_columns=queens, column_types=dict.fromkeys(queens, pa.float64()), null_values=[]
            ),
        )
        if len(queens) == n and len(table) == text.count("\n") + 1:
            return table
    return None


def _row_claims(number: int, line: str, header: _Header, account: Account) -> list[Claim]:
    n, fields = account.n, _fields(line.lower(), header.delimiter)
    if grids.is_rule(line):
        return []
    if len(fields) == len(header.names) and fields != header.names:
        cells = [fields[place] for place in header.queens]
        has_words = any(field[:1].isalpha() for field in fields)  # as a line of totals has
        if len(cells) < n:
            if claims := claims_in(cells[0], number, account):
                return claims
            if not has_words and any(fields):
                return _cell_claims(number, cells[0], account)
            if re.search("[0-9]", cells[0]) and len(cells[0]) >= n - 1:
                raise refusal(number, line, f"expected a board of {n} queens under {header.names[header.queens[0]]!r}")
        elif sum(map(is_value, cells)) >= min(2, n) or (not has_words and any(map(is_value, fields))):
            return [claim_of(number, cells)]
    elif len(fields) == n and all(map(is_value, fields)) and len(header.names) == n + 1 and fields != header.names:
        raise refusal(number, line, f"expected {len(header.names)} fields, as in the header")
    elif fields != header.names and len(fields) > 1 and 2 * sum(map(is_value, fields)) > len(fields):
        return [Claim(number, problem=f"it has {len(fields)} fields, not the header's {len(header.names)}")]
    if (
        fields != header.names
        and not phrases.COMMENT.match(line.lower())
        and (phrases.could_be_claim(line.lower(), n) or fields.count("...") + fields.count("..") > 1)
    ):
        raise refusal(number, line, f"expected a row of the table, with the columns of {n} queens")
    if any(fields):
        account.leave_out(f"line {number}")
    return []
