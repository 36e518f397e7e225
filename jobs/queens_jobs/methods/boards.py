"""The method of `enumerate`: find boards by backtracking, and store them."""

import io
import time
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from queens_core.backtracking.engines import choose_engine
from queens_core.board_arrays import BoardArray, array_counts
from queens_core.util.lazy import Library
from queens_jobs.methods.interface import SMALL_PART_BYTES, Enumerated, Method, Report, no_report
from queens_jobs.methods.prefixes import Backtracking, sample_tree, survey, task_count, tree_progress
from queens_jobs.model.job import Job, Plan, Task
from queens_jobs.model.results import Forecast
from queens_jobs.storage.parts import ROW_GROUP

_writer = Library("queens_jobs.storage.parquet.writer")  # it imports Numba


class _CountingSink(io.BytesIO):
    """A file that keeps only the number of bytes that were written to it."""

    size = 0

    def write(self, data: Any) -> int:
        self.size += (written := memoryview(data).nbytes)
        return written


class StoreBoards(Backtracking):
    def most_bytes(self, job: Job) -> float:
        return survey(job).tree.solutions * job.problem.n  # A stored queen always takes less than a byte.

    def memory(self, plan: Plan) -> int:
        return _memory(plan.job)

    def forecast(self, job: Job, report: Report = no_report) -> Forecast:
        n, tasks, sample = job.problem.n, task_count(job), sample_tree(job)
        # Load the writer's kernel, and touch its memory, first. A job pays for those once, so they must not be scaled.
        blank = np.zeros((n + job.unique, ROW_GROUP if sample.scale > 1 else 1), np.int8)
        first = sample.engine.arrays(n, sample.regions[:1] if sample.scale > 1 else [], job.unique)
        _writer.write_boards(_CountingSink(), n, job.unique, chain([blank], first))

        started, sink = time.thread_time(), _CountingSink()
        sampled = _writer.write_boards(sink, n, job.unique, sample.engine.arrays(n, sample.regions, job.unique))
        hours = (time.thread_time() - started) * sample.scale / 3600
        rows = round(sample.tree.solutions) if sample.scale > 1 else sampled
        size = round(sink.size * rows / sampled) if sampled else sink.size
        more_parts = max(0, min(tasks, rows) - 1)
        return Forecast(n, tasks, rows, size + more_parts * SMALL_PART_BYTES, hours, _memory(job))

    def compute(self, task: Task, engine: str | None) -> Enumerated:
        n, unique, counts = task.job.problem.n, task.job.unique, Counter(total=0)

        def arrays() -> Iterator[BoardArray]:
            for array in choose_engine(engine, n).arrays(n, task.regions(), unique):
                counts.update(array_counts(array, unique))
                yield array

        return Enumerated(arrays(), counts, tree_progress(task, counts))


def _memory(job: Job) -> int:
    """Estimate a task's bytes: an array of boards, a row group, its pages (plain, compressed and joined) and stacks."""
    return 7 * (job.problem.n + 2) * ROW_GROUP // 2


METHOD: Method = StoreBoards()
