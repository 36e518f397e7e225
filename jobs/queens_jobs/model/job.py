"""A job is what the user asked for, a plan is that job cut into tasks, and a task is plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from queens_core.backtracking.regions import clip, search_regions, turned
from queens_core.problem import Masks, Prefix, Problem
from queens_jobs.model.shards import Shard

FORMAT = 3  # of a new run directory
PLAN_FILE = "_plan.json"  # what makes a folder a run
MAX_TASKS = 1_000_000


def column_bits(run_format: int) -> int:
    """Return the width of the integers in a run's parts. A run keeps its format, so its parts all have one type."""
    return 16 if run_format >= 3 else 8


@dataclass(frozen=True)
class Job:
    """All that decides the output. The engines give the same, so the engine is no part of it."""

    command: str  # "enumerate", "count" or "stats"
    problem: Problem
    unique: bool  # whether symmetry is used
    method: str
    depth: int | None
    tasks: int | None

    @property
    def stores_boards(self) -> bool:
        return self.command == "enumerate"

    @property
    def counts_squares(self) -> bool:
        return self.command == "stats"

    def regions(self, side: int = 0) -> list[Masks]:
        return [turned(region, side) for region in search_regions(self.problem, self.unique)]

    def fields(self) -> dict[str, Any]:
        """The job as it stands in the plan file."""
        return {
            "command": self.command,
            "n": self.problem.n,
            "queens": [list(square) for square in self.problem.queens],
            "blocks": [list(square) for square in self.problem.blocks],
            "all": not self.unique,
            "method": self.method,
            "depth": self.depth,
            "tasks": self.tasks,
        }


class Difference(NamedTuple):
    name: str
    first: str
    second: str


def field_difference(first: Mapping[str, object], second: Mapping[str, object]) -> Difference | None:
    """The first field in which two jobs differ, in words."""
    for name in first:
        if first[name] != second[name]:
            texts = ("not set" if value in (None, []) else str(value).lower() for value in (first[name], second[name]))
            return Difference(name, *texts)
    return None


@dataclass(frozen=True)
class Ordering:
    """All that a plan's bounds need beside the job, to mean the same in every release."""

    side: int = 0  # of the board, from which prefixes count their rows; see `regions.turned`
    numbering: Mapping[str, int] = field(default_factory=dict)  # where a bound is not a prefix but a unit's number


@dataclass(frozen=True)
class Task:
    """The work from `start` up to `stop`."""

    job: Job
    ordering: Ordering
    index: int
    start: Prefix
    stop: Prefix | None
    format: int = FORMAT  # of the run that the task belongs to

    def regions(self) -> list[Masks]:
        return list(clip(self.job.regions(self.ordering.side), self.start, self.stop))

    def __str__(self) -> str:
        what = "units" if self.ordering.numbering else "prefixes"
        start, stop = list(self.start) or "the start", "the end" if self.stop is None else list(self.stop)
        return f"task {self.index} ({what} from {start} up to {stop})"


@dataclass(frozen=True)
class Plan:
    job: Job
    ordering: Ordering
    starts: tuple[Prefix, ...] = ((),)  # rising, from the root; each task stops where the next starts
    costs: tuple[int, ...] = (1,)  # estimated, in arbitrary units
    format: int = FORMAT
    shard: Shard | None = None
    shard_tasks: tuple[int, ...] = ()  # stored, so that a later release may deal them in another way

    def __len__(self) -> int:
        """The tasks of the whole job."""
        return len(self.starts)

    @property
    def own_tasks(self) -> Sequence[int]:
        """Those that this run is to do."""
        return self.shard_tasks if self.shard else range(len(self))

    def owns(self, task: int) -> bool:
        return task in self._shard_task_set if self.shard else 0 <= task < len(self)

    @cached_property
    def _shard_task_set(self) -> frozenset[int]:
        return frozenset(self.shard_tasks)

    @cached_property
    def own_cost(self) -> int:
        return sum(self.costs[task] for task in self.own_tasks)

    @property
    def share_of_job(self) -> float:
        return self.own_cost / sum(self.costs)

    def task(self, index: int) -> Task:
        stop = self.starts[index + 1] if index + 1 < len(self) else None
        return Task(self.job, self.ordering, index, self.starts[index], stop, self.format)
