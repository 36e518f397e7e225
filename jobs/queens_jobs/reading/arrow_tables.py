"""A run or a search as streams of Arrow batches. Each computes only the columns that are asked of it."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

import pyarrow as pa

from queens_jobs.model.machine import usable_cores
from queens_jobs.model.records import Progress
from queens_jobs.reading.read_ahead import read_ahead
from queens_jobs.reading.reader import OpenRun, Reader, reading
from queens_jobs.reading.sources import Source, fields_of, stored_source
from queens_jobs.running.progress import progress_display
from queens_jobs.storage.parts import SUMS, board_schema, column_names

SQL_TYPE = "int8"  # A query widens the columns itself, so computing them as int16 would only be slower.
_MOST_THREADS = 8  # for a stored run; each holds some 50 MB
_showing = Lock()  # a query may scan two tables at once, and there is room for one bar


class Table(NamedTuple):
    schema: pa.Schema
    batches: Callable[[Sequence[str]], Generator[pa.RecordBatch]]  # of these columns; each call begins afresh
    threads: int | None = None  # that a query on it may use; by default, one for each usable core

    def stream(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.schema, self.batches(self.schema.names))


def tables_of(run: OpenRun) -> dict[str, Table]:
    """By their names in SQL."""
    if not run.job.stores_boards:
        return {"terms": stored_table(run)}
    return {name: run_table(Reader(run), name == "solutions", SQL_TYPE) for name in ("classes", "solutions")}


def stored_table(run: OpenRun) -> Table:
    schema = board_schema(run.job.problem.n, run.job.unique) if run.job.stores_boards else SUMS
    return Table(schema, partial(_stored, run, schema))


def run_table(reader: Reader, expand: bool, dtype: str = "int16") -> Table:
    if reader.job.problem.constrained or expand != reader.job.unique:  # then it is stored so, and each column apart
        return stored_table(reader.run)
    return source_table(stored_source(reader), expand, dtype, min(usable_cores(), _MOST_THREADS))


def source_table(source: Source, expand: bool, dtype: str, threads: int, progress: bool = False) -> Table:
    """All solutions with `expand`, and else the classes. A constrained board has none, and gives its solutions."""
    as_classes = not (expand or source.job.problem.constrained)
    schema = pa.schema(pa.field(name, dtype, nullable=False) for name in column_names(source.job.problem.n, as_classes))

    def batches_of(names: Sequence[str], piece: Any) -> Iterator[pa.RecordBatch]:
        chosen = pa.schema(map(schema.field, names))
        for fields in fields_of(source.job, source.read(piece), as_classes, names, dtype):
            yield pa.record_batch(list(map(pa.array, fields)), schema=chosen)

    def batches(names: Sequence[str]) -> Generator[pa.RecordBatch]:
        is_shown = progress and _showing.acquire(blocking=False)
        try:
            with (
                progress_display(is_shown, Progress(0)) as show,
                closing(read_ahead(partial(batches_of, names), source.pieces, threads)) as found,
            ):
                for piece, batch in found:
                    show(Progress(piece / len(source.pieces)))
                    yield batch
        finally:
            if is_shown:
                _showing.release()

    return Table(schema, batches)


def _stored(run: OpenRun, schema: pa.Schema, names: Sequence[str]) -> Generator[pa.RecordBatch]:
    chosen = pa.schema(map(schema.field, names))  # the parts of an older run have narrower columns
    for task in run.tasks:
        with reading(run.pinned, task) as part:
            for group in range(part.num_row_groups):
                yield from part.read_row_group(group, names).cast(chosen).to_batches()
