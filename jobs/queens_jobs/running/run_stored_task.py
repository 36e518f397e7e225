"""Run one task of a stored run: compute the task, publish its part, and return its record.

A part is first written to a temporary file, the "draft". Publishing gives the whole file its final name in the store.
"""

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
    """Compute a task, publish its part in the run's store, and return the task's record.

    `lease` names the store and the driver's lease file. `engine` is the backtracking engine, or None for the default. A
    task with no boards or terms publishes no part, unless it is task 0. `channel` is the id for progress reports, or
    None. The same task may safely run twice at once: each attempt has its own temporary file, and both publish the same
    bytes.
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
    """Write a task's part to a draft, publish it, and return its number of Parquet rows, its size and its hash.

    `write` fills the open file and returns the number of rows. If there are no rows, publish nothing and return None.
    Task 0 is the exception: its part is published even if empty, so that readers find a schema.
    """
    with lease.store.draft(task.index) as draft:
        with draft.open("wb") as sink:
            rows = write(sink)
        if rows == 0 and task.index > 0:  # the first part is always written, so that readers find a schema
            return None
        part = describe_part(draft, rows)
        publish_part(lease, draft, task.index)
    return part


def describe_part(draft: Path, rows: int) -> Part:
    """Return a `Part` with `rows` as its number of Parquet rows, and the size and SHA-256 hash of the file `draft`."""
    with draft.open("rb") as file:
        return Part(rows, draft.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


def publish_part(lease: Marker, draft: Path, task: int) -> None:
    """Publish the temporary file `draft` as the part of task number `task`, in the store that `lease` names.

    Raise RunError instead if the driver's lease file is gone. A task can outlive the lease, and by then the directory
    may hold another job.
    """
    if not sees(lease):
        raise RunError(f"the driver's lease is gone from {lease.store}")
    lease.store.publish(draft, part_path(task))
