"""Estimate the number of solutions for `count --estimate`, from how many solutions the random trials find."""

from functools import partial
from math import ceil

from queens_core.problem import Problem
from queens_core.sampling.thinning import Finds, Thinning, add_finds, run_batch
from queens_jobs.model.errors import RunError
from queens_jobs.model.results import Estimate
from queens_jobs.running.spec import Spec
from queens_jobs.running.worker import until_cancelled
from queens_jobs.sampling.trials import LONG_SECONDS, PATIENCE, TrialBoard, count_within, run_batches

_FOUND_FOR_ESTIMATE = 1_500_000  # Finding this many solutions gives a standard error of 0.1 to 0.2%.


def estimate_count(problem: Problem, seed: int, spec: Spec) -> Estimate:
    """Return an unbiased estimate of the number of solutions to `problem`, with its standard error.

    If a rough estimate finds no solutions and an exact count is affordable, return that count, with 0 trials.
    """
    board = TrialBoard(problem, unique=False)
    thinning, batches = board.thinning(), PATIENCE
    if thinning.solutions:  # Fix the number of batches now, because stopping by the results would bias the estimate.
        batches = min(PATIENCE, ceil(_FOUND_FOR_ESTIMATE / thinning.found_in_batch))
    elif (total := count_within(LONG_SECONDS, board.problem, spec)) is not None:
        return Estimate(problem.n, float(total), 0.0, 0, seed)
    finds = add_finds(run_batches(partial(_finds, thinning, seed), range(batches), spec))
    if finds.solutions == 0:
        raise RunError(f"{finds.trials:,} trials found no solution: this board has none, or too few to estimate")
    return Estimate(problem.n, finds.mean / thinning.reach, finds.standard_error / thinning.reach, finds.trials, seed)


def _finds(thinning: Thinning, seed: int, numbers: range) -> Finds:
    return add_finds(run_batch(thinning, seed, number).finds for number in until_cancelled(numbers))
