"""How far a run is, from its files alone."""

from queens_jobs.methods import summarise
from queens_jobs.model.results import Status
from queens_jobs.model.summary import summary_fields
from queens_jobs.storage.layout import read_plan
from queens_jobs.storage.lease import live_driver
from queens_jobs.storage.manifest import read_ledger
from queens_jobs.storage.stores import Store


def read_status(store: Store) -> Status:
    ledger = read_ledger(store, read_plan(store))
    return Status(
        **summary_fields(summarise(ledger)),
        share=ledger.share,
        tasks=len(ledger.plan.own_tasks),
        tasks_done=ledger.tasks_done,
        seconds_left=ledger.seconds * (1 - ledger.share) / ledger.share if ledger.share else None,
        finished=ledger.sealed,
        driver=live_driver(store),
    )
