"""How far a run is, from its files alone."""

from collections.abc import Sequence

from queens_jobs.methods import summarise
from queens_jobs.model.records import Ledger, Record
from queens_jobs.model.results import Status
from queens_jobs.model.summary import summary_fields
from queens_jobs.storage import journal
from queens_jobs.storage.layout import read_plan
from queens_jobs.storage.lease import live_driver
from queens_jobs.storage.manifest import read_ledger
from queens_jobs.storage.stores import Store

_SCHEDULING_SECONDS = 0.005  # the least that Dask spends on a task, however short


def read_status(store: Store) -> Status:
    ledger = read_ledger(store, read_plan(store))
    return Status(
        **summary_fields(summarise(ledger)),
        share=ledger.share,
        tasks=len(ledger.plan.own_tasks),
        tasks_done=ledger.tasks_done,
        seconds_left=_seconds_left(store, ledger),
        finished=ledger.sealed,
        driver=live_driver(store),
    )


def _seconds_left(store: Store, ledger: Ledger) -> float | None:
    """From the tasks' own times. The run's wall time also holds starting up and queueing, which do not recur."""
    if ledger.share == 0:
        return None
    if ledger.share == 1:
        return 0.0
    done = [record for record in journal.records(store, ledger.plan) if ledger.done[record.task]]
    work_left = sum(record.seconds for record in done) * (1 - ledger.share) / ledger.share
    return work_left / _tasks_at_once([record for record in done if not record.merged])


def _tasks_at_once(records: Sequence[Record]) -> float:
    """On average, while any was running; 1 if there is no telling. The records must share a clock."""
    work, busy, earliest = sum(record.seconds for record in records), 0.0, float("inf")
    for record in sorted(records, key=lambda record: record.elapsed, reverse=True):
        start = record.elapsed - record.seconds
        busy += max(0, min(earliest, record.elapsed) - start)
        earliest = min(earliest, start)
    if work == 0:
        return 1
    return work / max(busy, len(records) * _SCHEDULING_SECONDS)
