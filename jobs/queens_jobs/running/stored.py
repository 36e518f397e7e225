"""Carry a job from its plan to its manifest, starting from whatever an earlier driver left."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from queens_core.puzzle import InputError
from queens_jobs.clusters.interface import Cluster
from queens_jobs.formats.units import size_text
from queens_jobs.methods import method_of, summarise
from queens_jobs.model.errors import RunError, cause
from queens_jobs.model.job import Job, Plan
from queens_jobs.model.options import RunOptions
from queens_jobs.model.records import Ledger
from queens_jobs.model.summary import Summary
from queens_jobs.running.driver import work
from queens_jobs.running.executor import connect
from queens_jobs.running.publishing import perform_and_publish
from queens_jobs.running.worker import Marker
from queens_jobs.storage import journal, layout
from queens_jobs.storage.lease import hold_lease
from queens_jobs.storage.manifest import missing_parts, read_ledger, write_manifest
from queens_jobs.storage.stores import LocalStore, Store

_log = logging.getLogger("queens")


def run_stored(job: Job, store: Store, cluster: Cluster, options: RunOptions) -> Summary:
    started = time.monotonic()
    # Refusals, and a finished run, need no lease: they must leave the folder untouched.
    ledger = _earlier_work(store, job, options)
    if ledger and ledger.sealed:
        return summarise(ledger)
    if not options.force:
        _check_disk(job, store, ledger, options.overwrite)
    with _no_empty_folder(store), hold_lease(store) as lease, _as_run_error(store):
        ledger = _earlier_work(store, job, options)  # again: a driver may have ended in between
        plan = ledger.plan if ledger else method_of(job).cut(job)
        with connect(cluster, Marker(store, lease), options.progress, method_of(plan.job).memory(plan)) as executor:
            layout.clear_drafts(store)
            if ledger is None:
                ledger = _begin(store, plan)
            else:
                _log.info(f"Resuming: {ledger.tasks_done:,} of {len(plan):,} tasks are done.")
                store.delete(layout.MANIFEST)
            do_task = partial(perform_and_publish, store, options.engine)
            try:
                with journal.appending(store) as keep:
                    work(executor, ledger, do_task, keep, started - ledger.seconds)
            except RunError as error:
                raise RunError(f"{error}\n{_kept(store)}") from None
            return _seal(store, ledger)


def _earlier_work(store: Store, job: Job, options: RunOptions) -> Ledger | None:
    plan = layout.find_plan(store)
    if plan is None or options.overwrite:
        return None
    if options.any_method:
        job = replace(job, method=plan.job.method)
    stored = plan.job.fields()
    for name, asked in job.fields().items():
        if asked != stored[name]:
            there, here = ("not set" if value in (None, []) else str(value).lower() for value in (stored[name], asked))
            raise InputError(
                f"{store} holds a different job: {name} is {there} there, and {here} here. "
                "Choose another folder, or replace that run with --overwrite"
            )
    return read_ledger(store, plan)


def _check_disk(job: Job, store: Store, earlier: Ledger | None, overwrite: bool) -> None:
    method, free = method_of(job), store.free_bytes()
    if free is None:
        return
    if overwrite:
        free += sum(size for name, size in store.sizes(layout.DATA).items() if layout.part_task(name) is not None)
    remaining = 1 - earlier.share if earlier else 1
    if method.most_bytes(job) * remaining <= free:
        return
    if (needed := method.forecast(job).bytes * remaining) > free:
        raise InputError(
            f"the output needs about {size_text(needed)}, and the disk of {store} has {size_text(free)} free. "
            f"`queens count {job.puzzle.n}` stores no boards; --force starts anyway"
        )


@contextmanager
def _no_empty_folder(store: Store) -> Iterator[None]:
    """The lease makes the folder. If the job is then refused, take it away again."""
    made = store.root if isinstance(store, LocalStore) and not store.root.exists() else None
    try:
        yield
    finally:
        if made:
            with suppress(OSError):  # it is not empty
                made.rmdir()


def _begin(store: Store, plan: Plan) -> Ledger:
    layout.clear_results(store)
    layout.write_plan(store, plan)
    return Ledger(plan)


def _seal(store: Store, ledger: Ledger) -> Summary:
    if missing := missing_parts(store, ledger):
        raise RunError(f"{len(missing):,} finished parts are gone or changed, such as {missing[0]}\n{_kept(store)}")
    layout.clear_drafts(store)
    ledger.sealed = True
    summary = summarise(ledger)
    write_manifest(store, ledger, summary)
    return summary


def _kept(store: Store) -> str:
    return f"Finished work is kept in {store}. Once the cause is mended, run the same command again to resume."


@contextmanager
def _as_run_error(store: Store) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(f"cannot use {store}: {cause(error)}\n{_kept(store)}") from None
