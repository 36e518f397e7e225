"""Compare the memory that some work needs with the memory that the workers have."""

from typing import NamedTuple

from queens_core.problem import InputError
from queens_jobs.formats.quantities import counted, size_text
from queens_jobs.model.work import LIBRARY_BYTES, Work


class Capacity(NamedTuple):
    """The threads and the memory limit of a worker, with a name for the worker in error messages."""

    name: str
    threads: int
    memory: int | None  # in bytes; None or 0 if there is no known limit


def check_memory(work: Work, capacities: list[Capacity]) -> None:
    """Raise InputError if a worker's memory limit cannot hold the libraries and a task on each of its threads."""
    for name, threads, limit in capacities:
        if not limit or work.bytes_for(threads) <= limit:
            continue
        if limit < LIBRARY_BYTES:
            raise InputError(
                f"{name} has a memory limit of {size_text(limit)}, and the libraries alone need "
                f"{size_text(LIBRARY_BYTES)}. Give it 500 MB or more"
            )
        raise InputError(
            f"the job needs {size_text(work.memory)} for each thread and {size_text(LIBRARY_BYTES)} "
            f"for the libraries, and {name} has {size_text(limit)} for {counted(threads, 'thread')}. "
            "Use fewer threads, or more memory"
        )
