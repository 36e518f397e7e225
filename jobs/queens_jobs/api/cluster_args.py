"""Choose a cluster from the `client` and `workers` arguments of the public functions."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from queens_core.problem import whole_number
from queens_jobs.model.options import MAX_WORKERS, ClusterFlags

if TYPE_CHECKING:
    from distributed import Client

    from queens_jobs.clusters.interface import Cluster

# A program passes a Dask client, and the command line passes its cluster flags. None means this machine.
ClientOrFlags: TypeAlias = "Client | ClusterFlags | None"
_QUICK_SECONDS = 2  # shorter work ends about as soon in this process as on a cluster that must first start


def checked_workers(workers: int | None) -> int | None:
    """Return `workers` as an int or None. Raise InputError if it is not a whole number from 1 to `MAX_WORKERS`."""
    return None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)


def cluster_for(client: ClientOrFlags, workers: int | None) -> Cluster:
    """Return the cluster that `client` stands for, without starting it. With no client, the cluster is local."""
    from queens_jobs.clusters.choosing import choose_cluster

    return choose_cluster(client, checked_workers(workers))


def cluster_unless_quick(client: ClientOrFlags, workers: int | None, seconds: float) -> Cluster | None:
    """Return a cluster for work that takes `seconds`, or None if the work is quick and no client was given.

    Quick means under 2 seconds. None tells the caller to do the work in this process.
    """
    return None if client is None and seconds < _QUICK_SECONDS else cluster_for(client, workers)
