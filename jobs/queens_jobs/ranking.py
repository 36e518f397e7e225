"""Go between a solution and its position in lexicographic order, by counting the solutions before it."""

import logging
from dataclasses import replace
from typing import cast

from queens_core.problem import InputError, Prefix, Problem, Solution, make_problem
from queens_core.search import stretches_from
from queens_jobs.formats.quantities import counted
from queens_jobs.methods import make_job, method_of
from queens_jobs.methods.prefixes import survey
from queens_jobs.model.job import Job
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import Summary
from queens_jobs.running.driver import run_unstored
from queens_jobs.running.spec import Spec

FEW_TO_SKIP = 10_000  # so few solutions are simply listed, without a forecast of the time
_log = logging.getLogger("queens")


class PastTheEnd(InputError):
    """Solution number k, counted from 0, was asked for, but the board has only `total` solutions."""

    def __init__(self, total: int, k: int) -> None:
        super().__init__(total, k)  # pickle calls the class with these again
        self.total, self.k = total, k

    def __str__(self) -> str:
        return f"there is no solution number {self.k:,}: the board has {counted(self.total, 'solution')}, from 0"


def solution_at(problem: Problem, k: int, spec: Spec) -> Solution:
    prefix, rest = jump(problem, k, spec)
    seen = 0
    for stretch in stretches_from(problem, False, prefix, None):
        if rest < seen + len(stretch):
            return tuple(map(int, stretch[rest - seen]))
        seen += len(stretch)
    raise PastTheEnd(seen, k)


def position_of(problem: Problem, solution: Solution, spec: Spec) -> int:
    before = 0
    for row, column in enumerate(solution):
        # Count the solutions that agree with the board above this row, and have a queen further left in it.
        above = _with_prefix(problem, solution[:row])
        if above.masks()[row] & (1 << column) - 1:
            further_right = tuple((row, other) for other in range(column, problem.n))
            to_the_left = make_problem(problem.n, above.queens, above.blocks + further_right)
            before += _count(make_job("count", to_the_left), spec).total
    return before


def jump(problem: Problem, k: int, spec: Spec) -> tuple[Prefix, int]:
    """Return a prefix of solution number k, and that solution's position among the solutions with the same prefix.

    Each row of the prefix costs one `stats` job, so the prefix stops growing once listing is forecast to be cheaper.
    """
    prefix: Prefix = ()
    while k > FEW_TO_SKIP:
        below = _with_prefix(problem, prefix)
        job = make_job("stats", below)
        if listing_seconds(below, False, k) <= method_of(job).seconds(job):
            break
        _log.info(f"Counting the solutions by their queen in row {len(prefix)}.")
        counts = cast(Stats, _count(job, spec)).squares[len(prefix)]
        if k >= sum(counts):  # this can happen only in the first row
            raise PastTheEnd(sum(counts), k)
        column = 0
        while k >= counts[column]:
            k, column = k - counts[column], column + 1
        prefix += (column,)
    return prefix, k


def listing_seconds(problem: Problem, unique: bool, k: int) -> float:
    """Forecast the seconds to list the first k solutions (with `unique`, classes), or all if there are fewer."""
    job = make_job("enumerate", problem, all_solutions=not unique)
    total = max(1, survey(job).tree.solutions)
    return min(k, total) * method_of(job).seconds(job) / total


def _count(job: Job, spec: Spec) -> Summary:
    """Run the job of one row. Most rows are quick, and are not worth a wait in the queue of the user's cluster."""
    return run_unstored(job, Spec() if method_of(job).work(job, None).is_quick else spec)


def _with_prefix(problem: Problem, prefix: Prefix) -> Problem:
    return replace(problem, queens=tuple(sorted({*problem.queens, *enumerate(prefix)})))
