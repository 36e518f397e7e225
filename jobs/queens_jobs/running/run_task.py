"""Run one task without storing a part. This also works outside Dask, and loads no large library for a small board."""

from itertools import chain

from queens_core.sums import Term, add_up
from queens_core.util.work_time import work_clock
from queens_jobs.methods import method_of
from queens_jobs.methods.interface import Sums
from queens_jobs.model.job import Task
from queens_jobs.model.records import Part, TaskRecord
from queens_jobs.running.task_progress import reported
from queens_jobs.running.worker import worker_label


def perform(engine: str | None, channel: str | None, task: Task) -> TaskRecord:
    """Compute a counting task without writing a part, and return its record, which holds the sums of its terms."""
    started, output = work_clock(), method_of(task.job).compute(task, engine)
    assert isinstance(output, Sums), "a task that produces boards needs a store to write them to"
    return record_of(task, add_up(all_terms(output, channel, task)), None, started)


def all_terms(sums: Sums, channel: str | None, task: Task) -> list[Term]:
    return list(chain.from_iterable(reported(sums.terms, channel, task.index, sums.progress)))


def record_of(task: Task, counts: dict[str, int], part: Part | None, started: float) -> TaskRecord:
    """Return the record of a task that this thread has just finished. `started` is the `work_clock()` at its start."""
    seconds = round(work_clock() - started, 4)
    return TaskRecord(task.index, task.start, task.stop, counts, part, seconds, worker_label())
