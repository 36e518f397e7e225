"""Present the answer to an SQL query as Python values, as a text table, as JSON, or as a file."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from queens_core.problem import InputError

INTEGER_AS_TEXT = {b"queens.type": b"integer"}  # marks a text field of integers that may not fit any Arrow type
_MEASURED_ROWS = 1000  # a text table is streamed, so only this many rows decide the widths of its columns


class AnswerStream(NamedTuple):
    """A query's answer as Arrow batches, which may still be arriving."""

    schema: pa.Schema
    batches: Iterable[pa.RecordBatch]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        for batch in self.batches:
            with _convertible():
                columns = list(map(_values, batch.columns))
            yield from zip(*columns, strict=True)


@dataclass(frozen=True)
class Answer:
    """A query's whole answer, in memory.

    Attributes
    ----------
    table
        The answer as a pyarrow table.
    columns
        The names of the columns.
    rows
        The answer as a list with a tuple of Python values for each row.
    """

    table: pa.Table

    @property
    def columns(self) -> list[str]:
        return self.table.column_names

    @cached_property
    def rows(self) -> list[tuple[Any, ...]]:
        with _convertible():
            columns = list(map(_python_values, self.table.schema, self.table.columns))
        return list(zip(*columns, strict=True))

    def __repr__(self) -> str:
        first = AnswerStream(self.table.schema, self.table.slice(0, 20).to_batches())
        return "".join(table_lines(first)) + (f"... {len(self.table):,} rows in all" if len(self.table) > 20 else "")


@contextmanager
def _convertible() -> Iterator[None]:
    """Turn Arrow's failure to convert a value into an InputError that suggests a cast."""
    try:
        yield
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OverflowError) as error:
        raise InputError(f"a value of the answer cannot be converted ({error}); cast its column to VARCHAR") from None


def _is_huge_integer(kind: pa.DataType) -> bool:
    """Return whether a type is a decimal with no fraction, which is how DuckDB returns sums of integers."""
    return pa.types.is_decimal(kind) and kind.scale == 0


def _values(column: pa.Array) -> list[Any]:
    """Return a column as a Python list, with whole decimals as `int`."""
    if _is_huge_integer(column.type):
        return [None if value is None else int(value) for value in column.to_pylist()]
    return column.to_pylist()


def _python_values(field: pa.Field, column: pa.ChunkedArray) -> list[Any]:
    """Return a column as a Python list, with `int` for decimal types that have no fraction.

    A text column also gives `int` if the metadata of its `field` is `INTEGER_AS_TEXT`, the mark for huge integers.
    """
    if field.metadata == INTEGER_AS_TEXT:  # `int` alone refuses a text of thousands of digits
        return [None if text is None else int(Decimal(text)) for text in column.to_pylist()]
    return _values(column)


def table_lines(answer: AnswerStream) -> Iterator[str]:
    """Yield the lines of an aligned text table, starting with the column names.

    Each line ends with a newline, and a null is shown as NULL. Only the first 1,000 rows decide the columns' widths, so
    a longer value after them is out of line. An answer with no columns yields nothing.
    """
    if not answer.schema.names:
        return
    texts = (["NULL" if value is None else str(value) for value in row] for row in answer.rows())
    first = [answer.schema.names, *islice(texts, _MEASURED_ROWS)]
    sides = ("<" if pa.types.is_string(field.type) and not field.metadata else ">" for field in answer.schema)
    widths = (max(map(len, column)) for column in zip(*first, strict=True))
    template = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    for row in chain(first, texts):
        yield template.format(*row).rstrip() + "\n"


def json_pieces(answer: AnswerStream) -> Iterator[str]:
    """Yield the text of one JSON object with "columns" and "rows", a piece at a time.

    "columns" is the list of column names, and "rows" has a list of values for each row. Integer columns of 64 bits or
    more, such as counts and sums, are written as decimal strings. NaN, infinities and other values that JSON lacks are
    written as strings too.
    """
    wide = [_is_huge_integer(kind) or kind in (pa.int64(), pa.uint64()) for kind in answer.schema.types]
    opening = f'{{"columns": {json.dumps(answer.schema.names)}, "rows": ['
    before = opening  # held back until the first row, so that a query that fails at once prints nothing
    for row in answer.rows():
        values = [
            str(value) if as_text and value is not None else value for value, as_text in zip(row, wide, strict=True)
        ]
        yield before + _json(values)
        before = ", "
    yield (opening if before is opening else "") + "]}\n"


def _json(value: Any) -> str:
    try:
        return json.dumps(value, default=str, allow_nan=False)
    except ValueError:
        return json.dumps(_finite(value), default=str)


def _finite(value: Any) -> Any:
    """Return `value` with each NaN and infinity as text, also inside lists and dicts. JSON has no such numbers."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def write_answer(answer: AnswerStream, sink: BinaryIO, form: str) -> None:
    """Write the answer to `sink` in the format `form`: "csv", "json", "jsonl" or "parquet".

    Raise InputError for "fen", for a nested column in CSV, and for repeated column names in any format but CSV.
    """
    names = answer.schema.names
    if form == "fen":
        raise InputError("a table need not hold whole boards, so it cannot be written as FEN")
    if form != "csv" and len(set(names)) < len(names):
        raise InputError(f"{form} needs a different name for each column; give them with AS")
    if form in ("json", "jsonl"):
        lines = (f"{_json(dict(zip(names, row, strict=True)))}\n".encode() for row in answer.rows())
        sink.writelines(as_json_array(lines) if form == "json" else lines)
        return
    if form == "csv" and (nested := [field.name for field in answer.schema if pa.types.is_nested(field.type)]):
        raise InputError(f"CSV has no form for the column {nested[0]}; cast it to VARCHAR, or write jsonl or parquet")
    with _convertible(), (pyarrow.csv.CSVWriter if form == "csv" else pq.ParquetWriter)(sink, answer.schema) as writer:
        for batch in answer.batches:
            writer.write_batch(batch)


def as_json_array(json_lines: Iterable[bytes]) -> Iterator[bytes]:
    """Convert JSON Lines to one JSON array, piece by piece. Each input piece must be one or more whole lines."""
    yield b"["
    for place, piece in enumerate(json_lines):
        yield (b",\n" if place else b"\n") + piece.rstrip(b"\n").replace(b"\n", b",\n")
    yield b"\n]\n"
