"""Count by backtracking. A small board loads nothing heavy."""

import time
from collections import Counter
from collections.abc import Iterator

from queens_core.engines import choose_engine
from queens_core.sums import Term
from queens_jobs.methods.interface import SMALL_PART_BYTES, Method, Sums
from queens_jobs.methods.prefixes import Backtracking, sample_tree, task_count
from queens_jobs.model.job import Job, Plan, Task
from queens_jobs.model.results import Forecast

_MEMORY = 32 << 20  # a block of boards, and the search's stacks


class CountBySearch(Backtracking):
    def most_bytes(self, job: Job) -> float:
        return 0

    def memory(self, plan: Plan) -> int:
        return _MEMORY

    def forecast(self, job: Job) -> Forecast:
        n, tasks, sample = job.puzzle.n, task_count(job), sample_tree(job)
        started = time.thread_time()
        for _ in sample.engine.counts(n, sample.regions, job.unique):
            pass
        hours = (time.thread_time() - started) * sample.scale / 3600
        return Forecast(n, tasks, tasks, tasks * SMALL_PART_BYTES, hours, _MEMORY)

    def compute(self, task: Task, engine: str | None) -> Sums:
        return Sums(_terms(task, engine))


def _terms(task: Task, engine: str | None) -> Iterator[Term | None]:
    n, counts = task.job.puzzle.n, Counter(total=0)
    for more in choose_engine(engine, n).counts(n, task.regions(), task.job.unique):
        counts.update(more)
        yield None
    yield from (Term(name, task.index, value) for name, value in sorted(counts.items()))


METHOD: Method = CountBySearch()
