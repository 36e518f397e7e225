"""Carry a job from its plan to its manifest, starting from whatever an earlier driver left."""

import logging
from dataclasses import replace
from functools import cache, partial

from queens_core.problem import InputError
from queens_jobs.clusters.interface import Cluster
from queens_jobs.formats.quantities import size_text
from queens_jobs.methods import method_of, plan_for, summarise
from queens_jobs.model.job import Job, field_difference
from queens_jobs.model.options import RunOptions
from queens_jobs.model.records import Ledger
from queens_jobs.model.shards import Shard
from queens_jobs.model.summary import Summary
from queens_jobs.running.driver import work
from queens_jobs.running.executor import connect
from queens_jobs.running.run_directory import begin, resumable, seal, working_in
from queens_jobs.running.run_stored_task import perform_and_publish
from queens_jobs.running.worker import Marker
from queens_jobs.storage import journal, layout
from queens_jobs.storage.manifest import read_ledger
from queens_jobs.storage.stores import Store

_log = logging.getLogger("queens")


def run_stored(job: Job, shard: Shard | None, store: Store, cluster: Cluster, options: RunOptions) -> Summary:
    new_plan = cache(partial(plan_for, job, shard))  # a large one takes long to cut, so a refusal comes first
    # Refusals, and a finished run, need no lease: they must leave the folder untouched.
    earlier = _earlier_work(store, job, shard, options)
    if earlier and earlier.sealed:
        return summarise(earlier)
    if not options.force:
        if earlier:
            remaining = method_of(earlier.plan.job).share(earlier.plan) * (1 - earlier.share)
        else:
            remaining = method_of(job).share(new_plan()) if shard else 1
        _check_disk(job, store, remaining, options.overwrite)
    with working_in(store) as lease:
        earlier = _earlier_work(store, job, shard, options)  # again: a driver may have ended in between
        plan, marker = earlier.plan if earlier else new_plan(), Marker(store, lease.name)
        with connect(cluster, marker, options.progress, method_of(plan.job).memory(plan)) as executor, resumable(store):
            ledger = begin(lease, plan, earlier)
            if earlier:
                _log.info(f"Resuming: {ledger.tasks_done:,} of {len(plan.own_tasks):,} tasks are done.")
            with journal.appending(lease) as keep:
                do_task = partial(perform_and_publish, marker, options.engine)
                work(executor, ledger, do_task, keep)
            return seal(lease, ledger)


def _earlier_work(store: Store, job: Job, shard: Shard | None, options: RunOptions) -> Ledger | None:
    plan = layout.find_plan(store)
    if plan is None or options.overwrite:
        return None
    if options.any_method:
        job = replace(job, method=plan.job.method)
    if differs := field_difference(plan.job.fields() | {"shard": plan.shard}, job.fields() | {"shard": shard}):
        raise InputError(
            f"{store} holds a different job: {differs.name} is {differs.first} there, and {differs.second} here. "
            "Choose another folder, or replace that run with --overwrite"
        )
    return read_ledger(store, plan)


def _check_disk(job: Job, store: Store, remaining: float, overwrite: bool) -> None:
    """`remaining` is the share of the whole job that is still to be written here."""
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
