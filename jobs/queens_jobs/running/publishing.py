"""Do a task of a stored run: compute it, publish its part, and return its record."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import BinaryIO

from queens_core.blocks import Block, block_counts
from queens_core.sums import add_up
from queens_jobs.methods import method_of
from queens_jobs.methods.interface import Boards
from queens_jobs.model.job import Task
from queens_jobs.model.records import Part, Record
from queens_jobs.running.tasks import all_terms, record_of
from queens_jobs.running.worker import until_cancelled
from queens_jobs.storage.board_writer import write_boards
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.parts import write_sums
from queens_jobs.storage.stores import Store


def perform_and_publish(store: Store, engine: str | None, task: Task) -> Record:
    """Safe to run twice at once: each run has its own draft, and both publish the same bytes."""
    started, output = time.perf_counter(), method_of(task.job).compute(task, engine)
    if isinstance(output, Boards):
        counts, part = _publish_boards(store, task, output)
    else:
        terms = all_terms(output)
        counts, part = add_up(terms), _publish(store, task, lambda sink: write_sums(sink, terms))
    return record_of(task, counts, part, started)


def _publish_boards(store: Store, task: Task, boards: Boards) -> tuple[dict[str, int], Part | None]:
    n, unique = task.job.puzzle.n, task.job.unique
    counts = Counter(total=0)

    def counted() -> Iterator[Block]:
        for block in until_cancelled(boards.blocks):
            counts.update(block_counts(block, unique))
            yield block

    part = _publish(store, task, lambda sink: write_boards(sink, n, unique, counted()))
    return dict(counts), part


def _publish(store: Store, task: Task, write: Callable[[BinaryIO], int]) -> Part | None:
    with store.draft() as draft:
        with draft.open("wb") as sink:
            rows = write(sink)
        if rows == 0 and task.index > 0:  # the first part is always written, so that readers find a schema
            return None
        with draft.open("rb") as file:
            part = Part(rows, draft.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())
        store.publish(draft, part_path(task.index))
    return part
