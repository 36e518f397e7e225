"""The methods: how a job is cut, what a task computes, and how the results add up. See `interface.Method`."""

from collections.abc import Callable
from typing import NamedTuple

from queens_core.engines import ENGINES
from queens_core.late import load
from queens_core.puzzle import MAX_N, InputError, Puzzle, whole_number
from queens_jobs.methods.interface import Method
from queens_jobs.model.job import MAX_TASKS, Job
from queens_jobs.model.records import Ledger
from queens_jobs.model.summary import Summary

BACKTRACK = "backtrack"  # the name of the methods that use an engine


class Case(NamedTuple):
    command: str
    name: str  # in a plan, and for `--engine`
    method: str
    is_default: Callable[[Puzzle, int | None], bool] = lambda puzzle, depth: True


def _large_and_empty(puzzle: Puzzle, depth: int | None) -> bool:
    return puzzle.n >= 15 and not puzzle.constrained and depth is None


METHODS = (  # a command's first default wins
    Case("enumerate", BACKTRACK, "queens_jobs.methods.boards:METHOD"),
    Case("count", "colour-split", "queens_jobs.methods.colour_split:METHOD", _large_and_empty),
    Case("count", BACKTRACK, "queens_jobs.methods.search_count:METHOD"),
)


def engine_choices(command: str) -> list[str]:
    return [*ENGINES, *(case.name for case in METHODS if case.command == command and case.name != BACKTRACK)]


def method_of(job: Job) -> Method:
    for case in METHODS:
        if (case.command, case.name) == (job.command, job.method):
            return load(case.method)
    raise InputError(f"the plan asks to {job.command} by {job.method}, which this release cannot do")


def make_job(
    command: str,
    puzzle: Puzzle,
    all_solutions: bool = False,
    engine: str | None = None,
    depth: int | None = None,
    tasks: int | None = None,
) -> Job:
    """Check a request, and choose its method."""
    if engine is None:
        name = next(case.name for case in METHODS if case.command == command and case.is_default(puzzle, depth))
    elif engine in engine_choices(command):
        name = BACKTRACK if engine in ENGINES else engine
    else:
        raise InputError(f"engine must be one of {', '.join(engine_choices(command))}, not {engine!r}")
    job = Job(
        command,
        puzzle,
        unique=not (all_solutions or puzzle.constrained),
        method=name,
        depth=None if depth is None else min(puzzle.n, whole_number("depth", depth, 1, MAX_N)),
        tasks=None if tasks is None else whole_number("tasks", tasks, 1, MAX_TASKS),
    )
    method_of(job).check(job)
    return job


def summarise(ledger: Ledger, stored: bool = True) -> Summary:
    job, parts = ledger.plan.job, ledger.parts.values()
    orbits = method_of(job).classes(job, ledger.counts, ledger.sealed)
    return Summary(
        n=job.puzzle.n,
        total=ledger.counts["total"],
        unique=None if orbits is None else sum(orbits.values()),
        orbits=orbits,
        complete=ledger.sealed,
        seconds=ledger.seconds,
        rows=sum(part.rows for part in parts) if job.stores_boards else None,
        bytes=sum(part.bytes for part in parts) if stored else None,
        queens=job.puzzle.queens,
        blocks=job.puzzle.blocks,
    )
