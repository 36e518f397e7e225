"""The method that counts by backtracking. On a small board, a plain count loads neither NumPy nor Numba."""

import time
from collections import Counter
from collections.abc import Iterator

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.engines.interface import Engine
from queens_core.backtracking.regions import TURNED_BACK
from queens_core.board_arrays import array_counts
from queens_core.problem import Masks
from queens_core.squares import SquareTable
from queens_core.sums import Counts, Term
from queens_jobs.methods.interface import Method, Report, Sums, no_report, square_terms, sums_bytes
from queens_jobs.methods.prefixes import Backtracking, sample_tree, task_count, tree_progress
from queens_jobs.model.job import Job, Plan, Task
from queens_jobs.model.results import Forecast

_MEMORY = 16 << 20  # bytes for one task: an array of boards, and the stacks of the search


class CountBySearch(Backtracking):
    def most_bytes(self, job: Job) -> float:
        return 0

    def memory(self, plan: Plan) -> int:
        return _MEMORY

    def forecast(self, job: Job, report: Report = no_report) -> Forecast:
        tasks, sample = task_count(job), sample_tree(job)
        started = time.thread_time()
        for _ in _counts(
            job, sample.engine, sample.regions, SquareTable(job.problem.n) if job.counts_squares else None
        ):
            pass
        hours = (time.thread_time() - started) * sample.scale / 3600
        rows = tasks * (1 + square_terms(job))
        return Forecast(job.problem.n, tasks, rows, sums_bytes(tasks, rows), hours, _MEMORY)

    def compute(self, task: Task, engine: str | None) -> Sums:
        counts = Counter(total=0)
        return Sums(_terms(task, choose_engine(engine, task.job.problem.n), counts), tree_progress(task, counts))


def _terms(task: Task, engine: Engine, counts: Counter[str]) -> Iterator[list[Term]]:
    """Search the task's range, and yield its terms at the end. `counts` is kept up to date for progress reports."""
    job = task.job
    squares = SquareTable(job.problem.n) if job.counts_squares else None
    for more in _counts(job, engine, task.regions(), squares):
        counts.update(more)
        yield []
    yield [Term(name, task.index, value) for name, value in sorted(counts.items())]
    if squares is not None:
        squares.turn(TURNED_BACK[task.ordering.side])
        yield squares.terms(job.problem.masks(), task.index)


def _counts(job: Job, engine: Engine, regions: list[Masks], squares: SquareTable | None) -> Iterator[Counts]:
    """Search `regions`, and yield named sums that the caller must add up. Add the counts by square to any `squares`."""
    if squares is None:
        yield from engine.counts(job.problem.n, regions, job.unique)
        return
    for array in engine.arrays(job.problem.n, regions, job.unique):
        squares.add_array(array, job.unique)
        yield array_counts(array, job.unique)


METHOD: Method = CountBySearch()
