"""Run SQL on a stored run or a search. DuckDB reads our Arrow streams, so it needs no path or S3 credentials."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from queens_core.problem import InputError
from queens_jobs.formats.answers import INTEGER_AS_TEXT, AnswerStream
from queens_jobs.model.errors import RunError
from queens_jobs.model.machine import usable_cores, usable_memory
from queens_jobs.reading.arrow_tables import DUCKDB_SHARE, Table, threads_within_memory

_NOT_READ = "the query needs a column that it does not mention by name; name that column in the query"
_BATCH_ROWS = 1 << 16
_INTERRUPT_SECONDS = 0.02
_WIDE_INTEGERS = "UHUGEINT", "BIGNUM"
# The values of these types reach Arrow, Python and every format of file unchanged. Other types are given as text.
_EXACT_TYPES = {
    *("tinyint", "smallint", "integer", "bigint", "hugeint", "utinyint", "usmallint", "uinteger", "ubigint"),
    *("float", "double", "decimal", "boolean", "varchar", "null"),
}


class _Stream:
    """The columns `names` of a table, offered to DuckDB through Arrow's PyCapsule interface.

    DuckDB asks for a new stream every time that it scans the table. A RunError in a scan is recorded in `query`.
    """

    def __init__(self, table: Table, names: list[str], query: _Query) -> None:
        self._table, self._query, self._schema = table, query, pa.schema(map(table.schema.field, names))

    def __arrow_c_schema__(self) -> object:
        return self._schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self._schema, self._batches()).__arrow_c_stream__(requested_schema)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        batches = self._query.scans.enter_context(closing(self._table.batches(self._schema.names)))
        try:
            with closing(batches):
                for batch in batches:
                    if self._query.failures:  # DuckDB does not check for an interrupt between empty batches.
                        raise self._query.failures[0]
                    yield batch
        except RunError as failure:  # Keep the exception, because DuckDB passes on only its message.
            self._query.failures.append(failure)
            raise


@contextmanager
def answer(
    tables: Mapping[str, Table], query: str, replaced: str | None = None, must_select: bool = False
) -> Iterator[AnswerStream]:
    """Run an SQL query on `tables`, which are keyed by SQL name, and yield the result as a stream of batches.

    The stream can be read only inside the `with` block. A bad query raises InputError, and a failure to read the tables
    or to finish the query raises RunError. `replaced` names an existing file that the answer will replace. The query
    may then use no file at all, because only running it would show which files it reads.
    """
    if not isinstance(query, str) or not query.strip():
        raise InputError(f"give a query, such as 'SELECT count(*) FROM solutions', not {query!r}")
    if re.search("[\\ud800-\\udfff]", query):  # Python represents bytes that are not UTF-8 as surrogates.
        raise InputError("the query is not UTF-8 text")
    with (
        tempfile.TemporaryDirectory(prefix="queens-") as spill,
        ExitStack() as scans,
        closing(duckdb.connect(config=_settings(tables, spill, uses_files=replaced is None))) as first,
        # DuckDB sets up the first connection for a notebook's progress bar, and may refuse to turn that off.
        closing(first.cursor()) as database,
        ThreadPoolExecutor(1, "queens-sql") as thread,
    ):
        running = _Query(database, thread, tables, scans, [], replaced)
        statements = running.wait_for(lambda: database.extract_statements(query)) if must_select else []
        if statements and statements[-1].type != duckdb.StatementType.SELECT:
            raise InputError("with several sizes, the query must be a SELECT; to write a file, use --to")
        _make_views(running, None)
        if columns := running.wait_for(lambda: _scanned_columns(database, query)):
            _make_views(running, columns)
        with running.wait_for(lambda: _start(database, query)) as stream:
            yield AnswerStream(stream.schema, running.batches(stream))


@contextmanager
def answer_for_each(
    sizes: Iterable[tuple[int, Mapping[str, Table]]], query: str, replaced: str | None = None
) -> Iterator[AnswerStream]:
    """Like `answer`, but for several (n, tables) pairs. The results follow each other, under a first column `n`."""
    with closing(_numbered_batches(sizes, query, replaced)) as batches:
        yield AnswerStream(next(batches).schema, batches)


def _numbered_batches(
    sizes: Iterable[tuple[int, Mapping[str, Table]]], query: str, replaced: str | None
) -> Generator[pa.RecordBatch]:
    """Yield an empty batch, which gives the schema, and then the batches of every size."""
    schema = None
    for n, tables in sizes:
        try:
            with answer(tables, query, replaced, must_select=True) as found:
                own = found.schema.insert(0, pa.field("n", pa.int32()))
                if schema is None:
                    yield pa.RecordBatch.from_pylist([], schema := own)
                if own != schema:
                    raise InputError("the answer has other columns than before; select the same ones for every size")
                for batch in found.batches:
                    yield pa.record_batch([np.full(len(batch), n, np.int32), *batch.columns], schema=schema)
        except InputError as error:
            raise InputError(f"n={n}: {error}") from None


def _settings(tables: Mapping[str, Table], spill: str, uses_files: bool) -> dict[str, Any]:
    """Return DuckDB's configuration, with `spill` as the directory for temporary files.

    DuckDB's own defaults ignore the process's cgroup and CPU affinity, and take SLURM_MEM_PER_NODE=0 to mean 0 bytes.
    """
    return {
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": spill,
        "enable_external_access": uses_files,
        "threads": min(threads_within_memory(), *(table.threads or usable_cores() for table in tables.values())),
        "memory_limit": f"{int(DUCKDB_SHARE * usable_memory())} bytes",
    }


def _make_views(query: _Query, scanned: set[str] | None) -> None:
    """Create or replace an SQL view for each table. Only the board columns in `scanned`, or all if None, are produced.

    DuckDB does not tell an Arrow stream which columns a scan needs, so they have to be chosen beforehand. A view still
    has every column, but reading one that is not produced is an error.
    """
    for name, table in query.tables.items():
        is_boards = "q0" in table.schema.names
        given = [column for column in table.schema.names if scanned is None or column in scanned or not is_boards]
        query.database.register(f"_{name}", _Stream(table, given or table.schema.names[:1], query))
        values = {column: column if column in given else f"error('{_NOT_READ}')" for column in table.schema.names}
        # In a narrower type, a product of a few columns would overflow.
        columns = [f"{value}::INTEGER AS {column}" for column, value in values.items()] if is_boards else ["*"]
        query.database.execute(f"CREATE OR REPLACE TEMPORARY VIEW {name} AS SELECT {', '.join(columns)} FROM _{name}")


def _scanned_columns(database: duckdb.DuckDBPyConnection, query: str) -> set[str] | None:
    """Return the board columns that the query's text or plan names, or else {"q0"}. Return None if that is unknown."""
    if [statement.type for statement in database.extract_statements(query)] != [duckdb.StatementType.SELECT]:
        return None
    try:
        plan = database.execute(f"EXPLAIN (FORMAT JSON) {query}").fetchall()
    except duckdb.Error:  # Running the query will report the error.
        return None
    return set(re.findall(r"q[0-9]+|orbit", f"{plan} {query.lower()}")) or {"q0"}


def _start(database: duckdb.DuckDBPyConnection, query: str) -> pa.RecordBatchReader:
    """Execute `query`, and return a reader of its result. The result is empty for a statement such as COPY."""
    relation = database.sql(query)
    if relation is None:
        return pa.table({}).to_reader()
    names, kinds = relation.columns, list(map(str, relation.types))
    exact = [str(_exact_type(kind)) for kind in relation.types]
    if exact == kinds:
        return relation.arrow(_BATCH_ROWS)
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


def _exact_type(kind: Any) -> Any:
    """Return a DuckDB type with VARCHAR in place of each part of `kind` that Arrow or Python might change."""
    if kind.id in _EXACT_TYPES:
        return kind
    if kind.id in ("list", "array"):
        return duckdb.list_type(_exact_type(kind.children[0][1]))
    if kind.id == "map":
        return duckdb.map_type(*(_exact_type(child) for _, child in kind.children))
    if kind.id == "struct":
        return duckdb.struct_type({name: _exact_type(child) for name, child in kind.children})
    return duckdb.sqltypes.VARCHAR


class _Query(NamedTuple):
    database: duckdb.DuckDBPyConnection
    thread: ThreadPoolExecutor
    tables: Mapping[str, Table]
    scans: ExitStack  # Closes any table scans that DuckDB leaves unfinished.
    failures: list[RunError]  # Errors from the scans, and any interruption. The first is the one that is raised.
    replaced: str | None  # The file that the answer will replace, if any.

    def batches(self, stream: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        while (batch := self.wait_for(lambda: next(stream, None))) is not None:
            yield batch

    def wait_for(self, step: Callable[[], Any]) -> Any:
        """Call `step` on the query's thread and return its result. Raise DuckDB's errors as InputError or RunError.

        DuckDB needs a thread of its own, because Ctrl-C would not reach the calling thread inside an Arrow stream.
        """
        pending = self.thread.submit(step)
        try:
            return pending.result()
        except KeyboardInterrupt:
            self.failures.append(RunError("the query was interrupted"))
            # Interrupt repeatedly, because DuckDB loses an interrupt that arrives between two statements.
            while not wait([pending], _INTERRUPT_SECONDS).done:
                self.database.interrupt()
            raise
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            if self.failures:
                raise self.failures[0] from None
            if self.replaced and isinstance(error, duckdb.PermissionException):
                raise InputError(
                    f"the query uses files, and writing {self.replaced} would destroy the input if it is one of them. "
                    "Write the answer to a file that does not exist yet"
                ) from None
            if isinstance(error, duckdb.OperationalError):
                raise RunError(f"the query failed: {error}") from None
            raise InputError(f"{str(error).strip()}{self._hint(str(error))}") from None

    def _hint(self, message: str) -> str:
        if "Table with name" in message:
            return f"\nThe tables are {' and '.join(self.tables)}."
        if 'column "orbit"' in message:
            return "\nOnly classes have an orbit, and a board with constraints has no classes. Use count(*)."
        return ""
