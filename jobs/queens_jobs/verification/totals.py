"""What must be true of the totals of a run whose tasks are all done."""

from typing import NamedTuple

from queens_core.problem import Problem
from queens_jobs.methods import summarise
from queens_jobs.model.errors import RunError
from queens_jobs.model.oeis import publisher
from queens_jobs.model.records import Ledger
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import oeis_differences
from queens_jobs.sampling.estimate import estimate_count
from queens_jobs.sampling.trials import ClusterChoice

_MOST_STANDARD_ERRORS = 5
_ROUGHEST = 0.1  # a relative standard error. Past this it rests on so few finds that it cannot be trusted itself.
_RECOUNT_SECONDS = 0.5


class TotalCheck(NamedTuple):
    problems: list[str]
    compared_with: str | None = None  # in words


def check_totals(ledger: Ledger, seed: int) -> TotalCheck:
    """The ledger is complete."""
    try:
        summary = summarise(ledger)
    except RunError as error:  # Burnside's sum does not divide
        return TotalCheck([str(error)])
    if (differences := oeis_differences(summary)) is None:
        check = _against_estimate(Problem(summary.n, summary.queens, summary.blocks), summary.total, seed)
    else:
        published = f"the published count ({publisher(summary.n)})"
        check = TotalCheck([f"disagrees with {published}: {difference}" for difference in differences], published)
    if isinstance(summary, Stats):
        lines = [*summary.squares, *zip(*summary.squares, strict=True)]
        if any(sum(line) != summary.total for line in lines):
            check.problems.append("the squares of some row or column do not add up to the total")
    return check


def _against_estimate(problem: Problem, total: int, seed: int) -> TotalCheck:
    """A board that is counted sooner than estimated is counted."""
    here = ClusterChoice(lambda seconds: None, progress=False)
    if (count := here.count_within(_RECOUNT_SECONDS, problem)) is not None:
        problems = [] if count == total else [f"its total is {total:,}, but a new count finds {count:,}"]
        return TotalCheck(problems, "a new count")
    try:
        found = estimate_count(problem, seed, here)
    except RunError as error:
        return TotalCheck([], f"nothing, since {error}")
    estimate = f"an estimate of {found.estimate:.5g}, with a standard error of {found.standard_error:.2g}"
    if found.standard_error > _ROUGHEST * found.estimate:
        return TotalCheck([], f"nothing, since {estimate}, is too rough")
    if abs(total - found.estimate) > _MOST_STANDARD_ERRORS * found.standard_error:
        return TotalCheck([f"its total is over {_MOST_STANDARD_ERRORS} standard errors from {estimate}"], estimate)
    return TotalCheck([], estimate)
