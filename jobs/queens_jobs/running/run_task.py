"""Do a task and keep only its record. This works outside Dask too, and for a small board loads nothing heavy."""

from itertools import chain

from queens_core._util.work_time import work_clock
from queens_core.sums import Term, add_up
from queens_jobs.methods import method_of
from queens_jobs.methods.interface import Sums
from queens_jobs.model.job import Task
from queens_jobs.model.records import Part, TaskRecord
from queens_jobs.running.task_progress import reported
from queens_jobs.running.worker import worker_label


def perform(engine: str | None, channel: str | None, task: Task) -> TaskRecord:
    started, output = work_clock(), method_of(task.job).compute(task, engine)
    assert isinstance(output, Sums), "boards have nowhere to go without a store"
    return record_of(task, add_up(all_terms(output, channel, task)), None, started)


def all_terms(sums: Sums, channel: str | None, task: Task) -> list[Term]:
    return list(chain.from_iterable(reported(sums.terms, channel, task.index, sums.progress)))


def record_of(task: Task, counts: dict[str, int], part: Part | None, started: float) -> TaskRecord:
    seconds = round(work_clock() - started, 4)
    return TaskRecord(task.index, task.start, task.stop, counts, part, seconds, worker_label())
