"""Carry a job from its plan to its manifest, starting from whatever an earlier driver left."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from queens_core.puzzle import InputError
from queens_jobs.errors import RunError, cause
from queens_jobs.planning.job import Job, Plan
from queens_jobs.planning.planner import make_plan, nominal_seconds
from queens_jobs.running.capacity import check_disk, check_memory
from queens_jobs.running.clusters import connect
from queens_jobs.running.dispatch import RunOptions
from queens_jobs.running.progress import progress_display
from queens_jobs.running.runner import Marker, check_workers, run_calls
from queens_jobs.running.tasks import perform
from queens_jobs.storage import journal, layout
from queens_jobs.storage.journal import Record
from queens_jobs.storage.lease import hold_lease
from queens_jobs.storage.ledger import Ledger, read_ledger, write_manifest
from queens_jobs.storage.stores import LocalStore, Store, open_store
from queens_jobs.summary import Summary

_JOURNAL_SECONDS = 0.5  # at most this much finished work is lost with the driver
_LONG_SECONDS = 10
_log = logging.getLogger("queens")


def run_unstored(job: Job, engine: str, options: RunOptions) -> Summary:
    started = time.monotonic()
    if nominal_seconds(job) > _LONG_SECONDS:
        _log.warning("This count will not be resumable. To be able to resume it, give it a folder with --out.")
    ledger = Ledger(make_plan(job))
    with _fit_cluster(job, options, None) as client:
        _work(client, ledger, engine, None, started, options.progress)
    ledger.sealed = True
    return ledger.summary(stored=False)


def run_stored(job: Job, engine: str, options: RunOptions) -> Summary:
    assert options.out is not None
    started, store = time.monotonic(), open_store(options.out)
    # Refusals, and a finished run, need no lease: they must leave the folder untouched.
    ledger = _earlier_work(store, job, options.overwrite)
    if ledger and ledger.sealed:
        return ledger.summary()
    if not options.force:
        check_disk(job, store, ledger, options.overwrite)
    with _no_empty_folder(store), hold_lease(store) as lease, _as_run_error(store):
        ledger = _earlier_work(store, job, options.overwrite)  # again: a driver may have ended in between
        plan = ledger.plan if ledger else make_plan(job)
        with _fit_cluster(job, options, (store, lease)) as client:
            layout.clear_drafts(store)
            if ledger is None:
                ledger = _begin(store, plan)
            else:
                _log.info(f"Resuming: {ledger.tasks_done:,} of {len(plan):,} tasks are done.")
                store.delete(layout.MANIFEST)
            try:
                _work(client, ledger, engine, (store, lease), started - ledger.seconds, options.progress)
            except RunError as error:
                raise RunError(f"{error}\n{_kept(store)}") from None
            _seal(store, ledger)
    return ledger.summary()


def _earlier_work(store: Store, job: Job, overwrite: bool) -> Ledger | None:
    plan = layout.find_plan(store)
    if plan is None or overwrite:
        return None
    stored = plan.job.fields()
    for name, asked in job.fields().items():
        if asked != stored[name]:
            there, here = ("not set" if value in (None, []) else str(value).lower() for value in (stored[name], asked))
            raise InputError(
                f"{store} holds a different job: {name} is {there} there, and {here} here. "
                "Choose another folder, or replace that run with --overwrite"
            )
    return read_ledger(store, plan)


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


@contextmanager
def _fit_cluster(job: Job, options: RunOptions, marker: Marker | None) -> Iterator[Any]:
    with connect(options.cluster) as client:
        check_workers(client, marker)
        check_memory(job, options.cluster, client)
        yield client


def _begin(store: Store, plan: Plan) -> Ledger:
    layout.clear_results(store)
    layout.write_plan(store, plan)
    return Ledger(plan)


def _work(client: Any, ledger: Ledger, engine: str, marker: Marker | None, started: float, progress: bool) -> None:
    plan, store = ledger.plan, marker[0] if marker else None
    pending = (plan.task(index) for index in range(len(plan)) if not ledger.done[index])
    unwritten: list[Record] = []
    written_at = -_JOURNAL_SECONDS
    try:
        with (
            closing(run_calls(client, partial(perform, store, engine), pending, marker)) as arrivals,
            progress_display(progress, ledger.share, ledger.counts["total"]) as show,
        ):
            for records in arrivals:
                elapsed = round(time.monotonic() - started, 3)
                for record in records:
                    ledger.add(record := replace(record, elapsed=elapsed))
                    unwritten += [record] if store else []
                if store and unwritten and elapsed - written_at >= _JOURNAL_SECONDS:
                    journal.append(store, unwritten)
                    unwritten, written_at = [], elapsed
                show(ledger.share, ledger.counts["total"])
    except BaseException:
        if store:
            with suppress(OSError):  # the first fault is the one to report
                journal.append(store, unwritten)
        raise
    if store:
        journal.append(store, unwritten)


def _seal(store: Store, ledger: Ledger) -> None:
    if missing := ledger.missing_parts(store):
        raise RunError(f"{len(missing):,} finished parts are gone or changed, such as {missing[0]}\n{_kept(store)}")
    layout.clear_drafts(store)
    ledger.sealed = True
    write_manifest(store, ledger)


def _kept(store: Store) -> str:
    return f"Finished work is kept in {store}. Once the cause is mended, run the same command again to resume."


@contextmanager
def _as_run_error(store: Store) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(f"cannot use {store}: {cause(error)}\n{_kept(store)}") from None
