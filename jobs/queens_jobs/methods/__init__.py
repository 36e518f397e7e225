"""The table of methods, and the functions that choose a method for a job and then use it. See `interface.Method`.

The *counts by square*, which `stats` asks for, are the numbers of solutions that have a queen on each square.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from queens_core.backtracking.engines import ENGINES, FASTEST
from queens_core.problem import MAX_N, InputError, Problem, whole_number
from queens_core.squares import squares_in
from queens_core.util.lazy import load
from queens_jobs.methods.interface import Method, Report, no_report
from queens_jobs.model.job import MAX_TASKS, Job, Plan
from queens_jobs.model.records import Ledger
from queens_jobs.model.results import Forecast, Stats
from queens_jobs.model.shards import Shard, deal
from queens_jobs.model.summary import Summary, summary_fields
from queens_jobs.model.work import Work

BACKTRACK = "backtrack"  # the name shared by the methods that search with a backtracking engine
COLOUR_SPLIT, RINGS, CHAINS = "colour-split", "rings", "chains"
_CHEAP_SECONDS = 0.5  # If the first candidate is quicker than this, looking for a cheaper method does not pay.
_COLOUR_SPLIT_FROM = 17  # Backtracking counts a smaller board within a second, and its kernel compiles much sooner.
_RINGS_FROM = 18  # The colour split counts a smaller board in a moment, with a kernel that odd boards need anyway.
_CHAINS_FROM = 21  # On a smaller board, the extra lists cost what the shared tables save.
# The size of the plan file for each task. Every shard stores the whole job's plan, which can be a noticeable part of a
# small shard.
_PLAN_BYTES = 15
_log = logging.getLogger("queens")


class Case(NamedTuple):
    """An entry of `METHODS`, by which a method can be looked up without importing the other methods."""

    commands: tuple[str, ...]  # one or more of "enumerate", "count" and "stats"
    name: str  # as stored in a plan; `--engine` accepts it too, except that "backtrack" is chosen by an engine's name
    source: str  # where the method is defined, as "module:name" for `lazy.load`
    # Returns whether the method is a candidate for a job when the user gave no `--engine`. It must return False for any
    # job that the method's `check` would refuse.
    may_be_default: Callable[[Job], bool]


def _is_large(job: Job) -> bool:
    """Return whether n is large enough for the colour split and the job has no `depth`, which needs backtracking."""
    return job.problem.n >= _COLOUR_SPLIT_FROM and job.depth is None


def _suits_rings(job: Job) -> bool:
    return _is_large(job) and job.problem.is_empty_and_even and job.problem.n >= _RINGS_FROM and not job.counts_squares


def _suits_chains(job: Job) -> bool:
    return _is_large(job) and job.problem.is_empty_and_odd and job.problem.n >= _CHAINS_FROM and not job.counts_squares


def _shares_no_tables(job: Job) -> bool:
    return _is_large(job) and not _suits_rings(job) and not _suits_chains(job)


def _is_small_or_constrained(job: Job) -> bool:
    return job.problem.constrained or not _is_large(job)


METHODS = (  # A job's default is the cheapest of the methods whose `may_be_default` accepts the job.
    Case(("enumerate",), BACKTRACK, "queens_jobs.methods.boards:METHOD", lambda job: True),
    Case(("count", "stats"), BACKTRACK, "queens_jobs.methods.search_count:METHOD", _is_small_or_constrained),
    Case(("count", "stats"), COLOUR_SPLIT, "queens_jobs.methods.colour_split:METHOD", _shares_no_tables),
    Case(("count",), RINGS, "queens_jobs.methods.rings:METHOD", _suits_rings),
    Case(("count",), CHAINS, "queens_jobs.methods.chains:METHOD", _suits_chains),
)


def engine_choices(command: str) -> list[str]:
    return [*ENGINES, *(case.name for case in METHODS if command in case.commands and case.name != BACKTRACK)]


def engine_for(job: Job) -> str:
    """Return an `--engine` value that selects the job's method: its name, or the fastest engine for backtracking."""
    return FASTEST if job.method == BACKTRACK else job.method


def command_for(job: Job) -> list[str]:
    """Return the words of a `queens` command that makes this job, whichever method a later release would choose."""
    problem, words = job.problem, [job.command, str(job.problem.n)]
    for flag, squares in (("--queen", problem.queens), ("--block", problem.blocks)):
        words += (f"{flag}={row},{column}" for row, column in squares)
    if not job.stores_boards:
        words.append(f"--engine={engine_for(job)}")
    elif not (job.unique or problem.constrained):
        words.append("--all")
    return [*words, *(f"--{name}={value}" for name, value in (("depth", job.depth), ("tasks", job.tasks)) if value)]


def method_of(job: Job) -> Method:
    for case in METHODS:
        if job.command in case.commands and job.method == case.name:
            return load(case.source)
    raise InputError(f"the plan uses the method {job.method} for `{job.command}`, which this release cannot do")


def make_job(
    command: str,
    problem: Problem,
    all_solutions: bool = False,
    engine: str | None = None,
    depth: int | None = None,
    tasks: int | None = None,
) -> Job:
    """Check the user's options and return a `Job`. If `engine` is None, the job gets the cheapest suitable method."""
    if engine is not None and engine not in engine_choices(command):
        raise InputError(f"engine must be one of {', '.join(engine_choices(command))}, not {engine!r}")
    job = Job(
        command,
        problem,
        unique=not (all_solutions or problem.constrained),
        method=BACKTRACK if engine is None or engine in ENGINES else engine,
        depth=None if depth is None else min(problem.n, whole_number("depth", depth, 1, MAX_N)),
        tasks=None if tasks is None else whole_number("tasks", tasks, 1, MAX_TASKS),
    )
    if engine is None:
        job = _by_cheapest_method(job)
    method_of(job).check(job)
    return job


def _by_cheapest_method(job: Job) -> Job:
    cases = [case for case in METHODS if job.command in case.commands and case.may_be_default(job)]
    first, *others = (replace(job, method=case.name) for case in cases)
    if not others or method_of(first).seconds(first) < _CHEAP_SECONDS:
        return first
    return min([first, *others], key=lambda choice: method_of(choice).seconds(choice))


def plan_for(job: Job, shard: Shard | None) -> Plan:
    """Cut a job into tasks. A shard cuts the whole job, so that its parts are those of a run without shards."""
    plan = method_of(job).cut(job)
    if shard is None:
        return plan
    if shard.of > len(plan):
        _log.warning(f"There are more shards than tasks ({len(plan):,}), so some have none; --tasks makes more.")
    own = tuple(task for task, owner in enumerate(deal(plan.costs, shard.of)) if owner == shard.number)
    return replace(plan, shard=shard, shard_tasks=own)


def work_of(plan: Plan, engine: str | None) -> Work:
    """Return the work of the plan's own tasks, which go through Dask however quick they are."""
    method = method_of(plan.job)
    whole, tasks = method.work(plan.job, engine), max(1, len(plan.own_tasks))
    return Work(whole.seconds * plan.share_of_job, method.memory(plan), tasks, whole.holds_gil, needs_cluster=True)


def forecast_for(job: Job, shard: Shard | None, report: Report = no_report) -> Forecast:
    """Forecast the size and cost of a job, or of one shard of it. A slow forecast passes its progress to `report`."""
    whole = method_of(job).forecast(job, report)
    if shard is None:
        return whole
    plan = plan_for(job, shard)
    share = method_of(job).share(plan)
    rows, size = round(whole.rows * share), round(whole.bytes * share) + len(plan) * _PLAN_BYTES
    return replace(whole, tasks=len(plan.own_tasks), rows=rows, bytes=size, core_hours=whole.core_hours * share)


def summarise(ledger: Ledger, stored: bool = True) -> Summary:
    """Return the `Summary` of the tasks in a ledger, or a `Stats` if the job counts queens on each square."""
    job, parts = ledger.plan.job, ledger.parts.values()
    orbits = method_of(job).classes(job, ledger.counts, ledger.complete)
    summary = Summary(
        n=job.problem.n,
        total=ledger.counts["total"],
        unique=None if orbits is None else sum(orbits.values()),
        orbits=orbits,
        complete=ledger.complete,
        seconds=ledger.seconds,
        rows=sum(part.rows for part in parts) if job.stores_boards else None,
        bytes=sum(part.bytes for part in parts) if stored else None,
        queens=job.problem.queens,
        blocks=job.problem.blocks,
        shard=ledger.plan.shard,
    )
    if job.counts_squares:
        return Stats(**summary_fields(summary), squares=squares_in(ledger.counts, job.problem.masks()))
    return summary
