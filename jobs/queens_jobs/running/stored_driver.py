"""Run a job in a run directory, from the plan to the manifest, and resume any work that an earlier driver left."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from queens_core.problem import InputError
from queens_jobs.formats.quantities import size_text
from queens_jobs.methods import method_of, plan_for, summarise, work_of
from queens_jobs.model.job import Job, field_difference
from queens_jobs.model.options import RunOptions
from queens_jobs.model.records import Ledger, TaskRecord
from queens_jobs.model.summary import Summary
from queens_jobs.running.driver import work
from queens_jobs.running.run_directory import begin, resumable, seal, working_in
from queens_jobs.running.run_stored_task import perform_and_publish
from queens_jobs.running.spec import Spec
from queens_jobs.running.worker import Marker
from queens_jobs.storage import journal, layout
from queens_jobs.storage.manifest import read_ledger
from queens_jobs.storage.stores import Store

_Keep = Callable[[list[TaskRecord]], None]
_SWEEP_SECONDS = 60
_log = logging.getLogger("queens")


def run_stored(job: Job, store: Store, options: RunOptions, spec: Spec) -> Summary:
    """Run a job, or one shard of it, in `store`. An unfinished run is resumed, and a finished one only summarised."""
    new_plan = cache(partial(plan_for, job, options.shard))  # deferred, so that a refusal need not wait for it
    # The first checks take no lease, because a refused job or a finished run must leave the directory untouched.
    earlier = _earlier_work(store, job, options)
    if earlier and earlier.sealed:
        return summarise(earlier)
    if earlier is None:
        layout.require_plain_path(store)
    if not options.force:
        if earlier:
            remaining = method_of(earlier.plan.job).share(earlier.plan) * (1 - earlier.share)
        else:
            remaining = method_of(job).share(new_plan()) if options.shard else 1
        _check_disk(job, store, remaining, options.overwrite)
    with working_in(store) as lease:
        earlier = _earlier_work(store, job, options)  # read again: another driver may have just ended
        plan, marker = earlier.plan if earlier else new_plan(), Marker(store, lease.name)
        with spec.connect(work_of(plan, options.engine), marker) as executor, resumable(store):
            ledger = begin(lease, plan, earlier)
            if earlier:
                _log.info(f"Resuming: {ledger.tasks_done:,} of {len(plan.own_tasks):,} tasks are done.")
            with journal.appending(lease) as keep:
                do_task = partial(perform_and_publish, marker, options.engine)
                work(executor, ledger, do_task, _also_sweeping(keep, store, ledger))
            return seal(lease, ledger)


def _also_sweeping(keep: _Keep, store: Store, ledger: Ledger) -> _Keep:
    """Extend `keep` to delete, now and then, the drafts of finished tasks. Killed workers leave them behind."""
    due = time.monotonic() + _SWEEP_SECONDS

    def keep_and_sweep(records: list[TaskRecord]) -> None:
        nonlocal due
        keep(records)
        if time.monotonic() >= due:
            with suppress(OSError):  # the next sweep will do
                layout.clear_drafts(store.hasty(), ledger.done)
            due = time.monotonic() + _SWEEP_SECONDS

    return keep_and_sweep


def _earlier_work(store: Store, job: Job, options: RunOptions) -> Ledger | None:
    """Return the ledger of the run in `store`, finished or not, or None if there is none or it is to be overwritten."""
    plan = layout.find_plan(store)
    if plan is None or options.overwrite:
        return None
    if options.any_method:
        job = replace(job, method=plan.job.method)
    if differs := field_difference(plan.job.fields() | {"shard": plan.shard}, job.fields() | {"shard": options.shard}):
        raise InputError(
            f"{store} holds a different job: {differs.name} is {differs.first} there, and {differs.second} here. "
            "Choose another directory, or replace that run with --overwrite"
        )
    return read_ledger(store, plan)


def _check_disk(job: Job, store: Store, remaining: float, overwrite: bool) -> None:
    """Raise InputError if the fraction `remaining` of the job's output would not fit in the store's free space."""
    method, free = method_of(job), store.free_bytes()
    if free is None:
        return
    if overwrite:
        free += sum(size for name, size in store.sizes(layout.DATA).items() if layout.part_task(name) is not None)
    if method.most_bytes(job) * remaining <= free:
        return
    if (needed := method.forecast(job).bytes * remaining) > free:
        raise InputError(
            f"the output needs about {size_text(needed)}, and the disk of {store} has {size_text(free)} free. "
            f"`queens count {job.problem.n}` stores no boards; --force starts anyway"
        )
