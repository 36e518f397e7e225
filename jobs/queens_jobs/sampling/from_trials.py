"""Samples for a board that has no stored run: by thinned trials, or else by a full search.

Every choice rests on seeded estimates and on whole batches in their order, never on a clock or on who ran what.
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
from queens_jobs.running.executor import connect
from queens_jobs.running.worker import until_cancelled
from queens_jobs.sampling.trials import LONG_SECONDS, PATIENCE, ClusterChoice, TrialBoard

_SHORT, _LONGEST = 0.05, 24 * 3600  # nominal seconds on one core: a search that trials cannot beat, and the limit
_log = logging.getLogger("queens")


def draw_solutions(problem: Problem, k: int, seed: int, unique: bool, choice: ClusterChoice) -> BoardArray:
    """k different solutions, or with `unique` the least solutions of k different classes."""
    if unique and problem.constrained:
        raise InputError("placed queens and blocked squares break the symmetry, so there are no classes to draw")
    board = TrialBoard(problem, unique)
    drawn = _draw_by_trials(board, k, seed, choice) if board.search_seconds > _SHORT else None
    if drawn is None:
        drawn = _draw_by_search(board, k, seed, choice)
    return image_of(drawn, TURNED_BACK[board.side])


def _draw_by_trials(board: TrialBoard, k: int, seed: int, choice: ClusterChoice) -> BoardArray | None:
    """None if a full search is the better way, or has become so."""
    thinning, budget = board.thinning(), board.search_seconds / BATCH_SECONDS
    in_batch = thinning.found_in_batch / BOUND / (8 if board.unique else 1)
    needed = ceil(1.02 * k / in_batch) if in_batch else min(PATIENCE, ceil(budget))  # batches in all, as it seems now
    drawn, done = np.empty((board.problem.n, 0), np.int8), 0
    while drawn.shape[1] < k:
        if needed > ceil(budget) or (done >= PATIENCE and drawn.size == 0):
            return None
        if needed * BATCH_SECONDS > _LONGEST:
            raise RunError(
                f"solutions are so rare on this board that drawing {k:,} would take about "
                f"{duration_text(needed * BATCH_SECONDS)} on one core, and the limit is 24 h. Ask for fewer"
            )
        # The pace may rest on few boards, so a round is short at first, and then at most quadruples the work.
        numbers = range(done, min(needed, max(PATIENCE, 4 * done)))
        if len(numbers) < needed - done and drawn.size:
            _log.info(f"Drawn so far: {drawn.shape[1]:,} of {k:,}.")
        more = choice.run_batches(partial(_draws, thinning, seed, board.unique), numbers)
        drawn, done = _different(np.hstack([drawn, *more])), numbers.stop
        needed = done + ceil(1.1 * (k - drawn.shape[1]) * done / drawn.shape[1]) if drawn.size else 2 * done
    return drawn[:, :k]


def _draws(thinning: Thinning, seed: int, unique: bool, numbers: range) -> BoardArray:
    boards = np.hstack([run_batch(thinning, seed, number).draws for number in until_cancelled(numbers)])
    return boards[:, orbits_if_least(boards) > 0] if unique else boards


def _different(boards: BoardArray) -> BoardArray:
    _, firsts = np.unique(np.ascontiguousarray(boards.T).view(f"V{len(boards)}"), return_index=True)
    return boards[:, np.sort(firsts)]


def _draw_by_search(board: TrialBoard, k: int, seed: int, choice: ClusterChoice) -> BoardArray:
    worth = min(board.search_seconds / 4, LONG_SECONDS)  # a count may show that the search is of no use
    if worth > _SHORT and (total := choice.count_within(worth, board.problem)) is not None:
        _require(k, total, "solutions")
    if board.search_seconds > _LONGEST:
        raise RunError(
            f"random trials cannot find {k:,} on this board, and a full search would take about "
            f"{duration_text(board.search_seconds)} on one core, where the limit is 24 h. It may have no solution"
        )
    if board.search_seconds > LONG_SECONDS:
        _log.info(f"Searching the board in full: random trials would take longer to find {k:,}.")
    plan, best = method_of(board.search).cut(board.search), no_boards(board.problem.n)
    with connect(choice.cluster_for(board.search_seconds), None, choice.progress) as executor:
        for found in executor.results(partial(_bottom_k_of_task, k, seed), map(plan.task, plan.own_tasks), len(plan)):
            best = lowest(k, best, found)
    _require(k, len(best.keys), "classes" if board.unique else "solutions")
    return best.boards


def _bottom_k_of_task(k: int, seed: int, task: Task) -> KeyedBoards:
    n = task.job.problem.n
    return bottom_k(n, until_cancelled(choose_engine(None, n).arrays(n, task.regions(), task.job.unique)), k, seed)


def _require(k: int, available: int, what: str) -> None:
    if available < k:
        raise InputError(f"cannot draw {k:,}: of different {what}, the board has {available:,}")
