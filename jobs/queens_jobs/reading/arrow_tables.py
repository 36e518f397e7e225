"""Present a stored run or a search as SQL tables that stream Arrow batches, and produce only the columns requested."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from queens_jobs.formats.quantities import counted
from queens_jobs.model.machine import usable_cores, usable_memory
from queens_jobs.model.records import Progress
from queens_jobs.reading.read_ahead import read_ahead
from queens_jobs.reading.reader import OpenRun, Reader, reading
from queens_jobs.reading.sources import Source, fields_of, stored_source
from queens_jobs.running.progress import progress_display
from queens_jobs.storage.parts import BATCH_ROWS, column_names, schema_of

SQL_TYPE = "int8"  # A query widens the columns itself, so computing them as int16 would only be slower.
DUCKDB_SHARE = 0.8  # of the memory; the same share that DuckDB takes by default
_MOST_THREADS = 8  # that read a stored run, unless the user asks for more
_THREAD_BYTES, _COLUMN_BYTES = 12_000_000, 1_000_000  # A thread holds its search, and each column of two pieces.
_log = logging.getLogger("queens")
_showing = Lock()  # A query may scan two tables at once, but only the holder of this lock shows a progress bar.


class Table(NamedTuple):
    """A table whose rows are produced on demand, and which can be scanned any number of times."""

    schema: pa.Schema
    # Takes column names, and yields batches with those columns. Each call starts again from the first row.
    batches: Callable[[Sequence[str]], Generator[pa.RecordBatch]]
    threads: int | None = None  # How many threads a query may use. None means one for each usable core.

    def stream(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.schema, self.batches(self.schema.names))


def tables_of(run: OpenRun, workers: int | None = None) -> dict[str, Table]:
    """Return a run's tables by SQL name. `workers` limits the threads that read the run, and those of a query."""
    if not run.job.stores_boards:
        return {"terms": stored_table(run, workers)}
    return {name: run_table(Reader(run), name == "solutions", SQL_TYPE, workers) for name in ("classes", "solutions")}


def stored_table(run: OpenRun, workers: int | None = None) -> Table:
    """Return a table of a run's rows as they are stored, whether the rows are boards or the terms of a count."""
    schema = schema_of(run.job)
    return Table(schema, partial(_stored, run, schema, _reading_threads(workers)), workers)


def run_table(reader: Reader, expand: bool, dtype: str = "int16", workers: int | None = None) -> Table:
    """Return a table of a run's boards. Its columns are int16 if they are given as stored, and otherwise `dtype`."""
    is_stored_as_requested = reader.job.problem.constrained or expand != reader.job.unique
    if is_stored_as_requested:  # Parquet stores each column separately, so only the requested columns are read.
        return stored_table(reader.run, workers)
    return source_table(stored_source(reader), expand, dtype, _reading_threads(workers))._replace(threads=workers)


def _reading_threads(workers: int | None) -> int:
    return workers or min(usable_cores(), _MOST_THREADS)


def source_table(source: Source, expand: bool, dtype: str, threads: int, progress: bool = False) -> Table:
    """Return a table of a source's boards. Each scan reads the source again, on up to `threads` threads."""
    as_classes = not (expand or source.job.problem.constrained)
    schema = pa.schema(pa.field(name, dtype, nullable=False) for name in column_names(source.job.problem.n, as_classes))

    def batches_of(names: Sequence[str], piece: Any) -> Iterator[pa.RecordBatch]:
        chosen = pa.schema(map(schema.field, names))
        for fields in fields_of(source.job, source.read(piece), as_classes, names, dtype):
            # `pa.array` would import pandas.
            buffers = ([None, pa.py_buffer(field)] for field in np.ascontiguousarray(fields))
            columns = [pa.Array.from_buffers(chosen.types[0], fields.shape[1], own) for own in buffers]
            yield pa.record_batch(columns, schema=chosen)

    def batches(names: Sequence[str]) -> Generator[pa.RecordBatch]:
        fitting = min(threads, threads_within_memory(len(names) * (8 if expand else 1)))
        if fitting < min(threads, len(source.pieces)):
            _log.info(f"The memory limit leaves room to find these boards on only {counted(fitting, 'thread')}.")
        is_shown = progress and _showing.acquire(blocking=False)
        try:
            with (
                progress_display(is_shown, Progress(0)) as show,
                closing(read_ahead(partial(batches_of, names), source.pieces, fitting)) as found,
            ):
                for piece, batch in found:
                    show(Progress(piece / len(source.pieces)))
                    yield batch
        finally:
            if is_shown:
                _showing.release()

    return Table(schema, batches)


def threads_within_memory(columns: int = 0) -> int:
    """Return how many threads fit in the memory that DuckDB does not manage, if each holds so many columns."""
    return max(1, int((1 - DUCKDB_SHARE) * usable_memory()) // (_THREAD_BYTES + columns * _COLUMN_BYTES))


def _stored(run: OpenRun, schema: pa.Schema, threads: int, names: Sequence[str]) -> Generator[pa.RecordBatch]:
    chosen = pa.schema(map(schema.field, names))  # The parts of an older run have narrower types.

    def batches_of(task: int) -> Iterator[pa.RecordBatch]:
        with reading(run.pinned, task) as part:
            for group in range(part.num_row_groups):  # Arrow would fetch all the groups that it is given at once.
                for batch in part.iter_batches(BATCH_ROWS, [group], names, use_threads=False):
                    yield batch.cast(chosen)

    with closing(read_ahead(batches_of, run.tasks, min(threads, threads_within_memory(2 * len(names))))) as found:
        yield from (batch for _, batch in found)
