"""Read a run's stored rows in sequence, by position or by value. Only the necessary Parquet row groups are read."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from queens_core.board_arrays import BoardArray
from queens_core.problem import InputError, Solution
from queens_core.symmetry import in_bulk
from queens_jobs.model.errors import RunError, cause
from queens_jobs.model.job import Job
from queens_jobs.model.options import Location
from queens_jobs.model.records import Ledger
from queens_jobs.storage import parts
from queens_jobs.storage.layout import part_path, read_plan
from queens_jobs.storage.manifest import read_ledger
from queens_jobs.storage.opening import open_store
from queens_jobs.storage.pinned import PinnedRun
from queens_jobs.storage.stores import Store


@contextmanager
def reading(run: PinnedRun, task: int) -> Iterator[pq.ParquetFile]:
    """Open a task's part. Raise RunError if it cannot be read, or if the run was replaced after it was opened."""
    try:
        with parts.open_part(run.store, task) as part:
            run.require_unchanged()
            yield part
            run.require_unchanged()  # In an object store, even an open file can be replaced.
    except (OSError, pa.ArrowException) as error:
        with suppress(OSError):
            run.require_unchanged()
        raise RunError(f"cannot read {run.store}/{part_path(task)}: {cause(error)}. Try `queens verify`") from None


def part_arrays(
    run: PinnedRun, task: int, start: int = 0, stop: int | None = None, names: list[str] | None = None
) -> Iterator[BoardArray]:
    """Yield the columns `names`, or all, of a part's rows from `start` up to `stop`, in an array for each row group."""
    with reading(run, task) as part:
        stop = part.metadata.num_rows if stop is None else stop
        for group, (first, end) in enumerate(pairwise(accumulate(parts.group_sizes(part), initial=0))):
            if max(first, start) < min(end, stop):
                yield parts.read_group(part, group, names=names)[:, max(0, start - first) : stop - first]


class RowRange(NamedTuple):
    """The rows of one task's part from `start` up to `stop`, counted from the start of that part."""

    task: int
    start: int
    stop: int


class OpenRun(NamedTuple):
    """A run that is open for reading. It may store either boards or the terms of a count."""

    pinned: PinnedRun
    ledger: Ledger

    @property
    def store(self) -> Store:
        return self.pinned.store

    @property
    def job(self) -> Job:
        return self.ledger.plan.job

    @property
    def tasks(self) -> list[int]:
        """Return the sorted indices of the tasks that have a part."""
        return sorted(self.ledger.parts)


def open_for_analysis(path: Location, partial: bool) -> OpenRun:
    store = open_store(path)
    pinned = PinnedRun.of(store)  # Pin first, to notice a run that is replaced even while it is being opened.
    plan = read_plan(store)
    ledger = read_ledger(store, plan)
    if plan.shard and not partial:
        raise InputError(
            f"{store} holds only shard {plan.shard} of a job. "
            "Combine the shards with `queens merge`, or read this shard alone with --partial (partial=True in Python)"
        )
    if not ledger.sealed and not partial:
        raise InputError(
            f"the run in {store} is unfinished ({ledger.share:.1%} done). "
            "Resume it, or read the finished tasks with --partial (partial=True in Python)"
        )
    return OpenRun(pinned, ledger)


class Reader:
    """Reads the boards of a run. The constructor raises InputError for a run of `count` or `stats`, which has none.

    A row's position is its index, from 0, among the rows of all the parts in task order. If the run is unfinished or is
    a shard, every method sees only the boards of its finished tasks.
    """

    def __init__(self, run: OpenRun) -> None:
        self.store, self.ledger, self.plan = run.store, run.ledger, run.ledger.plan
        self.job, self.n = self.plan.job, self.plan.job.problem.n
        if not self.job.stores_boards:
            raise InputError(f"{self.store} holds a count, which stores no boards; `queens enumerate` stores them")
        self.run, self.pinned, self.tasks = run, run.pinned, run.tasks
        self._rows_before = [0, *accumulate(self.ledger.parts[task].rows for task in self.tasks)]
        self.rows = self._rows_before[-1]

    def require_classes(self) -> None:
        if self.job.problem.constrained:
            raise InputError(f"the run in {self.store} has placed queens or blocked squares, so it has no classes")

    def stored(self, offset: int = 0) -> Iterator[BoardArray]:
        first = bisect_right(self._rows_before, offset) - 1
        for index in range(first, len(self.tasks)):
            yield from part_arrays(self.pinned, self.tasks[index], max(0, offset - self._rows_before[index]))

    def row_ranges(self, most: int = parts.ROW_GROUP) -> list[RowRange]:
        """Return ranges of at most `most` rows that cover all the stored rows in order, without opening any part."""
        sizes = ((task, self.ledger.parts[task].rows) for task in self.tasks)
        return [RowRange(task, row, min(row + most, rows)) for task, rows in sizes for row in range(0, rows, most)]

    def classes(self) -> Iterator[BoardArray]:
        """Return arrays of the smallest board of each symmetry class, with its orbit, in lexicographic order."""
        self.require_classes()
        return self.stored() if self.job.unique else map(in_bulk.classes_of, self.stored())

    def solutions(self) -> Iterator[BoardArray]:
        """Return (n, boards) arrays that hold every solution once. A run of classes gives them out of order."""
        return (in_bulk.expand(array[:-1], array[-1]) if self.job.unique else array for array in self.stored())

    def take(self, positions: NDArray[np.int64]) -> BoardArray:
        """Return the stored rows at `positions`, in that order. Nothing checks that each is in `range(self.rows)`."""
        taken = np.empty((len(parts.column_names(self.n, self.job.unique)), len(positions)), np.int8)
        order = np.argsort(positions)
        rising = positions[order]
        for index in np.unique(np.searchsorted(self._rows_before, rising, side="right") - 1):
            with reading(self.pinned, self.tasks[index]) as part:
                starts = list(accumulate(parts.group_sizes(part), initial=self._rows_before[index]))
                for group, (first, last) in enumerate(pairwise(np.searchsorted(rising, starts))):
                    if first < last:
                        array = parts.read_group(part, group, threads=True)
                        taken[:, order[first:last]] = array[:, rising[first:last] - starts[group]]
        return taken

    def position(self, board: Solution) -> int | None:
        """Return the position of the stored row that equals `board` in this very orientation, or None."""
        task = bisect_right(self.plan.starts, board) - 1
        if task not in self.ledger.parts:
            return None
        with reading(self.pinned, task) as part:
            group = bisect_right(parts.first_rows(part), board) - 1
            if group < 0:
                return None
            matches = np.flatnonzero(
                (parts.read_group(part, group)[: self.n] == np.array(board, np.int8)[:, None]).all(0)
            )
            before = self._rows_before[bisect_right(self.tasks, task) - 1] + sum(parts.group_sizes(part)[:group])
        return before + int(matches[0]) if len(matches) else None
