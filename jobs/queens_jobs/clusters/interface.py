"""The interface that every kind of cluster implements."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Annotated, NamedTuple, Self

import msgspec
from distributed import Client

from queens_core.problem import InputError
from queens_jobs.clusters.memory import Capacity
from queens_jobs.model.options import MAX_WORKERS
from queens_jobs.model.work import Work

Positive = Annotated[int, msgspec.Meta(ge=1)]
Workers = Annotated[int, msgspec.Meta(ge=1, le=MAX_WORKERS)]


class Connection(NamedTuple):
    """A Dask client that is connected to a cluster, and how the supply of its workers is going. No call waits."""

    client: Client
    check: Callable[[], None] = lambda: None  # raises RunError if workers that have ended cannot be replaced
    delay: Callable[[], str | None] = lambda: None  # says why workers have not joined yet, if that is known


class Cluster(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The settings of a place where tasks can run. The fields of a subclass are the keys of its cluster file."""

    type: str = ""  # the kind of cluster, as the cluster file names it, such as "local" or "slurm"

    def connect(self) -> AbstractContextManager[Connection]:
        """Return a context manager that yields a connection to the cluster, and on exit stops whatever it started."""
        raise NotImplementedError

    def with_workers(self, workers: int) -> Self:
        """Return a copy with so many workers: threads for the local cluster, and jobs for a batch cluster."""
        raise InputError("an existing scheduler brings its own workers, so their number cannot be set")

    def fitted_to(self, work: Work) -> Self:
        """Return a copy in which the numbers of threads and processes that the user left open suit `work`."""
        return self

    def capacities(self) -> list[Capacity]:
        """Return the threads and memory limits of the workers, if they are known before the cluster is connected."""
        return []

    def job_script(self) -> str:
        """Return a worker job's script for `--dry-run`, with placeholders for the values that are not known yet."""
        raise InputError("--dry-run prints a job script, so it needs a batch cluster; `queens plan` forecasts a job")
