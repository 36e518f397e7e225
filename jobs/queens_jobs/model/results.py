"""The results that the public functions return. Each JSON key of a command is an attribute of its result."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from queens_core.heat_map import svg_picture
from queens_jobs.model.shards import Shard
from queens_jobs.model.summary import Summary

# The largest n for which `check` always counts the missing solutions. Past this n, counting an empty board takes
# minutes, and no file could hold the full list.
MAX_COUNTED = 20


@dataclass(frozen=True)
class Forecast:
    """The estimated size and cost of a job, or of one shard of it. `plan` returns a forecast.

    Attributes
    ----------
    n
        The size of the board.
    tasks
        The number of tasks.
    rows
        The estimated number of Parquet rows. Such a row is a board for an enumeration, and a partial sum for a count.
    bytes
        The estimated size of the stored output.
    core_hours
        The estimated time on one core of this machine, in hours.
    memory_bytes
        The memory that each running task needs, in addition to the memory of the loaded libraries.
    cores
        The number of cores that would work. This and the attributes below are None without `workers` or `cluster`.
    wall_seconds
        The estimated time from the first task to the last, if each core is as fast as one of this machine's.
    node_memory_bytes
        The memory that this machine, or each job of a batch cluster, needs in all.
    bytes_per_second
        The mean rate at which the workers together write, which the disk must bear.
    """

    n: int
    tasks: int
    rows: int
    bytes: int
    core_hours: float
    memory_bytes: int
    cores: int | None = None
    wall_seconds: float | None = None
    node_memory_bytes: int | None = None
    bytes_per_second: int | None = None


@dataclass(frozen=True)
class Status(Summary):
    """How far a run has come, or the shards of a job together. `status` returns this.

    It also has all the attributes of `Summary`, whose counts cover the tasks that are done.

    Attributes
    ----------
    share
        The fraction of the work that is done, from 0 to 1, by estimated cost.
    tasks
        The number of tasks. For a single shard, only the shard's own tasks are counted.
    tasks_done
        The number of those tasks that are done.
    seconds_left
        The estimated time to finish at the pace so far, or None if no task is done yet.
    running
        Whether a process is working on the run, or on any of the shards, right now.
    finished
        Whether nothing is left to do. A single shard can be `finished`, but it is never `complete`.
    core_hours
        The sum of the finished tasks' wall times, in hours.
    missing_shards
        The shards that still have unfinished tasks, including those that are running. Each is a pair `(i, k)`, for
        shard i of k. The list is empty if the shards disagree about k. It is None for a single run.
    running_shards
        The shards on which a process is working right now, as `(i, k)` pairs. It is None for a single run.
    to_submit
        Shell lines that submit the missing shards, except the running ones, to Slurm.
    """

    share: float
    tasks: int
    tasks_done: int
    seconds_left: float | None
    finished: bool
    driver: str | None  # a description of the process that is working on the run, if there is one
    core_hours: float
    missing_shards: list[Shard] | None
    running_shards: list[Shard] | None
    to_submit: list[str]

    @property
    def running(self) -> bool:
        """Whether a process is working on the run, or on any of the shards, right now."""
        return self.driver is not None


@dataclass(frozen=True)
class Piece:
    """A piece of a run's work that `verify` computed again with independent code.

    For a count by colour split or by rings, a piece is one stored term. For a run that backtracks, it is the total of
    one task.

    Attributes
    ----------
    task
        The number of the task that the piece belongs to.
    term
        The name of the sum that the piece adds to, such as "total".
    piece
        The number that identifies the piece, as in the `piece` column of a stored count. For a run that backtracks, it
        is the number of the task.
    value
        The value that the run has stored for the piece.
    """

    task: int
    term: str
    piece: int
    value: int


@dataclass(frozen=True)
class Verdict(Summary):
    """The result of auditing a stored run. `verify` returns a verdict.

    It also has all the attributes of `Summary`, whose counts cover only the task records that match the run's plan.

    Attributes
    ----------
    faults
        A message for each fault that was found. The list is empty if the run passed every check.
    parts
        The number of Parquet files that the run's journal records.
    recomputed
        The number of tasks that were computed again.
    recomputed_tasks
        The numbers of those tasks.
    independent
        A `Piece` for each piece of work that was computed again with independent code.
    seed
        The seed that chose those pieces: the caller's seed, or else a hash of the run's result. It also seeds the
        estimate, if the total is compared with an estimate. It chose the recomputed tasks only if the caller gave it.
    compared_with
        A description of what the total was compared with: a published count, a new count or an estimate. It is None for
        a shard, and for a run whose other faults prevented the comparison.
    repaired
        Whether `repair` changed the run, so that resuming it redoes the faulty tasks.
    remedy
        Advice on what to do about the faults, or None if there are no faults.
    """

    faults: list[str]
    parts: int
    recomputed_tasks: list[int]
    independent: list[Piece]
    seed: int
    compared_with: str | None
    repaired: bool
    remedy: str | None

    @property
    def recomputed(self) -> int:
        """The number of tasks that were computed again."""
        return len(self.recomputed_tasks)


@dataclass(frozen=True)
class Merged(Summary):
    """The result of merging shards into one run. `merge` returns this.

    It also has all the attributes of `Summary`, which describe the merged run.

    Attributes
    ----------
    tasks
        The number of tasks in the whole job.
    tasks_done
        The number of tasks that are done in the merged run.
    missing
        The numbers of the tasks that are not done.
    missing_shards
        The shards that the missing tasks belong to, as pairs `(i, k)`, for shard i of k. The list is empty if the
        sources disagree about k.
    faults
        A message for each damaged part of a source that was skipped, and for which there was no sound copy.
    """

    tasks: int
    tasks_done: int
    missing: list[int]
    missing_shards: list[Shard]
    faults: list[str]


@dataclass(frozen=True)
class Stats(Summary):
    """A summary that also counts the solutions with a queen on each square. `stats` returns this.

    It also has all the attributes of `Summary`. For a run that stores boards, the counts are taken from the stored rows
    themselves. A notebook shows it as a heat map.

    Attributes
    ----------
    squares
        `squares[row][column]` is the number of solutions that have a queen on that square. All solutions are counted,
        and not just one from each symmetry class.
    """

    squares: list[list[int]]

    def _repr_svg_(self) -> str:
        return svg_picture(self.squares)


@dataclass(frozen=True)
class Estimate:
    """A statistical estimate of the number of solutions, from random trials. `estimate` returns this.

    Attributes
    ----------
    n
        The size of the board.
    estimate
        The estimated number of solutions, as a float.
    standard_error
        The standard error of the estimate.
    trials
        The number of random trials. It is 0 if solutions are so rare that they were counted exactly instead. Then
        `estimate` is the exact count, and `standard_error` is 0.
    seed
        The seed of the trials. Pass it again to get the same estimate.
    """

    n: int
    estimate: float
    standard_error: float
    trials: int
    seed: int


@dataclass(frozen=True)
class Judgement:
    """The result of checking another solver's list of solutions. `check` returns a judgement.

    A claim is an entry that the list gives as a solution.

    Attributes
    ----------
    n
        The size of the board.
    valid
        The number of different solutions in the list. With `unique`, it is the number of different symmetry classes.
    invalid
        The number of claims that are not solutions to the problem.
    duplicates
        The number of claims that repeat an earlier solution or, with `unique`, an earlier symmetry class.
    missing
        The number of solutions, or of classes, that the list lacks. It is None with `valid_only`, and when counting the
        solutions would take too long.
    correct
        Whether no claim is invalid or a duplicate, and `missing` is 0. With `valid_only`, the list does not have to be
        complete, but it must have at least one solution.
    findings
        Messages that describe the first few faults of each kind, with any notes on how the list was read.
    form
        The format in which the file was read, such as "csv". It is None if the boards were given as Python objects.
    left_out
        The number of lines, keys and columns of the file that were skipped because they hold no claim.
    """

    n: int
    valid: int
    invalid: int
    duplicates: int
    missing: int | None
    findings: list[str]
    valid_only: bool
    form: str | None = None
    left_out: int = 0

    @property
    def correct(self) -> bool:
        """Whether the list passed: no claim is invalid or a duplicate, and `missing` is 0.

        A `missing` of None fails, except with `valid_only`, which asks only for at least one solution.
        """
        enough = self.valid > 0 if self.valid_only else self.missing == 0
        return enough and self.invalid == self.duplicates == 0


class ScoreByGivens(NamedTuple):
    """The accuracy on the puzzles that have a particular number of given queens.

    Attributes
    ----------
    givens
        The number of queens that are already placed in each of these puzzles.
    puzzles
        The number of such puzzles that were answered.
    accuracy
        The fraction of those puzzles whose first answer is right.
    """

    givens: int
    puzzles: int
    accuracy: float


@dataclass(frozen=True)
class Score:
    """The result of scoring answers against a data set of puzzles. `score` returns this.

    Attributes
    ----------
    puzzles
        The number of puzzles in the data set.
    answers
        The number of answers. A puzzle may have several.
    accuracy
        The fraction of the answered puzzles whose first answer is right.
    coverage
        The fraction of a puzzle's completions (its solutions) that its answers found, averaged over the answered
        puzzles.
    unanswered
        The number of puzzles that have no answer. They affect neither `accuracy` nor `coverage`.
    first_unanswered
        The ids of the first few unanswered puzzles.
    errors
        The number of wrong answers of each kind. The keys are "unreadable", "not_one_queen_in_each_row",
        "moved_a_given", "shared_column" and "shared_diagonal".
    unreadable
        The number of answers from which no board could be read. This equals `errors["unreadable"]`.
    by_givens
        A `ScoreByGivens` for each number of given queens among the answered puzzles.
    unmarked
        The number of text replies that do not mark their answer with a tag, a box or a label.
    details
        A pyarrow table with a row for each answer. Its columns are the puzzle's `id`, the `board` that was read, the
        `verdict` ("right" or a key of `errors`), and `found_by`, which says how the board was found in the answer.
    """

    puzzles: int
    answers: int
    accuracy: float
    coverage: float
    unanswered: int
    first_unanswered: list[str]
    errors: dict[str, int]
    by_givens: list[ScoreByGivens]
    unmarked: int
    details: Any = field(compare=False, repr=False)

    @property
    def unreadable(self) -> int:
        """The number of answers from which no board could be read."""
        return self.errors["unreadable"]
