"""The memory that some work needs."""

from typing import NamedTuple

LIBRARY_BYTES = 220_000_000  # the memory of an idle worker that has loaded Dask, Numba and Arrow


class Need(NamedTuple):
    """The bytes that each running task needs, and the number of tasks, since a thread without a task needs none."""

    each: int = 0
    tasks: int = 1

    def bytes_for(self, threads: int) -> int:
        """Return the memory of one process that runs this work on `threads` threads."""
        return LIBRARY_BYTES + min(threads, self.tasks) * self.each
