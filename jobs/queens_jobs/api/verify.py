"""`verify`: audit a run that this program wrote."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from queens_core.problem import InputError, whole_number
from queens_jobs.model.options import Location
from queens_jobs.model.results import Verdict
from queens_jobs.running.spec import Spec

if TYPE_CHECKING:
    from distributed import Client


def verify(
    path: Location,
    client: Client | None = None,
    *,
    cluster: Location | None = None,
    recompute: int = 0,
    tasks: Iterable[int] = (),
    independent: int = 0,
    seed: int | None = None,
    repair: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Verdict:
    """Check a stored run: its plan, every Parquet file, every row, and the totals.

    Faults are returned, not raised: the run is sound if the result's `faults` is empty. These checks show that the
    stored rows are right. To look for missing rows or wrong partial sums too, use `recompute` or `independent`.

    An unfinished run counts as a fault. If a whole job has no other fault, its total is also compared with a published
    count, or else with a new count or an estimate.

    Parameters
    ----------
    path
        The run's directory, or its s3:// address.
    client
        A Dask `Client` to do the work, which is left open. By default this machine does the work.
    cluster
        The path of a cluster file, which describes where to do the work instead.
    workers
        The number of local cores, by default all, or of a batch cluster's jobs. It cannot be combined with `client`.
    recompute
        Also compute this many randomly chosen tasks again, and compare the results.
    tasks
        Also compute the tasks with these numbers again.
    independent
        Also compute this many randomly chosen pieces with different code from the code that made them. A piece is the
        work behind one stored partial sum, or a whole task in a run that backtracks.
    seed
        The seed that chooses both the tasks for `recompute` and the pieces for `independent`. Without a seed, each call
        draws the tasks afresh, but the pieces stay the same, because a hash of the run's result chooses them.
    repair
        Whether to move the faulty files to the run's directory `_strays`, so that resuming the job redoes their tasks.
    progress
        Whether to show progress on stderr.
    """
    return audit_run(path, Spec.of(client, cluster, workers, progress), recompute, tasks, independent, seed, repair)


def audit_run(
    path: Location, spec: Spec, recompute: int, tasks: Iterable[int], independent: int, seed: int | None, repair: bool
) -> Verdict:
    from queens_jobs.storage.opening import open_store
    from queens_jobs.verification.audit import Audit, audit

    if not isinstance(tasks, Iterable):
        raise InputError(f"tasks must be a list of the tasks to recompute, not {tasks!r}")
    asked = Audit(
        recompute=whole_number("recompute", recompute, 0),
        tasks=frozenset(whole_number("a task", task, 0) for task in tasks),
        independent=whole_number("independent", independent, 0),
        seed=None if seed is None else whole_number("seed", seed, 0),
        repair=bool(repair),
    )
    return audit(open_store(path), asked, spec)
