"""`Spec`, the one object that says where work runs and whether it shows progress."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from queens_core.problem import whole_number
from queens_core.util.lazy import Library
from queens_jobs.clusters.memory import check_memory
from queens_jobs.model.options import MAX_WORKERS, Location
from queens_jobs.model.work import Work
from queens_jobs.running.executor import Executor
from queens_jobs.running.health import check_cluster, connected_capacities
from queens_jobs.running.worker import Marker

if TYPE_CHECKING:
    from distributed import Client

    from queens_jobs.clusters.interface import Cluster

_choosing = Library("queens_jobs.clusters.choosing")  # it imports Dask


@dataclass(frozen=True)
class Spec:
    """Where work runs, and whether it shows progress. The public functions and the commands make one with `of`."""

    cluster: Cluster | None = None  # the cluster that the user chose; None leaves the choice to the size of the work
    workers: int | None = None  # the cores to use if no cluster was chosen; None means all of them
    progress: bool = False

    @classmethod
    def of(
        cls,
        client: Client | None = None,
        cluster: Location | None = None,
        workers: int | None = None,
        progress: bool = False,
        scheduler: str | None = None,
        scheduler_file: str | None = None,
    ) -> Spec:
        """Return the spec for the user's arguments. Raise InputError for a bad one, whether or not it will be used."""
        workers = None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
        if all(choice is None for choice in (client, cluster, scheduler, scheduler_file)):
            return cls(None, workers, bool(progress))
        return cls(_choosing.choose_cluster(client, cluster, workers, scheduler, scheduler_file), None, bool(progress))

    def is_in_driver(self, work: Work) -> bool:
        """Return whether `work` is done without a cluster: it is quick, and the user has chosen none."""
        return self.cluster is None and work.is_quick and not work.needs_cluster

    def sized_for(self, work: Work) -> Cluster:
        """Return the cluster, with the threads and processes for `work`. It is not started."""
        return (self.cluster or _choosing.Local(workers=self.workers)).fitted_to(work)

    def cluster_for(self, work: Work) -> Cluster:
        """Return the cluster that is sized for `work`. Raise InputError if it is known to lack the memory."""
        cluster = self.sized_for(work)
        check_memory(work, cluster.capacities())
        return cluster

    @contextmanager
    def connect(self, work: Work, marker: Marker | None = None) -> Iterator[Executor]:
        """Yield an executor for `work`. If that is on a cluster, check its workers first, and close it afterwards."""
        if self.is_in_driver(work):
            yield Executor(None, marker, False, ExitStack())
            return
        cluster = self.cluster_for(work)
        with cluster.connect() as connection, ExitStack() as cleanup:
            if not cluster.capacities():
                check_memory(work, connected_capacities(connection.client))
            check_cluster(connection.client, marker)
            yield Executor(connection, marker, self.progress, cleanup)
