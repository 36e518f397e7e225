"""Prepare a problem for random trials, and run them. Samples and estimates both use this."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from queens_core.backtracking.regions import turned
from queens_core.backtracking.tree_size import cheapest_side
from queens_core.problem import Problem, problem_of_masks
from queens_core.sampling.thinning import BATCH_SECONDS, Thinning, plan_thinning
from queens_core.tightening import tightened
from queens_jobs.methods import make_job, method_of
from queens_jobs.model.work import Work
from queens_jobs.running.driver import run_unstored
from queens_jobs.running.spec import Spec

Result = TypeVar("Result")

PATIENCE = 1000  # The trials are abandoned if this many batches find nothing.
LONG_SECONDS = 10  # Work that is predicted to take longer than this on one core deserves a warning.
_BATCHES_IN_TASK = 25


def run_batches(function: Callable[[range], Result], numbers: range, spec: Spec) -> Sequence[Result]:
    """Call `function` on consecutive slices of the batch numbers, and return one result for each slice, in order."""
    tasks = [numbers[first : first + _BATCHES_IN_TASK] for first in range(0, len(numbers), _BATCHES_IN_TASK)]
    with spec.connect(Work(len(numbers) * BATCH_SECONDS, tasks=max(1, len(tasks)))) as executor:
        return executor.map(function, tasks)


def count_within(seconds: float, problem: Problem, spec: Spec) -> int | None:
    """Count the solutions to `problem` exactly, or return None if that would take over `seconds` on one core."""
    job = make_job("count", problem)
    return run_unstored(job, spec).total if method_of(job).seconds(job) <= seconds else None


class TrialBoard:
    """A problem that has been prepared for random trials or for a full search.

    A constrained problem is tightened, and turned so that its cheapest `side` is at the top. The solutions of `problem`
    must then be turned back with `TURNED_BACK[side]`. `search` is the job that would search the whole problem, and
    `search_seconds` is its predicted time on one core.
    """

    def __init__(self, problem: Problem, unique: bool) -> None:
        self.side, self.problem, self.unique = 0, problem, unique
        if problem.constrained:
            masks = tightened(problem.masks())
            self.side = cheapest_side(masks)
            self.problem = problem_of_masks(turned(masks, self.side))
        # The search is an enumeration because, unlike a count, an enumeration never rotates or reflects the board.
        self.search = make_job("enumerate", self.problem, all_solutions=not unique)
        self.search_seconds = method_of(self.search).seconds(self.search)

    def thinning(self) -> Thinning:
        return plan_thinning(self.problem.masks())
