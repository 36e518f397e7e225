"""SQL on a run. DuckDB reads the run through our own streams, so it needs neither its path nor S3 credentials."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.dataset

from queens_core.puzzle import InputError
from queens_jobs.formats.answers import INTEGER_AS_TEXT, AnswerStream
from queens_jobs.model.errors import RunError
from queens_jobs.reading.arrow_tables import Table

_BATCH_ROWS = 1 << 16
_INTERRUPT_SECONDS = 0.02
_WIDE_INTEGERS = "UHUGEINT", "BIGNUM"
# DuckDB hands these to Arrow wrapped round, as raw bytes, or with a part of the value lost.
_LOSSY_TYPES = *_WIDE_INTEGERS, "BIT", "TIME WITH TIME ZONE", "TIME_NS", "VARIANT", "GEOMETRY"
# In the text of a type: a quoted name, or else one of those where a type stands and no field's name can.
_LOSSY_TYPE = re.compile(rf"""("[^"]*"|'[^']*')|\b(?:{"|".join(_LOSSY_TYPES)})(?=$|[,)\[])""")


class _Source(pyarrow.dataset.Dataset):
    """DuckDB asks a dataset for the columns that a query needs, at every scan. A plain stream gives all, and once."""

    def __init__(self, table: Table, failures: list[RunError]) -> None:
        self._table, self._failures = table, failures

    @property
    def schema(self) -> pa.Schema:
        return self._table.schema

    def scanner(self, columns: list[str] | None = None, filter: Any = None) -> _Scan:
        names = self.schema.names if columns is None else columns
        schema = pa.schema(map(self.schema.field, names))
        return _Scan(pa.RecordBatchReader.from_batches(schema, self._batches(names, filter)))

    def _batches(self, names: list[str], condition: Any) -> Iterator[pa.RecordBatch]:
        """DuckDB leaves a condition that it passes to us, and need not ask for its columns."""
        tested = set(re.findall(r"\w+", str(condition)))
        needed = [name for name in self.schema.names if name in names or name in tested]
        try:
            for batch in self._table.batches(needed):
                whole = pa.table(batch)
                yield from (whole if condition is None else whole.filter(condition)).select(names).to_batches()
        except RunError as failure:  # DuckDB passes on only its text
            self._failures.append(failure)
            raise


class _Scan(NamedTuple):
    stream: pa.RecordBatchReader

    def to_reader(self) -> pa.RecordBatchReader:
        return self.stream


@contextmanager
def answer(tables: Mapping[str, Table], query: str) -> Iterator[AnswerStream]:
    if not isinstance(query, str) or not query.strip():
        raise InputError(f"give a query, such as 'SELECT count(*) FROM solutions', not {query!r}")
    with (
        tempfile.TemporaryDirectory(prefix="queens-") as spill,
        closing(duckdb.connect()) as database,
        ThreadPoolExecutor(1, "queens-sql") as thread,
    ):
        running = _Query(database, thread, list(tables), [])
        database.execute("SET temp_directory = ?", [spill])  # by default, in the working directory
        database.execute("SET python_enable_replacements = false; SET enable_progress_bar = false")
        for name, table in tables.items():
            database.register(f"_{name}", _Source(table, running.failures))
            # With the stored TINYINT, `q0 * 12` would overflow.
            columns = "COLUMNS(*)::INTEGER" if pa.int8() in table.schema.types else "*"
            database.execute(f"CREATE TEMPORARY VIEW {name} AS SELECT {columns} FROM _{name}")
        with running.wait_for(lambda: _start(database, query)) as stream:
            yield AnswerStream(stream.schema, running.batches(stream))


def _start(database: duckdb.DuckDBPyConnection, query: str) -> pa.RecordBatchReader:
    relation = database.sql(query)
    if relation is None:  # a statement such as COPY
        return pa.table({}).to_reader()
    names, kinds = relation.columns, list(map(str, relation.types))
    exact = [_LOSSY_TYPE.sub(lambda found: found[1] or "VARCHAR", kind) for kind in kinds]
    if exact == kinds:
        return relation.arrow(_BATCH_ROWS)  # its `__arrow_c_stream__` gathers the whole answer first, in DuckDB 1.4
    columns = (
        f"#{place}" if new == kind else f"#{place}::{new}"
        for place, (kind, new) in enumerate(zip(kinds, exact, strict=True), 1)
    )
    stream = relation.project(", ".join(columns)).arrow(_BATCH_ROWS)
    schema = pa.schema(
        pa.field(name, stored, metadata=INTEGER_AS_TEXT if kind in _WIDE_INTEGERS else None)
        for name, kind, stored in zip(names, kinds, stream.schema.types, strict=True)
    )
    return pa.RecordBatchReader.from_batches(schema, (pa.record_batch(some.columns, schema=schema) for some in stream))


class _Query(NamedTuple):
    database: duckdb.DuckDBPyConnection
    thread: ThreadPoolExecutor
    tables: list[str]
    failures: list[RunError]

    def batches(self, stream: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        while (batch := self.wait_for(lambda: next(stream, None))) is not None:
            yield batch

    def wait_for(self, step: Callable[[], Any]) -> Any:
        """DuckDB works on another thread, since Ctrl-C would not reach this one inside an Arrow stream."""
        pending = self.thread.submit(step)
        try:
            return pending.result()
        except KeyboardInterrupt:
            while not wait([pending], _INTERRUPT_SECONDS).done:  # one that falls between two statements is lost
                self.database.interrupt()
            raise
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            if self.failures:
                raise self.failures[0] from None
            if isinstance(error, duckdb.OperationalError):
                raise RunError(f"the query failed: {error}") from None
            hint = f"\nThis run has {' and '.join(self.tables)}." if "Table with name" in str(error) else ""
            raise InputError(f"{str(error).strip()}{hint}") from None
