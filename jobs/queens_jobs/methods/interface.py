"""What a method answers."""

from collections.abc import Callable, Iterator
from math import ceil, sqrt
from typing import NamedTuple, Protocol

from queens_core.board_arrays import BoardArray
from queens_core.problem import Prefix
from queens_core.squares import square_classes
from queens_core.sums import Counts, Term
from queens_jobs.model.job import MAX_TASKS, Job, Plan, Task
from queens_jobs.model.records import Progress
from queens_jobs.model.results import Forecast

SMALL_PART_BYTES = 2000  # roughly what a part costs before its first row
_SUM_BYTES = 10


Report = Callable[[Progress], None]


def no_report(progress: Progress) -> None:
    pass


class Boards(NamedTuple):
    arrays: Iterator[BoardArray]
    counts: Counts  # of the arrays that have been read
    progress: Callable[[], Progress]  # of the task, so far


class Sums(NamedTuple):
    terms: Iterator[list[Term]]  # the caller may stop after any list, so a long silence is broken by empty ones
    progress: Callable[[], Progress]


class Method(Protocol):
    """Its functions are pure, and know nothing of where they run or where their output goes."""

    def check(self, job: Job) -> None:
        """Raise InputError if the method cannot do this job."""

    def cut(self, job: Job) -> Plan:
        """Tasks of even estimated cost. A plan depends on the job alone, not on a machine or a clock."""

    def is_bound(self, plan: Plan, bound: Prefix) -> bool:
        """Whether a task of this plan could stop there."""

    def seconds(self, job: Job) -> float:
        """A quick estimate of the work, on one typical core."""

    def is_quick(self, job: Job, engine: str | None) -> bool:
        """Whether the job ends before a cluster would have started."""

    def most_bytes(self, job: Job) -> float:
        """A quick and generous estimate of the output; 0 if it is too small to matter."""

    def memory(self, plan: Plan) -> int:
        """The bytes that one running task needs, beside the libraries."""

    def forecast(self, job: Job, report: Report = no_report) -> Forecast:
        """Forecast the job from seeded samples of its work, which are really run on this CPU.

        A forecast that takes more than a few seconds tells `report` how far it is.
        """

    def share(self, plan: Plan) -> float:
        """Of the whole job's work and output, what falls to the plan's own tasks."""

    def compute(self, task: Task, engine: str | None) -> Boards | Sums:
        """Lazy: the work is done as the output is read. Boards if the job stores them, else sums."""

    def pieces(self, task: Task) -> list[tuple[str, int]] | None:
        """The name and the piece of each of the task's terms, in order; None if only computing it would tell."""

    def classes(self, job: Job, counts: Counts, complete: bool) -> dict[int, int] | None:
        """Symmetry classes by size, from the sums of the tasks' counts; None if those do not tell."""


def default_tasks(seconds: float) -> int:
    """The number of tasks, and their length, both grow as the square root of the work."""
    return min(MAX_TASKS, max(1, ceil(18 * sqrt(seconds))))


def square_terms(job: Job) -> int:
    """How many partial sums each task has for the squares."""
    return len(square_classes(job.problem.masks())) if job.counts_squares else 0


def sums_bytes(tasks: int, sums: int) -> int:
    return tasks * SMALL_PART_BYTES + sums * _SUM_BYTES
