"""The interface that every method implements, and the estimates that the methods share.

The *counts by square*, which `stats` asks for, are the numbers of solutions that have a queen on each square.
"""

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
    arguments, except that `forecast` times this CPU, and `memory` may depend on the tier in use.
    """

    description: str  # a paragraph of HTML for `report`
    # The function in `verification/unreduced.py` that computes a row set's term again; None without row sets.
    plain_term: str | None

    def check(self, job: Job) -> None:
        """Raise InputError if the method cannot do this job."""

    def cut(self, job: Job) -> Plan:
        """Cut the job into tasks of about equal estimated cost.

        The plan must depend only on the job, and not on the machine or on any timing.
        """

    def is_bound(self, plan: Plan, bound: Prefix) -> bool:
        """Return whether `bound` is a valid boundary between two tasks for this plan's job and ordering."""

    def seconds(self, job: Job) -> float:
        """Return a quick estimate of the time that the whole job takes on one typical core."""

    def work(self, job: Job, engine: str | None) -> Work:
        """Return the job's time with this engine, and whether it holds the GIL. A small job must load nothing for this.

        `engine` names a backtracking engine, or is None for the default. Methods that do not backtrack ignore it.
        """

    def most_bytes(self, job: Job) -> float:
        """Return a quick, generous estimate of the size of the job's output, or 0 if it is too small to matter."""

    def memory(self, plan: Plan) -> int:
        """Return the bytes of memory that one running task needs, in addition to the loaded libraries."""

    def forecast(self, job: Job, report: Report = no_report) -> Forecast:
        """Forecast the job's size and cost, by running a seeded sample of its work on this CPU.

        A forecast that takes more than a few seconds passes its progress to `report`.
        """

    def share(self, plan: Plan) -> float:
        """Return the fraction of the whole job's work and output that belongs to the plan's own tasks."""

    def compute(self, task: Task, engine: str | None) -> Enumerated | Sums:
        """Return the task's output: `Enumerated` if the job stores boards, and otherwise `Sums`.

        The output is lazy, so the work is done only as the caller reads it. `engine` names a backtracking engine, or is
        None for the default. Methods that do not backtrack ignore it.
        """

    def pieces(self, task: Task) -> list[tuple[str, int]] | None:
        """Return the (name, piece) of each term that the task must produce, in order.

        The name is that of the sum that the term adds to, such as "total". The piece is the number that identifies the
        work behind the term, such as a row set's bit mask. Return None if the terms cannot be known without computing
        the task, as in backtracking.
        """

    def classes(self, job: Job, counts: Counts, complete: bool) -> dict[int, int] | None:
        """Return the number of symmetry classes of each size, or None if `counts` does not determine those numbers.

        The result maps a size to a number of classes, as in {8: 11, 4: 1}. `counts` holds the sums over the finished
        tasks, and `complete` says whether those tasks are the whole job. A method may raise RunError if the sums
        contradict each other.
        """


def default_tasks(seconds: float) -> int:
    """Return the default number of tasks for a job that takes this many seconds on one core.

    The number of tasks and the length of each task both grow as the square root of the work. The result is from 1 to
    `MAX_TASKS`.
    """
    return min(MAX_TASKS, max(1, ceil(18 * sqrt(seconds))))


def square_terms(job: Job) -> int:
    """Return the number of terms that each task stores for its counts by square. This is 0 except for `stats`."""
    return len(square_classes(job.problem.masks())) if job.counts_squares else 0


def sums_bytes(tasks: int, sums: int) -> int:
    """Estimate the size in bytes of a stored count that has `tasks` parts and a total of `sums` terms."""
    return tasks * SMALL_PART_BYTES + sums * _SUM_BYTES
