"""What the commands find out. Each JSON key of a command is an attribute of its result."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from queens_jobs.model.shards import Shard
from queens_jobs.model.summary import Summary

MAX_COUNTED = 20  # past this n the true count takes minutes, and no file could hold the list


@dataclass(frozen=True)
class Forecast:
    n: int
    tasks: int
    rows: int  # solutions to store; for a count, partial sums
    bytes: int
    core_hours: float
    memory_bytes: int  # for each running task, beside the libraries


@dataclass(frozen=True)
class Status(Summary):
    share: float  # of the work that is done, by estimated cost
    tasks: int
    tasks_done: int
    seconds_left: float | None  # at the pace so far
    finished: bool  # nothing is left to do here; of a shard, that does not make it complete
    driver: str | None  # the process at work on the run, in words
    core_hours: float  # of the finished tasks
    # Where shards are added up, and else None. The missing ones are as in `Merged`, so the running ones are among them.
    missing_shards: list[Shard] | None
    running_shards: list[Shard] | None

    @property
    def running(self) -> bool:
        return self.driver is not None


@dataclass(frozen=True)
class Piece:
    """One that was computed again by other code. In a run that backtracks, it is the total of a task."""

    task: int
    term: str
    piece: int
    value: int  # as stored


@dataclass(frozen=True)
class Verdict(Summary):
    """Its counts are those of the records that fit the plan."""

    faults: list[str]
    parts: int
    recomputed_tasks: list[int]
    independent: list[Piece]
    seed: int  # that drew those, and the trials of an estimate
    compared_with: str | None  # what the total was held to, in words; None for a shard or a run with other faults
    repaired: bool
    remedy: str | None  # for the faults

    @property
    def recomputed(self) -> int:
        return len(self.recomputed_tasks)


@dataclass(frozen=True)
class Merged(Summary):
    tasks: int
    tasks_done: int
    missing: list[int]  # tasks
    missing_shards: list[Shard]  # those that the missing tasks belong to, if all sources agree on the number of shards
    faults: list[str]  # damaged parts of the sources


@dataclass(frozen=True)
class Stats(Summary):
    """From stored boards, its counts are taken from the rows themselves."""

    squares: list[list[int]]  # how many of all solutions have a queen on each square


@dataclass(frozen=True)
class Estimate:
    """Of the number of solutions. It is not a count."""

    n: int
    estimate: float
    standard_error: float
    trials: int  # 0 if solutions are so rare that they were counted instead
    seed: int


@dataclass(frozen=True)
class Judgement:
    n: int
    valid: int  # different solutions, or different classes
    invalid: int
    duplicates: int
    missing: int | None  # None with `valid_only`, and where counting would take too long
    findings: list[str]  # the first few of each kind
    valid_only: bool
    form: str | None = None  # in which a file was read
    left_out: int = 0  # its lines, keys and columns that were no claims

    @property
    def correct(self) -> bool:
        enough = self.valid > 0 if self.valid_only else self.missing == 0
        return enough and self.invalid == self.duplicates == 0


class ScoreByGivens(NamedTuple):
    givens: int
    puzzles: int  # that were answered
    accuracy: float


@dataclass(frozen=True)
class Score:
    puzzles: int
    answers: int
    accuracy: float  # the share of the answered puzzles whose first answer is right
    coverage: float  # over those puzzles, the mean share of the completions that their answers found
    unanswered: int
    first_unanswered: list[str]  # their ids
    errors: dict[str, int]  # the wrong answers, by kind
    by_givens: list[ScoreByGivens]
    unmarked: int  # the texts that have no marked answer
    details: Any = field(compare=False, repr=False)  # a pyarrow table, with a row for each answer

    @property
    def unreadable(self) -> int:
        return self.errors["unreadable"]
