"""Present the answer to an SQL query as Python values, as a text table, as JSON, or as a file."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from queens_core.problem import InputError
from queens_core.util.lazy import Library

if TYPE_CHECKING:
    import pandas
else:
    pandas = Library("pandas")

INTEGER_AS_TEXT = {b"queens.type": b"integer"}  # marks a text field of integers that may not fit any Arrow type
_ENCODER = json.JSONEncoder(default=str, allow_nan=False)
_MEASURED_ROWS = 1000  # a text table is streamed, so only this many rows decide the widths of its columns


class AnswerStream(NamedTuple):
    """A query's answer as Arrow batches, which may still be arriving."""

    schema: pa.Schema
    batches: Iterable[pa.RecordBatch]

    def cells(self, text_of: Callable[[int, Any], str], as_text: Container[int] = ()) -> Iterator[tuple[Any, ...]]:
        """Yield the rows, with `text_of(index of the column, value)` in each cell, to be written by a `%s`.

        Integers are left as they are, which is much faster, unless their column is in `as_text` or has a null.
        """
        for batch in self.batches:
            with _convertible():
                columns = list(map(_values, batch.columns))
            for at, column in enumerate(batch.columns):
                if not pa.types.is_integer(column.type) or column.null_count or at in as_text:
                    columns[at] = [text_of(at, value) for value in columns[at]]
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

    def to_pandas(self) -> pandas.DataFrame:
        """Return the answer as a pandas DataFrame, with numbers that can be plotted.

        Integers, such as `sum(orbit)`, are `int64`. A column that has a null is `Int64`, and one with an integer past
        2^63 holds Python's `int`. Decimals with a fraction are floats.
        """
        with _convertible():
            frame = pandas.DataFrame(dict(enumerate(map(_series, self.table.schema, self.table.columns))))
        return frame.set_axis(self.columns, axis=1)  # Names may repeat.

    def __repr__(self) -> str:
        first = AnswerStream(self.table.schema, self.table.slice(0, 20).to_batches())
        return "".join(table_lines(first)) + (f"... {len(self.table):,} rows in all" if len(self.table) > 20 else "")


@contextmanager
def _convertible() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OverflowError) as error:
        raise InputError(f"a value of the answer cannot be converted ({error}); cast its column to VARCHAR") from None


def _is_huge_integer(kind: pa.DataType) -> bool:
    """Return whether a type is a decimal with no fraction, which is how DuckDB returns sums of integers."""
    return pa.types.is_decimal(kind) and kind.scale == 0


def _values(column: pa.Array) -> list[Any]:
    if _is_huge_integer(column.type):
        return [None if value is None else int(value) for value in column.to_pylist()]
    return column.to_pylist()


def _python_values(field: pa.Field, column: pa.ChunkedArray) -> list[Any]:
    if field.metadata == INTEGER_AS_TEXT:  # `int` alone refuses a text of thousands of digits
        return [None if text is None else int(Decimal(text)) for text in column.to_pylist()]
    return _values(column)


def _series(field: pa.Field, column: pa.ChunkedArray) -> pandas.Series:
    if not (pa.types.is_integer(field.type) or _is_huge_integer(field.type) or field.metadata == INTEGER_AS_TEXT):
        return (column.cast(pa.float64()) if pa.types.is_decimal(field.type) else column).to_pandas()
    try:
        narrow = column.cast(pa.int64())
    except pa.ArrowInvalid:
        return pandas.Series(_python_values(field, column), dtype=object)
    return narrow.to_pandas(types_mapper=lambda _: pandas.Int64Dtype() if column.null_count else None)


def table_lines(answer: AnswerStream) -> Iterator[str]:
    """Yield the lines of an aligned text table, each with its newline, starting with the column names."""
    if not answer.schema.names:
        return
    rows = answer.cells(lambda _, value: "NULL" if value is None else str(value))
    first = [tuple(answer.schema.names), *islice(rows, _MEASURED_ROWS)]
    sides = ("-" if pa.types.is_string(field.type) and not field.metadata else "" for field in answer.schema)
    widths = (max(len(str(cell)) for cell in column) for column in zip(*first, strict=True))
    template = "  ".join(f"%{side}{width}s" for side, width in zip(sides, widths, strict=True))
    for row in chain(first, rows):
        yield (template % row).rstrip() + "\n"


def json_pieces(answer: AnswerStream) -> Iterator[str]:
    """Yield one JSON object with "columns" and "rows", in pieces. Integers of 64 bits or more become strings."""
    kinds = answer.schema.types
    wide = {at for at, kind in enumerate(kinds) if _is_huge_integer(kind) or kind in (pa.int64(), pa.uint64())}
    template = f"[{', '.join(['%s'] * len(kinds))}]"
    opening = f'{{"columns": {json.dumps(answer.schema.names)}, "rows": ['
    before = opening  # held back until the first row, so that a query that fails at once prints nothing
    for row in answer.cells(lambda at, value: _json(str(value) if at in wide and value is not None else value), wide):
        yield before + template % row
        before = ", "
    yield (opening if before is opening else "") + "]}\n"


def _json(value: Any) -> str:
    try:
        return _ENCODER.encode(value)
    except ValueError:
        return _ENCODER.encode(_finite(value))


def _finite(value: Any) -> Any:
    """Return `value` with each NaN and infinity as text, also inside lists and dicts. JSON has no such numbers."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def write_answer(answer: AnswerStream, sink: BinaryIO, form: str) -> None:
    """Write the answer to `sink` in the format `form`: "csv", "json", "jsonl" or "parquet"."""
    names = answer.schema.names
    if form == "fen":
        raise InputError("a table need not hold whole boards, so it cannot be written as FEN")
    if form != "csv" and len(set(names)) < len(names):
        raise InputError(f"{form} needs a different name for each column; give them with AS")
    if form in ("json", "jsonl"):
        template = "{" + ", ".join(f"{json.dumps(name).replace('%', '%%')}: %s" for name in names) + "}\n"
        lines = ((template % row).encode() for row in answer.cells(lambda _, value: _json(value)))
        sink.writelines(_as_json_array(lines) if form == "json" else lines)
        return
    if form == "csv" and (nested := [field.name for field in answer.schema if pa.types.is_nested(field.type)]):
        raise InputError(f"CSV has no form for the column {nested[0]}; cast it to VARCHAR, or write jsonl or parquet")
    with _convertible(), (pyarrow.csv.CSVWriter if form == "csv" else pq.ParquetWriter)(sink, answer.schema) as writer:
        for batch in answer.batches:
            writer.write_batch(batch)


def _as_json_array(json_lines: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for place, line in enumerate(json_lines):
        yield (b",\n" if place else b"\n") + line.rstrip()
    yield b"\n]\n"
