"""Draw uniform samples with no stored run: by random trials, or by a full search where a search is cheaper.

Every decision depends only on seeded estimates and on whole batches of trials, taken in order. No decision depends on a
clock or on which worker ran a batch, so a seed always gives the same sample.
"""

import logging
from functools import partial
from math import ceil

import numpy as np

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.regions import TURNED_BACK
from queens_core.board_arrays import BoardArray
from queens_core.problem import InputError, Problem
from queens_core.sampling.bottom_k import KeyedBoards, bottom_k, lowest, no_boards
from queens_core.sampling.thinning import BATCH_SECONDS, BOUND, Thinning, run_batch
from queens_core.symmetry.in_bulk import image_of, orbits_if_least
from queens_jobs.formats.quantities import duration_text
from queens_jobs.methods import method_of
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import Task
from queens_jobs.model.work import Work
from queens_jobs.running.spec import Spec
from queens_jobs.running.worker import until_cancelled
from queens_jobs.sampling.trials import LONG_SECONDS, PATIENCE, TrialBoard, count_within, run_batches

# Predicted seconds on one core. Trials cannot beat a search that takes `_SHORT`, and work over `_LONGEST` is refused.
_SHORT, _LONGEST = 0.05, 24 * 3600
_log = logging.getLogger("queens")


def draw_solutions(problem: Problem, k: int, seed: int, unique: bool, spec: Spec) -> BoardArray:
    """Draw `k` different solutions, or with `unique` the smallest boards of `k` different symmetry classes."""
    if unique and problem.constrained:
        raise InputError("placed queens and blocked squares break the symmetry, so there are no classes to draw")
    board = TrialBoard(problem, unique)
    drawn = _draw_by_trials(board, k, seed, spec) if board.search_seconds > _SHORT else None
    if drawn is None:
        drawn = _draw_by_search(board, k, seed, spec)
    return image_of(drawn, TURNED_BACK[board.side])


def _draw_by_trials(board: TrialBoard, k: int, seed: int, spec: Spec) -> BoardArray | None:
    """Draw `k` different solutions of `board.problem` by random trials, or return None if a search should be used."""
    thinning, search_in_batches = board.thinning(), board.search_seconds / BATCH_SECONDS
    draws_per_batch = thinning.found_in_batch / BOUND / (8 if board.unique else 1)
    # `needed` predicts the total number of batches. It is revised after each round.
    needed = ceil(1.02 * k / draws_per_batch) if draws_per_batch else min(PATIENCE, ceil(search_in_batches))
    drawn, done = np.empty((board.problem.n, 0), np.int8), 0
    while drawn.shape[1] < k:
        search_is_cheaper = needed > ceil(search_in_batches)
        trials_find_nothing = done >= PATIENCE and drawn.size == 0
        if search_is_cheaper or trials_find_nothing:
            return None
        if needed * BATCH_SECONDS > _LONGEST:
            raise RunError(
                f"solutions are so rare on this board that drawing {k:,} would take about "
                f"{duration_text(needed * BATCH_SECONDS)} on one core, and the limit is 24 h. Ask for fewer"
            )
        # The prediction may be based on only a few boards. So the first round is short, and each later round at most
        # quadruples the total work.
        numbers = range(done, min(needed, max(PATIENCE, 4 * done)))
        if len(numbers) < needed - done and drawn.size:
            _log.info(f"Drawn so far: {drawn.shape[1]:,} of {k:,}.")
        more = run_batches(partial(_draws, thinning, seed, board.unique), numbers, spec)
        drawn, done = _different(np.hstack([drawn, *more])), numbers.stop
        needed = done + ceil(1.1 * (k - drawn.shape[1]) * done / drawn.shape[1]) if drawn.size else 2 * done
    return drawn[:, :k]


def _draws(thinning: Thinning, seed: int, unique: bool, numbers: range) -> BoardArray:
    """Run the batches that have these numbers, and return the solutions drawn, which may repeat."""
    boards = np.hstack([run_batch(thinning, seed, number).draws for number in until_cancelled(numbers)])
    return boards[:, orbits_if_least(boards) > 0] if unique else boards


def _different(boards: BoardArray) -> BoardArray:
    """Return the boards without duplicates, in the order of their first appearance."""
    _, firsts = np.unique(np.ascontiguousarray(boards.T).view(f"V{len(boards)}"), return_index=True)
    return boards[:, np.sort(firsts)]


def _draw_by_search(board: TrialBoard, k: int, seed: int, spec: Spec) -> BoardArray:
    """Search for all solutions of `board.problem`, and return the `k` with the lowest seeded random keys."""
    # A quick count may show that there are too few solutions, which saves the search.
    seconds_for_count = min(board.search_seconds / 4, LONG_SECONDS)
    if seconds_for_count > _SHORT and (total := count_within(seconds_for_count, board.problem, spec)) is not None:
        _require(k, total, "solutions")
    if board.search_seconds > _LONGEST:
        raise RunError(
            f"random trials cannot find a sample of {k:,} on this board, and a full search would take about "
            f"{duration_text(board.search_seconds)} on one core, which is over the limit of 24 h. "
            "The board may have no solution"
        )
    if board.search_seconds > LONG_SECONDS:
        _log.info(f"Searching the board in full: random trials would take longer to find a sample of {k:,}.")
    plan, best = method_of(board.search).cut(board.search), no_boards(board.problem.n)
    with spec.connect(Work(board.search_seconds, tasks=len(plan))) as executor:
        for found in executor.results(partial(_bottom_k_of_task, k, seed), map(plan.task, plan.own_tasks), len(plan)):
            best = lowest(k, best, found)
    _require(k, len(best.keys), "classes" if board.unique else "solutions")
    return best.boards


def _bottom_k_of_task(k: int, seed: int, task: Task) -> KeyedBoards:
    n = task.job.problem.n
    return bottom_k(n, until_cancelled(choose_engine(None, n).arrays(n, task.regions(), task.job.unique)), k, seed)


def _require(k: int, available: int, what: str) -> None:
    if available < k:
        raise InputError(f"cannot draw {k:,} different {what}: the board has {available:,}")
