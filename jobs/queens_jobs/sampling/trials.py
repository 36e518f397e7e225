"""Prepare a problem for random trials, and choose where the trials run. Samples and estimates both use this.

A trial is a backtracking search that tries each free square only with some probability. A `Thinning` holds those
probabilities. Trials run in numbered batches, and the seed and a batch's number decide what the batch finds.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from queens_core.backtracking.regions import turned
from queens_core.backtracking.tree_size import cheapest_side
from queens_core.problem import Problem, problem_of_masks
from queens_core.sampling.thinning import BATCH_SECONDS, Thinning, plan_thinning
from queens_core.tightening import tightened
from queens_jobs.methods import make_job, method_of
from queens_jobs.model.options import RunOptions
from queens_jobs.running.driver import run_unstored
from queens_jobs.running.executor import connect

if TYPE_CHECKING:
    from queens_jobs.clusters.interface import Cluster

Result = TypeVar("Result")

PATIENCE = 1000  # The trials are abandoned if this many batches find nothing.
LONG_SECONDS = 10  # Work that is predicted to take longer than this on one core deserves a warning.
_BATCHES_IN_TASK = 25


@dataclass(frozen=True)
class ClusterChoice:
    """Runs work either in this process or on a cluster, depending on how long the work is predicted to take."""

    # Takes the predicted seconds of work on one core. Returns the cluster to use, or None to work in this process.
    cluster_for: Callable[[float], Cluster | None]
    progress: bool  # Whether to show a progress bar.

    def run_batches(self, function: Callable[[range], Result], numbers: range) -> Sequence[Result]:
        """Call `function` on consecutive slices of `numbers`, and return one result for each slice, in order.

        `numbers` holds the numbers of the batches of trials to run. A slice has at most `_BATCHES_IN_TASK` of them.
        """
        tasks = [numbers[first : first + _BATCHES_IN_TASK] for first in range(0, len(numbers), _BATCHES_IN_TASK)]
        with connect(self.cluster_for(len(numbers) * BATCH_SECONDS), None, self.progress) as executor:
            return executor.map(function, tasks)

    def count_within(self, seconds: float, problem: Problem) -> int | None:
        """Count the solutions to `problem` exactly, by the cheapest method, and return the total.

        Return None, without counting, if the count is predicted to take more than `seconds` on one core.
        """
        job = make_job("count", problem)
        needed = method_of(job).seconds(job)
        if needed > seconds:
            return None
        return run_unstored(job, self.cluster_for(needed), RunOptions(progress=self.progress)).total


class TrialBoard:
    """A problem that has been prepared for random trials or for a full search.

    If the problem has placed queens or blocked squares, two things are done. Squares that are found to be unusable are
    blocked too, and the board is rotated or reflected so that the edge from which a search is cheapest is at the top.
    Any other problem is left unchanged.

    Attributes
    ----------
    side
        The edge of the original board that is now at the top: 0, 1, 2 or 3 for top, bottom, left or right.
    problem
        The transformed problem. Its solutions must be transformed back with `TURNED_BACK[side]`.
    unique
        Whether symmetry classes are wanted, rather than all solutions.
    search, search_seconds
        The job that would search the whole problem, and its predicted time on one core.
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
        """Return the settings for trials on this problem, including each row's probability of trying a square."""
        return plan_thinning(self.problem.masks())
