"""What must be known of some work to choose where it runs: its time, its memory and its number of tasks."""

from math import inf
from typing import NamedTuple

from queens_jobs.model.job import MAX_TASKS

QUICK_SECONDS = 1  # shorter work ends about as soon on one core as on a cluster that must first start


class Work(NamedTuple):
    seconds: float = inf  # the estimated time on one core
    memory: int = 0  # the bytes that each running task needs
    tasks: int = MAX_TASKS
    holds_gil: bool = False  # whether threads cannot run the tasks in parallel
    needs_cluster: bool = False  # whether even quick work must go through Dask

    @property
    def is_quick(self) -> bool:
        return self.seconds < QUICK_SECONDS
