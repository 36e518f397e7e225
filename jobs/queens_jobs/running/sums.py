"""The work of a counting task. For a small board it runs in the driver, and loads nothing heavy."""

from collections import Counter
from collections.abc import Iterable

from queens_core.counting import Term, running_counts
from queens_jobs.planning.job import COLOUR_SPLIT, Task
from queens_jobs.running.worker import until_cancelled


def task_terms(task: Task, engine: str) -> list[Term]:
    n = task.job.puzzle.n
    if task.job.method == COLOUR_SPLIT:
        from queens_core.colour_split.terms import terms
        from queens_core.colour_split.units import all_units

        units = range(task.start[0] if task.start else 0, task.stop[0] if task.stop else all_units(n))
        return [term for term in until_cancelled(terms(n, units)) if term]
    counts = Counter(total=0)
    for more in until_cancelled(running_counts(n, task.regions(), task.job.unique, engine)):
        counts.update(more)
    return [Term(name, task.index, value) for name, value in sorted(counts.items())]


def add_up(terms: Iterable[Term]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for name, _, value in terms:
        counts[name] += value
    return dict(counts)
