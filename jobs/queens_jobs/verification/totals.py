"""What must be true of the totals of a complete run."""

import logging
from collections.abc import Iterator

from queens_core.puzzle import Puzzle
from queens_jobs.model.errors import RunError
from queens_jobs.model.oeis import publisher
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import Summary, oeis_differences
from queens_jobs.sampling.from_trials import ClusterChoice, estimate_count

_MOST_STANDARD_ERRORS = 5
_ROUGHEST = 0.1  # a relative standard error. Past this it rests on so few finds that it cannot be trusted itself.
_RECOUNT_SECONDS = 0.5
_log = logging.getLogger("queens")


def total_problems(summary: Summary, seed: int) -> Iterator[str]:
    differences = oeis_differences(summary)
    if differences is None:
        yield from _estimate_problems(Puzzle(summary.n, summary.queens, summary.blocks), summary.total, seed)
    for difference in differences or ():
        yield f"disagrees with the published count ({publisher(summary.n)}): {difference}"
    if isinstance(summary, Stats):
        lines = [*summary.squares, *zip(*summary.squares, strict=True)]
        if any(sum(line) != summary.total for line in lines):
            yield "the squares of some row or column do not add up to the total"


def _estimate_problems(puzzle: Puzzle, total: int, seed: int) -> Iterator[str]:
    """A board that is counted sooner than estimated is counted."""
    here = ClusterChoice(lambda seconds: None, progress=False)
    if (count := here.count_within(_RECOUNT_SECONDS, puzzle)) is not None:
        if count != total:
            yield f"its total is {total:,}, but a new count finds {count:,}"
        return
    try:
        found = estimate_count(puzzle, seed, here)
    except RunError as error:
        _log.warning(f"The total is not compared with an estimate, since {error}.")
        return
    estimate = f"the estimate, {found.estimate:.5g} with a standard error of {found.standard_error:.2g}"
    if found.standard_error > _ROUGHEST * found.estimate:
        _log.warning(f"The total is not compared with {estimate}: that is too rough.")
    elif abs(total - found.estimate) > _MOST_STANDARD_ERRORS * found.standard_error:
        yield f"its total of {total:,} is over {_MOST_STANDARD_ERRORS} standard errors from {estimate}"
    else:
        _log.info(f"No count is published for this board. The total agrees with {estimate}.")
