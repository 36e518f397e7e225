"""What samples and estimates by random trials share: the board as it is tried, and where the trials run."""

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

PATIENCE = 1000  # batches that find nothing, before the trials are given up
LONG_SECONDS = 10  # nominal, on one core: work that is worth a warning
_BATCHES_IN_TASK = 25


@dataclass(frozen=True)
class ClusterChoice:
    cluster_for: Callable[[float], Cluster | None]  # takes the nominal seconds of the work; None is this process
    progress: bool

    def run_batches(self, function: Callable[[range], Result], numbers: range) -> Sequence[Result]:
        tasks = [numbers[first : first + _BATCHES_IN_TASK] for first in range(0, len(numbers), _BATCHES_IN_TASK)]
        with connect(self.cluster_for(len(numbers) * BATCH_SECONDS), None, self.progress) as executor:
            return executor.map(function, tasks)

    def count_within(self, seconds: float, problem: Problem) -> int | None:
        """The exact count, by the cheapest method; None if that would take longer."""
        job = make_job("count", problem)
        needed = method_of(job).seconds(job)
        if needed > seconds:
            return None
        return run_unstored(job, self.cluster_for(needed), RunOptions(progress=self.progress)).total


class TrialBoard:
    """A puzzle with its useless squares closed, and turned so that both trials and search begin at its best side."""

    def __init__(self, problem: Problem, unique: bool) -> None:
        self.side, self.problem, self.unique = 0, problem, unique
        if problem.constrained:
            masks = tightened(problem.masks())
            self.side = cheapest_side(masks)
            self.problem = problem_of_masks(turned(masks, self.side))
        # Unlike a count, an enumeration never turns the board again.
        self.search = make_job("enumerate", self.problem, all_solutions=not unique)
        self.search_seconds = method_of(self.search).seconds(self.search)

    def thinning(self) -> Thinning:
        return plan_thinning(self.problem.masks())
