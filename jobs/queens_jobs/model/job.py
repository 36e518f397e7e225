"""Jobs, plans and tasks, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from queens_core.backtracking.regions import clip, search_regions, turned
from queens_core.problem import Masks, Prefix, Problem
from queens_jobs.model.shards import Shard

FORMAT = 3  # the format version of a new run directory
PLAN_FILE = "_plan.json"  # A directory that has this file is a run.
MAX_TASKS = 1_000_000


def column_bits(run_format: int) -> int:
    """Return the width of the integers that store boards. A resumed run keeps its format, so all its parts agree."""
    return 16 if run_format >= 3 else 8


@dataclass(frozen=True)
class Job:
    """Everything that determines a run's output. It names no engine, since all engines give the same output."""

    command: str  # "enumerate", "count" or "stats"
    problem: Problem
    unique: bool  # whether the job uses symmetry, and so finds symmetry classes
    method: str  # the name of a method in `methods.METHODS`
    depth: int | None  # the length of the prefixes at which to cut tasks, if the user chose it
    tasks: int | None  # the number of tasks to aim for, if the user chose it; the plan may have fewer

    @property
    def stores_boards(self) -> bool:
        return self.command == "enumerate"

    @property
    def counts_squares(self) -> bool:
        return self.command == "stats"

    def regions(self, side: int = 0) -> list[Masks]:
        """Return the regions that the job searches, each a mask for each row, with the board turned to `Ordering.side`.

        With `unique`, the regions hold the smallest solution of each symmetry class, and only some of the others.
        """
        return [turned(region, side) for region in search_regions(self.problem, self.unique)]

    def fields(self) -> dict[str, Any]:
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
    """A field in which two jobs differ: the field's name, and its value in each job as text for a message."""

    name: str
    first: str
    second: str


def field_difference(first: Mapping[str, object], second: Mapping[str, object]) -> Difference | None:
    """Return the first field in which two jobs differ, or None if they agree. The arguments are like `Job.fields()`."""
    for name in first:
        if first[name] != second[name]:
            texts = ("not set" if value in (None, []) else str(value).lower() for value in (first[name], second[name]))
            return Difference(name, *texts)
    return None


@dataclass(frozen=True)
class Ordering:
    """What the boundaries between a plan's tasks refer to: the side that prefixes start from, or a numbering of units.

    A plan stores its ordering, so that its boundaries mean the same in every release.
    """

    side: int = 0  # the edge from which prefixes count their rows: 0 is the top, 1 the bottom, 2 the left, 3 the right
    # For a plan whose boundaries are unit numbers instead of prefixes: the parameters that the numbers depend on.
    numbering: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    """One task of a plan: the work from `start` up to, but not including, `stop`. A `stop` of None means the end.

    For backtracking, the two bounds are prefixes. For the colour split and rings, a bound holds the number of a unit.
    With every method, the first task's `start` is ().
    """

    job: Job
    ordering: Ordering
    index: int  # the task's number in the plan, from 0
    start: Prefix
    stop: Prefix | None
    format: int = FORMAT  # the format version of the run that the task belongs to

    def regions(self) -> list[Masks]:
        """Return the part of `Job.regions` from `start` up to `stop`. This applies only to a backtracking task."""
        return list(clip(self.job.regions(self.ordering.side), self.start, self.stop))

    def __str__(self) -> str:
        what = "units" if self.ordering.numbering else "prefixes"
        start, stop = list(self.start) or "the start", "the end" if self.stop is None else list(self.stop)
        return f"task {self.index} ({what} from {start} up to {stop})"


@dataclass(frozen=True)
class Plan:
    """A job cut into tasks. The plan of a shard lists all the job's tasks, and also says which are the shard's own."""

    job: Job
    ordering: Ordering
    # Where each task starts, in increasing order and beginning with (). Each task stops where the next one starts.
    starts: tuple[Prefix, ...] = ((),)
    costs: tuple[int, ...] = (1,)  # the estimated cost of each task, in arbitrary units
    format: int = FORMAT  # the format version of the run's files
    shard: Shard | None = None
    # The numbers of the shard's own tasks. They are stored, so that a later release may assign tasks differently.
    shard_tasks: tuple[int, ...] = ()

    def __len__(self) -> int:
        """Return the number of tasks in the whole job, even if this is the plan of a shard."""
        return len(self.starts)

    @property
    def own_tasks(self) -> Sequence[int]:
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
        """The fraction of the whole job's estimated cost that belongs to this run's own tasks."""
        return self.own_cost / sum(self.costs)

    def task(self, index: int) -> Task:
        stop = self.starts[index + 1] if index + 1 < len(self) else None
        return Task(self.job, self.ordering, index, self.starts[index], stop, self.format)
