"""From a caller's `client` and `workers` to a cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from queens_core.problem import whole_number
from queens_jobs.model.options import MAX_WORKERS, ClusterFlags

if TYPE_CHECKING:
    from distributed import Client

    from queens_jobs.clusters.interface import Cluster

# The command passes its flags where a program passes a client. None is this machine.
ClientOrFlags: TypeAlias = "Client | ClusterFlags | None"
_QUICK_SECONDS = 2  # work that ends about as soon in this process as on a cluster that has to start


def checked_workers(workers: int | None) -> int | None:
    return None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)


def cluster_for(client: ClientOrFlags, workers: int | None) -> Cluster:
    from queens_jobs.clusters.choosing import choose_cluster

    return choose_cluster(client, checked_workers(workers))


def cluster_unless_quick(client: ClientOrFlags, workers: int | None, seconds: float) -> Cluster | None:
    return None if client is None and seconds < _QUICK_SECONDS else cluster_for(client, workers)
