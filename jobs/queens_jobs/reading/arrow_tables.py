"""A run as streams of Arrow batches. Each computes only the columns that are asked of it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from queens_core.symmetry.in_bulk import image_fields
from queens_jobs.reading.reader import OpenRun, Reader, RowRange, read_row_range, reading
from queens_jobs.storage.parts import SUMS, board_schema

_MOST_THREADS = 8  # each holds some 50 MB


class Table(NamedTuple):
    schema: pa.Schema
    batches: Callable[[Sequence[str]], Iterator[pa.RecordBatch]]  # of these columns; each call reads the run afresh

    def stream(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.schema, self.batches(self.schema.names))


def tables_of(run: OpenRun) -> dict[str, Table]:
    """By their names in SQL."""
    if not run.job.stores_boards:
        return {"terms": stored_table(run)}
    return {"classes": classes_table(Reader(run)), "solutions": solutions_table(Reader(run))}


def stored_table(run: OpenRun) -> Table:
    schema = board_schema(run.job.puzzle.n, run.job.unique) if run.job.stores_boards else SUMS
    return Table(schema, partial(_stored, run))


def classes_table(reader: Reader) -> Table:
    """A constrained run has no classes, and gives its stored rows."""
    if reader.job.unique or reader.job.puzzle.constrained:
        return stored_table(reader.run)
    return Table(board_schema(reader.n, with_orbit=True), partial(_classes, reader))


def solutions_table(reader: Reader) -> Table:
    if not reader.job.unique:
        return stored_table(reader.run)
    return Table(board_schema(reader.n, with_orbit=False), partial(_expanded, reader))


def _stored(run: OpenRun, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
    for task in run.tasks:
        with reading(run.store, task) as part:
            for group in range(part.num_row_groups):
                yield from part.read_row_group(group, names).to_batches()


def _classes(reader: Reader, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
    fields = _field_numbers(reader.n, names)
    for array in reader.classes():
        yield _batch(array[fields], names)


def _expanded(reader: Reader, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """A transposed image needs every stored column, so a few row groups are read and turned ahead, side by side."""
    rows = _field_numbers(reader.n, names)

    def batches_of(row_range: RowRange) -> list[pa.RecordBatch]:
        return [_batch(fields, names) for fields in image_fields(read_row_range(reader.store, row_range), rows)]

    threads = min(pa.cpu_count(), _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[list[pa.RecordBatch]]] = deque()
        for row_range in reader.row_ranges():
            ahead.append(pool.submit(batches_of, row_range))
            if len(ahead) > threads:
                yield from ahead.popleft().result()
        for pending in ahead:
            yield from pending.result()


def _field_numbers(n: int, names: Sequence[str]) -> list[int]:
    return list(map(board_schema(n, with_orbit=True).get_field_index, names))


def _batch(fields: Iterable[NDArray[np.int8]], names: Sequence[str]) -> pa.RecordBatch:
    schema = pa.schema(pa.field(name, pa.int8(), nullable=False) for name in names)
    return pa.record_batch([pa.array(field) for field in fields], schema=schema)
