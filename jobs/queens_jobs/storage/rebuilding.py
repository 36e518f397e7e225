"""Rebuild the records that the journal of a finished run lacks, since a copy of a run may come without its journal.

The manifest describes each part, but has only the whole run's counts. So a task's counts are read from its part.
"""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from queens_core.board_arrays import array_counts
from queens_core.sums import add_up
from queens_jobs.model.provenance import Origin
from queens_jobs.model.records import Ledger, TaskRecord
from queens_jobs.storage import parts
from queens_jobs.storage.layout import DATA, part_name
from queens_jobs.storage.retrying import retried
from queens_jobs.storage.stores import Store

_THREADS, _TASKS_AT_ONCE = 8, 1024


def rebuilt_records(store: Store, stated: Ledger, recorded: Ledger) -> Iterator[TaskRecord]:
    """Yield a record for each task that is not done in `recorded`, the journal's ledger, if the run's files give one.

    `stated` is the manifest's ledger. A task whose part is missing or damaged gets no record. A task for which the
    manifest lists no part has no evidence of its own, so it gets a record only if all the counts add up.
    """
    if not (lacking := recorded.missing()):
        return
    sizes, counts = store.sizes(DATA), recorded.counts.copy()
    listed = {task: stated.parts[task].bytes for task in lacking if task in stated.parts}
    present = [task for task, size in listed.items() if size == sizes.get(part_name(task))]
    with ThreadPoolExecutor(_THREADS, "queens-rebuild") as pool:
        for first in range(0, len(present), _TASKS_AT_ONCE):
            some = present[first : first + _TASKS_AT_ONCE]
            for record in filter(None, pool.map(partial(_from_part, store, stated), some)):
                counts.update(record.counts)
                yield record
    if counts == stated.counts:
        yield from (_record(stated, task, {}) for task in lacking if task not in listed)


def _from_part(store: Store, stated: Ledger, task: int) -> TaskRecord | None:
    with suppress(parts.Damaged):
        return _record(stated, task, retried(partial(_counts_in_part, store, stated, task)))
    return None


def _counts_in_part(store: Store, stated: Ledger, task: int) -> dict[str, int]:
    job = stated.plan.job
    parts.require_hash(store, task, stated.parts[task].sha256)
    with parts.examining(store, task, parts.schema_of(job, stated.plan.format)) as part:
        if not job.stores_boards:
            return add_up(parts.terms_in(part.read(use_threads=False)))
        if not job.unique:
            return {"total": part.metadata.num_rows}
        counts = Counter(total=0)
        for group in range(part.num_row_groups):
            counts.update(array_counts(parts.read_group(part, group, names=["orbit"]), unique=True))
        return dict(counts)


def _record(stated: Ledger, index: int, counts: dict[str, int]) -> TaskRecord:
    """Return a task's record. It names no worker, and its time is the task's share, by cost, of the run's time."""
    plan, task = stated.plan, stated.plan.task(index)
    return TaskRecord(
        index,
        task.start,
        task.stop,
        counts,
        stated.parts.get(index),
        seconds=stated.effort.seconds * plan.costs[index] / plan.own_cost,
        worker="",
        elapsed=stated.seconds,
        merged=True,
        origin=next(iter(stated.efforts)) if len(stated.efforts) == 1 else Origin(),
        rebuilt=True,
    )
