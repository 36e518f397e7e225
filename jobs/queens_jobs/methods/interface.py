"""The interface that every method implements, and the estimates that the methods share."""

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
from queens_jobs.model.work import Work

SMALL_PART_BYTES = 2000  # the approximate size of a part with no rows
_SUM_BYTES = 10  # the approximate size of one stored term


Report = Callable[[Progress], None]


def no_report(progress: Progress) -> None:
    """Ignore a progress report. This is the default for a `report` argument."""


class Enumerated(NamedTuple):
    """The boards that an `enumerate` task finds, with their running counts. Reading `arrays` drives the search."""

    arrays: Iterator[BoardArray]
    counts: Counts  # named sums, such as "total", over the arrays read so far; they grow as `arrays` is read
    progress: Callable[[], Progress]  # returns how far the task has come


class Sums(NamedTuple):
    """The terms that a `count` or `stats` task produces, in lists. Reading `terms` drives the computation."""

    # The caller can only stop between lists, so a long computation yields empty lists along the way.
    terms: Iterator[list[Term]]
    progress: Callable[[], Progress]  # returns how far the task has come


class Method(Protocol):
    """A way to cut a job into tasks, and to compute those tasks.

    A method's functions do not know where they run or where their output goes. Their results depend only on their
    arguments, except that `forecast` times this CPU, and `memory` may depend on the tier in use. `engine` names a
    backtracking engine, or is None for the default. Methods that do not backtrack ignore it.
    """

    description: str  # a paragraph of HTML for `report`
    # The function in `verification/unreduced.py` that computes a row set's term again; None without row sets.
    plain_term: str | None

    def check(self, job: Job) -> None:
        """Raise InputError if the method cannot do this job."""

    def cut(self, job: Job) -> Plan:
        """Cut the job into tasks of about equal estimated cost. The plan must not depend on the machine or timing."""

    def is_bound(self, plan: Plan, bound: Prefix) -> bool:
        """Return whether `bound` is a valid boundary between two tasks for this plan's job and ordering."""

    def seconds(self, job: Job) -> float:
        """Return a quick estimate of the time that the whole job takes on one typical core."""

    def work(self, job: Job, engine: str | None) -> Work:
        """Return the job's time with this engine, and whether it holds the GIL. A small job must load nothing."""

    def most_bytes(self, job: Job) -> float:
        """Return a quick, generous estimate of the size of the job's output, or 0 if it is too small to matter."""

    def memory(self, plan: Plan) -> int:
        """Return the bytes of memory that one running task needs, in addition to the loaded libraries."""

    def forecast(self, job: Job, report: Report = no_report) -> Forecast:
        """Forecast the job by running a seeded sample on this CPU. A slow forecast passes its progress to `report`."""

    def share(self, plan: Plan) -> float:
        """Return the fraction of the whole job's work and output that belongs to the plan's own tasks."""

    def compute(self, task: Task, engine: str | None) -> Enumerated | Sums:
        """Return the task's lazy output: `Enumerated` if the job stores boards, and otherwise `Sums`."""

    def pieces(self, task: Task) -> list[tuple[str, int]] | None:
        """Return the (name, piece) of each term that the task must produce, in order, such as ("total", a row set).

        Return None if the terms cannot be known without computing the task, as in backtracking.
        """

    def classes(self, job: Job, counts: Counts, complete: bool) -> dict[int, int] | None:
        """Return the number of symmetry classes of each size, as in {8: 11, 4: 1}, or None if `counts` does not tell.

        `counts` holds the sums over the finished tasks, and `complete` says whether those tasks are the whole job. A
        method may raise RunError if the sums contradict each other.
        """


def default_tasks(seconds: float) -> int:
    """Return the number of tasks for so many seconds on one core. Their number and length grow as the square root."""
    return min(MAX_TASKS, max(1, ceil(18 * sqrt(seconds))))


def square_terms(job: Job) -> int:
    """Return the number of terms that each task stores for its counts by square."""
    return len(square_classes(job.problem.masks())) if job.counts_squares else 0


def sums_bytes(tasks: int, sums: int) -> int:
    """Estimate the size in bytes of a stored count that has `tasks` parts and a total of `sums` terms."""
    return tasks * SMALL_PART_BYTES + sums * _SUM_BYTES
