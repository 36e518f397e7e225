"""A driver's stay in a run directory: entering, beginning a run, and sealing it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from queens_jobs.methods import summarise
from queens_jobs.model.errors import LeaseLost, RunError, cause
from queens_jobs.model.job import Plan
from queens_jobs.model.records import Ledger
from queens_jobs.model.summary import Summary
from queens_jobs.storage import layout
from queens_jobs.storage.lease import Lease, hold_lease
from queens_jobs.storage.manifest import missing_parts, write_manifest
from queens_jobs.storage.stores import LocalStore, Store


@contextmanager
def working_in(store: Store) -> Iterator[Lease]:
    made = store.root if isinstance(store, LocalStore) and not store.root.exists() else None
    try:
        with hold_lease(store) as lease:
            yield lease
    except OSError as error:
        raise RunError(f"cannot use {store}: {cause(error)}\n{_kept(store)}") from None
    finally:
        if made:  # by the lease. If the job was then refused, it is empty, and goes again.
            with suppress(OSError):
                made.rmdir()


@contextmanager
def resumable(store: Store) -> Iterator[None]:
    """Adds to a failure that the work is kept."""
    try:
        yield
    except LeaseLost:
        raise
    except RunError as error:
        raise RunError(f"{error}\n{_kept(store)}") from None


def begin(lease: Lease, plan: Plan, earlier: Ledger | None) -> Ledger:
    """Go on from the earlier work, or else clear the directory for the plan."""
    lease.check()
    layout.clear_drafts(lease.store)
    if lease.store.has(layout.PLAN):  # a directory with data but no plan would be taken for someone else's
        layout.mark_unfinished(lease.store)
    if earlier:
        lease.store.delete(layout.MANIFEST)
        return earlier
    layout.clear_results(lease.store)
    layout.write_plan(lease.store, plan)
    layout.mark_unfinished(lease.store)
    return Ledger(plan)


def seal(lease: Lease, ledger: Ledger) -> Summary:
    lease.check()
    if missing := missing_parts(lease.store, ledger):
        raise RunError(f"{len(missing):,} finished parts are gone or changed, such as {missing[0]}")
    layout.clear_drafts(lease.store)
    ledger.sealed = True
    summary = summarise(ledger)
    write_manifest(lease.store, ledger, summary)
    layout.unmark_unfinished(lease.store)
    return summary


def _kept(store: Store) -> str:
    return f"Finished work is kept in {store}. Once the cause is mended, run the same command again to resume."
