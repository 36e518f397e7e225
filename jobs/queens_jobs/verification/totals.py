"""Check the totals of a run whose tasks are all done, against published counts, a new count or an estimate."""

from typing import NamedTuple

from queens_core.problem import Problem
from queens_jobs.methods import summarise
from queens_jobs.model.errors import RunError
from queens_jobs.model.oeis import publisher
from queens_jobs.model.records import Ledger
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import oeis_differences
from queens_jobs.running.spec import Spec
from queens_jobs.sampling.estimate import estimate_count
from queens_jobs.sampling.trials import count_within

_MOST_STANDARD_ERRORS = 5
# The largest relative standard error of a usable estimate. A rougher estimate rests on so few solutions that even its
# standard error cannot be trusted.
_ROUGHEST = 0.1
_RECOUNT_SECONDS = 0.5


class TotalCheck(NamedTuple):
    faults: list[str]
    # In words, such as "a new count", or "nothing, since ..." if there is no usable estimate. None if the counts give
    # no whole number of symmetry classes.
    compared_with: str | None = None


def check_totals(ledger: Ledger, seed: int) -> TotalCheck:
    """Compare a finished job's counts with the published ones, or else its total with a new count or an estimate."""
    try:
        summary = summarise(ledger)
    except RunError as error:  # the counts give no whole number of symmetry classes by Burnside's lemma
        return TotalCheck([str(error)])
    if (differences := oeis_differences(summary)) is None:
        check = _against_estimate(Problem(summary.n, summary.queens, summary.blocks), summary.total, seed)
    else:
        published = f"the published count ({publisher(summary.n)})"
        check = TotalCheck([f"disagrees with {published}: {difference}" for difference in differences], published)
    if isinstance(summary, Stats):
        rows_and_columns = [*summary.squares, *zip(*summary.squares, strict=True)]
        if any(sum(counts) != summary.total for counts in rows_and_columns):
            check.faults.append("the squares of some row or column do not add up to the total")
    return check


def _against_count(total: int, count: int) -> TotalCheck:
    faults = [] if count == total else [f"its total is {total:,}, but a new count finds {count:,}"]
    return TotalCheck(faults, "a new count")


def _against_estimate(problem: Problem, total: int, seed: int) -> TotalCheck:
    """Compare `total` with a new count if that is quick, or else with an estimate. A rough estimate gives no fault."""
    here = Spec(workers=1)
    if (count := count_within(_RECOUNT_SECONDS, problem, here)) is not None:
        return _against_count(total, count)
    try:
        found = estimate_count(problem, seed, here)
    except RunError as error:
        return TotalCheck([], f"nothing, since {error}")
    if found.trials == 0:  # the board has so few solutions that it was counted after all
        return _against_count(total, round(found.estimate))
    estimate = f"an estimate of {found.estimate:.5g}, with a standard error of {found.standard_error:.2g}"
    if found.standard_error > _ROUGHEST * found.estimate:
        return TotalCheck([], f"nothing, since {estimate}, is too rough")
    if abs(total - found.estimate) > _MOST_STANDARD_ERRORS * found.standard_error:
        return TotalCheck([f"its total is over {_MOST_STANDARD_ERRORS} standard errors from {estimate}"], estimate)
    return TotalCheck([], estimate)
