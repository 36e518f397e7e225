"""Work out the progress of a run, or of a job's shards together, from the stored files alone."""

from collections.abc import Sequence
from dataclasses import replace

from queens_jobs.formats.job_arrays import sbatch_lines
from queens_jobs.methods import command_for, summarise
from queens_jobs.model.job import Plan
from queens_jobs.model.records import Ledger
from queens_jobs.model.results import Status
from queens_jobs.model.shards import Shard
from queens_jobs.model.summary import summary_fields
from queens_jobs.running.shard_folders import missing_shards, read_plans, runs_among, whole_plan
from queens_jobs.storage import journal
from queens_jobs.storage.layout import read_plan
from queens_jobs.storage.lease import live_driver
from queens_jobs.storage.manifest import all_records, read_ledger, read_manifest, with_efforts
from queens_jobs.storage.stores import Store

_SCHEDULING_SECONDS = 0.005  # the least that Dask spends on a task, however short


def read_status(stores: Sequence[Store]) -> Status:
    """Return the status of one run, or the combined status of several runs of one job, such as its shards."""
    runs = runs_among(stores)
    names_one_run = len(stores) == 1 and runs == list(stores)
    if names_one_run:
        return _status_of_run(runs[0])
    return _status_of_shards(read_plans(runs))


def _status_of_run(store: Store) -> Status:
    ledger = with_efforts(store, read_ledger(store, read_plan(store)))
    at_once = 1 if ledger.sealed else _tasks_at_once(store, ledger.plan)
    return _status(ledger, at_once, live_driver(store), None, None)


def _status_of_shards(plans: dict[Store, Plan]) -> Status:
    """Return the combined status of runs that share a plan. A task that several runs have done counts once."""
    whole = Ledger(whole_plan(plans.values()))
    drivers: dict[Store, str] = {}
    for store, plan in plans.items():
        ledger = with_efforts(store, read_ledger(store, plan))
        overlaps_earlier_run = any(whole.done[task] for task in plan.own_tasks)
        if overlaps_earlier_run:
            for record in all_records(store, plan, read_manifest(store, plan)):
                if ledger.done[record.task] and not whole.done[record.task]:
                    whole.add(record)
        else:
            whole.add_run(ledger)
        if driver := live_driver(store):
            drivers[store] = driver
    whole.sealed = whole.tasks_done == len(whole.plan)
    at_once = sum(_tasks_at_once(store, plans[store]) for store in drivers) or 1
    running = sorted(shard for store in drivers if (shard := plans[store].shard))
    missing = missing_shards(whole, plans.values())
    found = _status(whole, at_once, next(iter(drivers.values()), None), missing, running)
    return replace(found, to_submit=_submissions(plans, sorted(set(missing) - set(running))))


def _submissions(plans: dict[Store, Plan], shards: list[Shard]) -> list[str]:
    """Return the shell lines that submit `shards`. One that has begun resumes where it is, and others go beside it."""
    if not shards:
        return []
    begun = {plan.shard: str(store) for store, plan in plans.items() if plan.shard}
    folder, job = next(iter(begun.values())).rpartition("/")[0], command_for(next(iter(plans.values())).job)
    elsewhere = {shard: path for shard, path in begun.items() if path != f"{folder}/shard-{shard.number}"}
    lines = sbatch_lines([shard for shard in shards if shard not in elsewhere], folder, job)
    for shard in filter(elsewhere.__contains__, shards):
        lines += sbatch_lines([shard], folder, [*job, f"--out={elsewhere[shard]}"])
    return lines


def _status(
    ledger: Ledger, tasks_at_once: float, driver: str | None, missing: list[Shard] | None, running: list[Shard] | None
) -> Status:
    """Build a `Status`. `missing` and `running` are None for a single run, and `driver` is None unless one is live."""
    # The estimate uses the tasks' own times. The run's wall time includes start-up and queueing, which do not recur.
    seconds_left = ledger.effort.seconds * (1 - ledger.share) / ledger.share / tasks_at_once if ledger.share else None
    return Status(
        **summary_fields(summarise(ledger)),
        share=ledger.share,
        tasks=len(ledger.plan.own_tasks),
        tasks_done=ledger.tasks_done,
        seconds_left=seconds_left,
        finished=ledger.sealed,
        driver=driver,
        core_hours=ledger.effort.core_hours,
        missing_shards=missing,
        running_shards=running,
        to_submit=[],
    )


def _tasks_at_once(store: Store, plan: Plan) -> float:
    """Return the mean number of tasks that ran in parallel while any task was running, or 1 if no times are known.

    Merged tasks are ignored, because other drivers' clocks timed them. Very short tasks can give a result below 1.
    """
    spans = [(record.elapsed, record.seconds) for record in journal.records(store, plan) if not record.merged]
    work, busy, earliest = sum(seconds for _, seconds in spans), 0.0, float("inf")
    # `busy` becomes the length of the union of the tasks' time intervals.
    for end, seconds in sorted(spans, reverse=True):
        busy += max(0, min(earliest, end) - (end - seconds))
        earliest = min(earliest, end - seconds)
    if work == 0:
        return 1
    return work / max(busy, len(spans) * _SCHEDULING_SECONDS)
