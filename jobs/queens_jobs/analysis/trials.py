"""Samples and estimates for a board that has no stored run: by thinned trials, or else by a full search.

Every choice rests on seeded estimates and on whole batches in their order, never on a clock or on who ran what.
"""

import logging
import random
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.blocks import Block
from queens_core.engines import choose_engine
from queens_core.puzzle import InputError, Puzzle
from queens_core.regions import TURNED_BACK, turned
from queens_core.thinning import BATCH_SECONDS, BOUND, Thinning, plan_thinning, run_batch
from queens_core.tightening import tightened
from queens_jobs.analysis.images import all_images, orbits_if_least
from queens_jobs.formats.units import duration_text
from queens_jobs.methods import make_job, method_of
from queens_jobs.methods.prefixes import survey
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import Job, Task
from queens_jobs.model.results import Estimate
from queens_jobs.running.executor import Executor
from queens_jobs.running.progress import Progress
from queens_jobs.running.tasks import perform
from queens_jobs.running.worker import until_cancelled

Connect = Callable[[float], AbstractContextManager[Executor]]  # takes the nominal seconds of the work

_BATCHES_IN_TASK = 25
_SMALL_SECONDS = 0.05  # a full search this short is never worth replacing
_PATIENCE = 1000  # batches that find nothing, before the trials are given up
_LONG_SECONDS, _LONGEST_SEARCH = 10, 24 * 3600
_FOUND_FOR_ESTIMATE = 1_500_000  # solutions, for a standard error near 0.1%
_log = logging.getLogger("queens")


@dataclass(frozen=True)
class _Ways:
    search: Job
    search_seconds: float
    side: int  # from which both the search and the trials go

    def thinning(self) -> Thinning:
        return plan_thinning(turned(self.search.puzzle.masks(), self.side))


def _ways(puzzle: Puzzle, unique: bool) -> _Ways:
    search = make_job("count", tightened(puzzle), all_solutions=not unique, engine="lanes")
    return _Ways(search, method_of(search).seconds(search), survey(search).side)


def draw_solutions(puzzle: Puzzle, k: int, seed: int, unique: bool, connect: Connect) -> Block:
    """k different solutions, or with `unique` the least solutions of k different classes."""
    if unique and puzzle.constrained:
        raise InputError("placed queens and blocked squares break the symmetry, so there are no classes to draw")
    ways = _ways(puzzle, unique)
    boards = _draw_by_trials(ways, k, seed, connect) if ways.search_seconds > _SMALL_SECONDS else None
    if boards is None:
        worth = min(ways.search_seconds / 4, _LONG_SECONDS)  # a count may show that the search is of no use
        if worth > _SMALL_SECONDS and (total := _quick_count(ways.search.puzzle, worth, connect)) is not None:
            _require(k, total, "solutions")
        boards = _draw_by_search(ways, k, seed, connect)
    _require(k, boards.shape[1], "classes" if unique else "solutions")
    return all_images(boards)[TURNED_BACK[ways.side]]


def _require(k: int, available: int, what: str) -> None:
    if available < k:
        raise InputError(f"cannot draw {k:,} different {what}: the board has {available:,}")


def _quick_count(puzzle: Puzzle, seconds: float, connect: Connect) -> int | None:
    """The exact count, by the cheapest method; None if that would take longer."""
    job = make_job("count", puzzle)
    method = method_of(job)
    if method.seconds(job) > seconds:
        return None
    plan = method.cut(job)
    with connect(method.seconds(job)) as executor:
        records = executor.map(partial(perform, None), list(map(plan.task, range(len(plan)))))
    return sum(record.counts.get("total", 0) for record in records)


def _draw_by_trials(ways: _Ways, k: int, seed: int, connect: Connect) -> Block | None:
    """None if a full search is the better way, or has become so."""
    thinning, unique, budget = ways.thinning(), ways.search.unique, ways.search_seconds / BATCH_SECONDS
    in_batch = thinning.found_in_batch / BOUND / (8 if unique else 1)
    batches = ceil(1.02 * k / in_batch) if in_batch else min(_PATIENCE, ceil(budget))
    if in_batch and batches > budget:
        return None
    drawn, done = np.empty((len(thinning.masks), 0), np.int8), 0
    with connect(batches * BATCH_SECONDS) as executor:
        while drawn.shape[1] < k:
            if done >= budget or (done >= _PATIENCE and drawn.size == 0):
                return None
            numbers = range(done, done + batches)
            more = executor.map(partial(_draws, thinning, seed, unique), _in_tasks(numbers))
            drawn, done = _different(np.hstack([drawn, *more])), numbers.stop
            # At the pace so far; but that may rest on few boards, so no more than doubling the work.
            batches = min(done, ceil(1.1 * (k - drawn.shape[1]) * done / max(1, drawn.shape[1])))
    return drawn[:, :k]


def _in_tasks(numbers: range) -> list[range]:
    return [numbers[first : first + _BATCHES_IN_TASK] for first in range(0, len(numbers), _BATCHES_IN_TASK)]


def _draws(thinning: Thinning, seed: int, unique: bool, numbers: range) -> Block:
    boards = np.hstack([run_batch(thinning, seed, number).draws for number in until_cancelled(numbers)])
    return boards[:, orbits_if_least(boards) > 0] if unique else boards


def _different(boards: Block) -> Block:
    _, firsts = np.unique(np.ascontiguousarray(boards.T).view(f"V{len(boards)}"), return_index=True)
    return boards[:, np.sort(firsts)]


class _Lots(NamedTuple):
    """Each solution has a random ticket, which the seed and the board decide. The k lowest win."""

    tickets: NDArray[np.uint64]
    boards: Block


def _lowest(k: int, *several: _Lots) -> _Lots:
    tickets, boards = np.concatenate([lots.tickets for lots in several]), np.hstack([lots.boards for lots in several])
    order = np.argsort(tickets, kind="stable")[:k]
    return _Lots(tickets[order], boards[:, order])


def _no_lots(n: int) -> _Lots:
    return _Lots(np.empty(0, np.uint64), np.empty((n, 0), np.int8))


def _lots_of_task(k: int, seed: int, task: Task) -> _Lots:
    n, best = task.job.puzzle.n, _no_lots(task.job.puzzle.n)
    by_square = np.frombuffer(random.Random(seed).randbytes(8 * n * n), "<u8").reshape(n, n)
    for block in until_cancelled(choose_engine(None, n).blocks(n, task.regions(), task.job.unique)):
        tickets = np.zeros(block.shape[1], np.uint64)
        for row in range(n):  # each step can be undone, and the multiplication spreads it over the word
            tickets = (tickets ^ tickets >> 32 ^ by_square[row, block[row]]) * np.uint64(0x9E3779B97F4A7C15)
        hopeful = tickets <= best.tickets[-1] if len(best.tickets) == k else slice(None)
        best = _lowest(k, best, _Lots(tickets[hopeful], block[:n, hopeful]))
    return best


def _draw_by_search(ways: _Ways, k: int, seed: int, connect: Connect) -> Block:
    """All the solutions, if there are fewer than k."""
    if ways.search_seconds > _LONGEST_SEARCH:
        raise RunError(_too_rare(ways))
    plan, best, done = method_of(ways.search).cut(ways.search), _no_lots(ways.search.puzzle.n), 0
    if ways.search_seconds > _LONG_SECONDS:
        _log.info("Solutions are rare on this board, so it is searched in full.")

    def receive(arrived: list[_Lots]) -> Progress:
        nonlocal best, done
        if arrived:
            best, done = _lowest(k, best, *arrived), done + len(arrived)
        return Progress(done / len(plan))

    with connect(ways.search_seconds) as executor:
        executor.run(partial(_lots_of_task, k, seed), map(plan.task, range(len(plan))), receive)
    return best.boards


def _too_rare(ways: _Ways) -> str:
    return (
        "solutions are too rare on this board for random trials to find, if it has any, and a full search would take "
        f"about {duration_text(ways.search_seconds)} on one core. `queens count` and `queens enumerate` can run one"
    )


def estimate_count(puzzle: Puzzle, seed: int, connect: Connect) -> Estimate:
    ways = _ways(puzzle, unique=False)
    thinning, batches = ways.thinning(), _PATIENCE
    if thinning.solutions:  # fixed beforehand: stopping by the results would bias them
        batches = min(_PATIENCE, ceil(_FOUND_FOR_ESTIMATE / thinning.found_in_batch))
    elif (total := _quick_count(ways.search.puzzle, _LONG_SECONDS, connect)) is not None:
        return Estimate(puzzle.n, float(total), 0.0, 0, seed)
    with connect(batches * BATCH_SECONDS) as executor:
        sums = executor.map(partial(_moments, thinning, seed), _in_tasks(range(batches)))
    found, squared = map(sum, zip(*sums, strict=True))
    if found == 0:
        raise RunError(_too_rare(ways))
    trials = batches * thinning.trials_in_batch
    variance = (squared * trials - found**2) / trials / (trials - 1)
    return Estimate(puzzle.n, found / trials / thinning.reach, sqrt(variance / trials) / thinning.reach, trials, seed)


def _moments(thinning: Thinning, seed: int, numbers: range) -> tuple[int, int]:
    """The solutions found, and the sum over the trials of the square of that number."""
    found = squared = 0
    for number in until_cancelled(numbers):
        batch = run_batch(thinning, seed, number)
        found, squared = found + batch.found, squared + batch.found_squared
    return found, squared
