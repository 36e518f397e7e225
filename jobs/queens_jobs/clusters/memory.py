"""Compare the memory that some work needs with the memory that the workers have."""

from typing import NamedTuple

from queens_core.problem import InputError
from queens_jobs.formats.quantities import counted, size_text
from queens_jobs.model.work import Work

LIBRARY_BYTES = 220_000_000  # the memory of an idle process that has loaded Dask, Numba and Arrow
DASK_SHARE = 0.8  # by default, Dask pauses a worker that uses more than this share of its memory limit


class Capacity(NamedTuple):
    """The threads and the processes that share a memory limit, with a name for them in error messages."""

    name: str
    threads: int
    memory: int | None  # in bytes; None or 0 if there is no known limit
    processes: int = 1
    copies: int = 1  # how many such machines or jobs the cluster has
    share: float = 1  # how much of the limit may be used

    def bytes_for(self, work: Work) -> int:
        """Return the memory limit that `work` needs here. A thread without a task needs no memory."""
        return round((self.processes * LIBRARY_BYTES + min(self.threads, work.tasks) * work.memory) / self.share)

    def fits(self, work: Work) -> bool:
        return not self.memory or self.bytes_for(work) <= self.memory


def check_memory(work: Work, capacities: list[Capacity]) -> None:
    for capacity in capacities:
        if capacity.fits(work):
            continue
        name, threads, limit = capacity.name, capacity.threads, capacity.memory or 0
        if limit < LIBRARY_BYTES:
            raise InputError(
                f"{name} has a memory limit of {size_text(limit)}, and the libraries alone need "
                f"{size_text(LIBRARY_BYTES)}. Give it 500 MB or more"
            )
        raise InputError(
            f"the job needs {size_text(work.memory)} for each thread and "
            f"{size_text(capacity.processes * LIBRARY_BYTES)} for the libraries, "
            f"and {name} has {size_text(limit)} for {counted(threads, 'thread')}. "
            f"Use fewer threads, or give it {size_text(capacity.bytes_for(work))} or more"
        )
