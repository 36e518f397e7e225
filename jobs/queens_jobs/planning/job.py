"""A job is what the user asked for, a plan is that job cut into tasks, and a task is plain data."""

from dataclasses import dataclass
from typing import Any

from queens_core.engines import ENGINES
from queens_core.puzzle import MAX_N, InputError, Masks, Puzzle, whole_number
from queens_core.regions import Prefix, clip, search_regions, turned

BACKTRACK, COLOUR_SPLIT = "backtrack", "colour-split"
COUNT_ENGINES = (*ENGINES, COLOUR_SPLIT)
COLOUR_SPLIT_FROM = 15
MAX_TASKS = 1_000_000


@dataclass(frozen=True)
class Job:
    """All that decides the output. The backtracking engines give the same, so the engine is no part of it."""

    command: str  # "enumerate" or "count"
    puzzle: Puzzle
    unique: bool  # whether symmetry is used
    method: str
    depth: int | None
    tasks: int | None

    @property
    def stores_boards(self) -> bool:
        return self.command == "enumerate"

    def regions(self, side: int = 0) -> list[Masks]:
        return [turned(region, side) for region in search_regions(self.puzzle, self.unique)]

    def fields(self) -> dict[str, Any]:
        """The job as it stands in the plan file."""
        return {
            "command": self.command,
            "n": self.puzzle.n,
            "queens": [list(square) for square in self.puzzle.queens],
            "blocks": [list(square) for square in self.puzzle.blocks],
            "all": not self.unique,
            "method": self.method,
            "depth": self.depth,
            "tasks": self.tasks,
        }


def enumeration_job(puzzle: Puzzle, all_solutions: bool, depth: int | None, tasks: int | None) -> Job:
    return Job("enumerate", puzzle, not (all_solutions or puzzle.constrained), BACKTRACK, *_split(puzzle, depth, tasks))


def count_job(puzzle: Puzzle, engine: str | None, depth: int | None, tasks: int | None) -> Job:
    if engine not in (None, *COUNT_ENGINES):
        raise InputError(f"engine must be one of {', '.join(COUNT_ENGINES)}, not {engine!r}")
    needs_backtracking = puzzle.constrained or depth is not None
    if engine == COLOUR_SPLIT and needs_backtracking:
        raise InputError(f"{COLOUR_SPLIT} counts empty boards, and has no prefixes for a depth; use the lanes engine")
    by_colour = engine == COLOUR_SPLIT or (engine is None and puzzle.n >= COLOUR_SPLIT_FROM and not needs_backtracking)
    method = COLOUR_SPLIT if by_colour else BACKTRACK
    return Job("count", puzzle, not puzzle.constrained, method, *_split(puzzle, depth, tasks))


def _split(puzzle: Puzzle, depth: int | None, tasks: int | None) -> tuple[int | None, int | None]:
    return (
        None if depth is None else min(puzzle.n, whole_number("depth", depth, 1, MAX_N)),
        None if tasks is None else whole_number("tasks", tasks, 1, MAX_TASKS),
    )


@dataclass(frozen=True)
class Task:
    """The boards from `start` up to `stop`. In a colour split the bounds hold one number: a unit of work."""

    job: Job
    side: int = 0
    index: int = 0
    start: Prefix = ()
    stop: Prefix | None = None

    def regions(self) -> list[Masks]:
        return list(clip(self.job.regions(self.side), self.start, self.stop))

    def __str__(self) -> str:
        what = "units" if self.job.method == COLOUR_SPLIT else "prefixes"
        start, stop = list(self.start) or "the start", "the end" if self.stop is None else list(self.stop)
        return f"task {self.index} ({what} from {start} up to {stop})"


@dataclass(frozen=True)
class Plan:
    job: Job
    side: int  # the side of the board that a count searches from; see `regions.turned`
    starts: tuple[Prefix, ...]  # rising, from the root; each task stops where the next starts
    costs: tuple[int, ...]  # estimated, in arbitrary units

    def __len__(self) -> int:
        return len(self.starts)

    def task(self, index: int) -> Task:
        stop = self.starts[index + 1] if index + 1 < len(self) else None
        return Task(self.job, self.side, index, self.starts[index], stop)
