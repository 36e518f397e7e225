"""The steps that a driver takes in a run directory: take the lease, begin or resume the run, and finish it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from queens_jobs.methods import summarise
from queens_jobs.model.errors import LeaseLost, RunError, cause
from queens_jobs.model.job import Plan
from queens_jobs.model.records import Ledger
from queens_jobs.model.summary import Summary
from queens_jobs.storage import journal, layout
from queens_jobs.storage.lease import Lease, hold_lease
from queens_jobs.storage.manifest import missing_parts, read_manifest, write_manifest
from queens_jobs.storage.stores import LocalStore, Store


@contextmanager
def working_in(store: Store) -> Iterator[Lease]:
    """Hold the lease on a run directory, and turn an OSError into a RunError that says how to resume."""
    new_directory = store.root if isinstance(store, LocalStore) and not store.is_folder() else None
    try:
        with hold_lease(store) as lease:
            yield lease
    except OSError as error:
        raise RunError(f"cannot use {store}: {cause(error)}\n{_resume_advice(store)}") from None
    finally:
        if new_directory:  # taking the lease created it, and it is still empty if the job was refused
            with suppress(OSError):
                new_directory.rmdir()


@contextmanager
def resumable(store: Store) -> Iterator[None]:
    try:
        yield
    except LeaseLost:
        raise
    except RunError as error:
        raise RunError(f"{error}\n{_resume_advice(store)}") from None


def begin(lease: Lease, plan: Plan, earlier: Ledger | None) -> Ledger:
    """Prepare the run directory for new parts, mark the run as unfinished, and return the ledger to continue from.

    `earlier` is the ledger of the run to resume. If it is None, any old results are deleted.
    """
    lease.check()
    layout.clear_drafts(lease.store)
    # The mark is a file in data/. Without a plan beside it, the directory would look like someone else's data.
    if lease.store.has(layout.PLAN):
        layout.mark_unfinished(lease.store)
    if earlier:
        journal.append(lease.store, earlier.rebuilt)  # only the manifest vouches for these
        if read_manifest(lease.store, earlier.plan):
            lease.store.delete(layout.MANIFEST)
        else:  # a damaged manifest may be the only record of the work
            layout.set_aside(lease.store, layout.MANIFEST)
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


def _resume_advice(store: Store) -> str:
    return f"Finished work is kept in {store}. Once the cause is fixed, run the same command again to resume."
