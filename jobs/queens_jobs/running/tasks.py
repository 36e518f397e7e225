"""What a worker does with a task: compute it, publish its part, and return its record."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from queens_jobs.planning.job import Task
from queens_jobs.running.sums import add_up, task_terms
from queens_jobs.running.worker import until_cancelled, worker_name
from queens_jobs.storage.journal import Record
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.stores import Store


def perform(store: Store | None, engine: str, task: Task) -> Record:
    """Safe to run twice at once: each run has its own draft, and both publish the same bytes."""
    started = time.perf_counter()
    if task.job.stores_boards:
        assert store is not None
        counts, part = _enumerate(store, engine, task)
    else:
        counts, part = _count(store, engine, task)
    return Record(
        task.index, task.start, task.stop, counts, *part, round(time.perf_counter() - started, 4), worker_name()
    )


_Written = tuple[int, int, str | None]  # rows, bytes, SHA-256
_NO_PART: _Written = (0, 0, None)


def _enumerate(store: Store, engine: str, task: Task) -> tuple[dict[str, int], _Written]:
    from queens_core.blocks import Block, blocks
    from queens_core.counting import block_counts
    from queens_jobs.storage.board_writer import write_boards

    n, unique = task.job.puzzle.n, task.job.unique
    counts = Counter(total=0)

    def counted() -> Iterator[Block]:
        for block in until_cancelled(blocks(n, task.regions(), unique, engine)):
            counts.update(block_counts(block, unique))
            yield block

    part = _publish(store, task, lambda sink: write_boards(sink, n, unique, counted()))
    return dict(counts), part


def _count(store: Store | None, engine: str, task: Task) -> tuple[dict[str, int], _Written]:
    terms = task_terms(task, engine)
    if store is None:
        return add_up(terms), _NO_PART

    from queens_jobs.storage.parts import write_sums

    return add_up(terms), _publish(store, task, lambda sink: write_sums(sink, terms))


def _publish(store: Store, task: Task, write: Callable[[Any], int]) -> _Written:
    with store.draft() as draft:
        with draft.open("wb") as sink:
            rows = write(sink)
        if rows == 0 and task.index > 0:  # the first part is always written, so that readers find a schema
            return _NO_PART
        with draft.open("rb") as file:
            written = rows, draft.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest()
        store.publish(draft, part_path(task.index))
    return written
