"""Read and write tables of puzzles and of answers, as Parquet, JSON Lines, JSON or CSV."""

import csv
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from queens_core.problem import InputError
from queens_jobs.formats.answers import AnswerStream, write_answer
from queens_jobs.formats.text import decoded, kind_of, shown
from queens_jobs.solver_output.readers.source import MAX_LINE, seekable
from queens_jobs.storage.input_files import is_binary_file

_BATCH_ROWS = 1 << 14


def write_table(schema: pa.Schema, batches: Iterable[pa.RecordBatch], sink: BinaryIO, form: str) -> None:
    """Write record batches to `sink` as "parquet", "jsonl", "json" or "csv". In CSV, a list becomes JSON text."""
    if form == "csv":
        schema = pa.schema(field.with_type(pa.string()) if pa.types.is_list(field.type) else field for field in schema)
        batches = (pa.record_batch(list(map(_without_lists, batch.columns)), schema=schema) for batch in batches)
    write_answer(AnswerStream(schema, batches), sink, form)


def without_formulas(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Put an apostrophe before each text that a spreadsheet would run as a formula, when it opens a CSV file."""
    return pc.replace_substring_regex(texts, r"^([=+@\t\r]|-\d*\D)", r"'\1")


def _without_lists(column: pa.Array) -> pa.Array:
    if not pa.types.is_list(column.type):
        return column
    return pc.binary_join_element_wise("[", pc.binary_join(column.cast(pa.list_(pa.string())), ", "), "]", "")


def read_rows(table: Any, names: Sequence[str]) -> Iterator[Sequence[Any]]:
    """Yield each row of a table as its values in the columns `names`, which must be in lower case.

    The table's column names may be in any case, but the keys in a JSON file must match exactly.
    """
    try:
        if not isinstance(table, str | os.PathLike) and not is_binary_file(table, "readinto"):
            table = pa.Table.from_pylist(table) if isinstance(table, list) else pa.table(table)
            yield from _arrow_rows(table.select(_own_names(table.column_names, names)).to_batches(_BATCH_ROWS))
            return
        with seekable(table) as stream:
            if (kind := kind_of(stream)) == "parquet":
                file = pq.ParquetFile(stream, pre_buffer=False)
                own = _own_names(file.schema_arrow.names, names)
                yield from _arrow_rows(batch.select(own) for batch in file.iter_batches(_BATCH_ROWS, columns=own))
            elif kind in ("object", "array"):
                yield from _json_rows(decoded(stream) if kind == "object" else [decoded(stream).read()], names)
            else:
                yield from _text_rows(decoded(stream), names)
    except (pa.ArrowException, csv.Error, OSError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"cannot be read as a table: {error}") from None


def _own_names(found: Iterable[str], names: Sequence[str]) -> list[str]:
    """Return the table's own spelling of each of `names`, given the table's column names `found`."""
    found = list(found)
    plain = [name.strip().lower() for name in found]
    if any(plain.count(name) != 1 for name in names):
        raise InputError(f"expected one column each named {', '.join(names)}; it has {shown(found, 200)}")
    return [found[plain.index(name)] for name in names]


def _arrow_rows(batches: Iterable[pa.RecordBatch]) -> Iterator[Sequence[Any]]:
    for batch in batches:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _text_rows(text: IO[str], names: Sequence[str]) -> Iterator[Sequence[Any]]:
    """Yield each CSV row's values in the columns `names`. The header is the first line that has all of those."""
    first = None
    for number, line in enumerate(text, 1):
        for delimiter in ",;\t|":
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if set(names) <= {name.strip().lower() for name in header}:
                yield from _csv_rows(number, text, delimiter, header, names)
                return
        first = first or line.strip() or None
    raise InputError(
        f"expected the columns {', '.join(names)}; it {f'begins {shown(first, 60)}' if first else 'is empty'}"
    )


def _json_rows(texts: Iterable[str], names: Sequence[str]) -> Iterator[Sequence[Any]]:
    """Yield each object's values for the keys `names`, from the lines of JSON Lines or the whole of an array."""
    for number, text in enumerate(texts, 1):
        try:
            value = json.loads(text) if text.strip() else []
        except ValueError as error:
            raise InputError(f"line {number} is not JSON: {error}") from None
        for row in value if isinstance(value, list) else [value]:
            if not isinstance(row, dict) or not all(name in row for name in names):
                raise InputError(f"line {number}: expected the keys {', '.join(names)} in {shown(row, 60)}")
            if isinstance(row[names[0]], dict | list):
                raise InputError(f'line {number}: expected an object for each row; in pandas, orient="records"')
            yield [row[name] for name in names]


def _csv_rows(
    first: int, text: IO[str], delimiter: str, header: list[str], names: Sequence[str]
) -> Iterator[list[str]]:
    """Yield the values in the columns `names` of the CSV rows that follow `header`, which was line `first`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))  # A model's reply may be long.
    places = [header.index(name) for name in _own_names(header, names)]
    width = max(place for place, name in enumerate(header, 1) if name.strip())
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    for row in reader:
        if any(map(str.strip, row)) and row != header:
            if len(row) < width or any(row[width:]):
                line = first + reader.line_num
                raise InputError(f"line {line} has {len(row)} fields, not {width}; a list or a text needs quotes")
            yield [row[place] for place in places]
