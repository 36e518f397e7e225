"""Run one task of a stored run: compute the task, publish its part, and return its record."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from queens_core.sums import add_up
from queens_core.util.work_time import work_clock
from queens_jobs.methods import method_of
from queens_jobs.methods.interface import Enumerated
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import Task
from queens_jobs.model.records import Part, TaskRecord
from queens_jobs.running.origin import origin_of
from queens_jobs.running.run_task import all_terms, record_of
from queens_jobs.running.task_progress import reported
from queens_jobs.running.worker import Marker, sees
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.parquet.writer import write_boards
from queens_jobs.storage.parts import write_sums


def perform_and_publish(lease: Marker, engine: str | None, channel: str | None, task: Task) -> TaskRecord:
    """Compute a task, publish its part, and return its record. `lease` is the driver's lease file.

    The same task may safely run twice at once: each attempt has its own draft, and both publish the same bytes.
    """
    job, started = task.job, work_clock()
    output = method_of(job).compute(task, engine)
    if isinstance(output, Enumerated):
        arrays = reported(output.arrays, channel, task.index, output.progress)
        part = _publish(
            lease, task, lambda sink: write_boards(sink, job.problem.n, job.unique, arrays, run_format=task.format)
        )
        counts = dict(output.counts)
    else:
        terms = all_terms(output, channel, task)
        counts, part = add_up(terms), _publish(lease, task, lambda sink: write_sums(sink, terms))
    return replace(record_of(task, counts, part, started), origin=origin_of(job, engine), ended=datetime.now(UTC))


def _publish(lease: Marker, task: Task, write: Callable[[BinaryIO], int]) -> Part | None:
    """Publish the part that `write` writes, or return None if it is left out. `write` returns the number of rows."""
    with lease.store.draft(task.index) as draft:
        with draft.open("wb") as sink:
            rows = write(sink)
        if rows == 0 and task.index > 0:  # the first part is always written, so that readers find a schema
            return None
        part = describe_part(draft, rows)
        publish_part(lease, draft, task.index)
    return part


def describe_part(draft: Path, rows: int) -> Part:
    with draft.open("rb") as file:
        return Part(rows, draft.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


def publish_part(lease: Marker, draft: Path, task: int) -> None:
    """Publish `draft` as a task's part, unless the lease is gone: the directory may hold another job by then."""
    if not sees(lease):
        raise RunError(f"the driver's lease is gone from {lease.store}")
    lease.store.publish(draft, part_path(task))
