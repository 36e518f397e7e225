"""What a kind of cluster answers."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Annotated, NamedTuple, Self

import msgspec
from distributed import Client

from queens_core.problem import InputError
from queens_jobs.model.options import MAX_WORKERS

Positive = Annotated[int, msgspec.Meta(ge=1)]
Workers = Annotated[int, msgspec.Meta(ge=1, le=MAX_WORKERS)]


class Capacity(NamedTuple):
    name: str
    threads: int
    memory: int | None


class Connection(NamedTuple):
    client: Client
    # Called often during the work: it keeps workers coming, or raises RunError.
    maintain: Callable[[], None] = lambda: None


class Cluster(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A subclass's fields are the keys of its type of cluster file. Only `connect` has no default."""

    type: str = ""

    def connect(self) -> AbstractContextManager[Connection]:
        """Whatever this starts, it also stops."""
        raise NotImplementedError

    def with_workers(self, workers: int) -> Self:
        raise InputError("an existing scheduler brings its own workers, so their number cannot be set")

    def capacities(self, client: Client) -> list[Capacity]:
        workers = client.scheduler_info(n_workers=-1)["workers"]
        return [Capacity(f"worker {name}", info["nthreads"], info["memory_limit"]) for name, info in workers.items()]

    def job_script(self) -> str:
        """The script that each worker job runs, with stand-ins for what only a running scheduler has."""
        raise InputError("--dry-run prints a job script, so it needs a batch cluster; `queens plan` forecasts a job")
