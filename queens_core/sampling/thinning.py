"""Uniform samples and an unbiased estimate of the count, with nothing stored. docs/algorithms.md has the proofs.

A trial is the ordinary search, except that it tries each free square of a row only with that row's chance. So it
reaches every solution with the same chance: their product. Trials come in batches, each a function of its number.
"""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import prod, sqrt
from operator import mul
from typing import NamedTuple

import numpy as np

from queens_core.backtracking.tree_size import estimate_tree
from queens_core.board_arrays import BoardArray
from queens_core.problem import Masks
from queens_core.sampling.kernels.thinned_search import CERTAIN, TOO_MANY, Found, TrialSettings, new_scratch, run_trials

BOUND = 32  # a trial returns each solution that it finds with a chance of one in this many
BATCH_SECONDS = 0.015  # nominal
_BATCH_BOARDS = 10_000_000  # visited
_ROUND_BOARDS = 2048  # in the widest row, so that a round stays in the cache
_FIRST_ROOM = 2  # in times that number
_FOUND_IN_A_TRIAL = 0.02  # more would be faster, but would pass the bound more often
_GROWTHS = [1.5 - step / 50 for step in range(26)]  # of a trial from row to row
_PILOTS = 20_000, 400_000


@dataclass(frozen=True)
class Thinning:
    masks: Masks
    chances: tuple[int, ...]  # by row, out of CERTAIN. They set the cost, and cannot bias anything.
    trials_in_round: int
    rounds: int
    solutions: float  # a rough estimate, which is 0 where they are very rare

    @property
    def trials_in_batch(self) -> int:
        return self.trials_in_round * self.rounds

    @property
    def reach(self) -> float:
        """The chance that a trial finds a given solution."""
        return prod(chance / CERTAIN for chance in self.chances)

    @property
    def found_in_batch(self) -> float:
        return self.trials_in_batch * self.reach * self.solutions


def plan_thinning(masks: Masks) -> Thinning:
    """It depends on the masks alone, not on a machine or a clock."""
    for population in _PILOTS:
        nodes = estimate_tree(len(masks), [masks], False, population).nodes
        if nodes[-1]:
            break
    for growth in _GROWTHS if nodes[-1] else [1.0]:
        chances = _chances(nodes, growth)
        reaches = accumulate((chance / CERTAIN for chance in chances), mul)
        alive = [1, *map(mul, nodes, reaches)]
        if alive[-1] <= _FOUND_IN_A_TRIAL:
            break
    trials = max(1, int(_ROUND_BOARDS / max(alive)))
    return Thinning(masks, chances, trials, max(1, int(_BATCH_BOARDS / (trials * sum(alive)))), nodes[-1])


def _chances(nodes: tuple[float, ...], growth: float) -> tuple[int, ...]:
    wanted = (growth * above / here if here else 1 for above, here in zip((1, *nodes), nodes, strict=False))
    return tuple(min(CERTAIN, max(1, round(chance * CERTAIN))) for chance in wanted)


class Finds(NamedTuple):
    trials: int
    solutions: int
    squared: int  # the sum, over the trials, of the square of their number of solutions
    past_bound: int  # the solutions in trials that found more than the bound

    @property
    def mean(self) -> float:
        return self.solutions / self.trials

    @property
    def standard_error(self) -> float:
        """Of the mean."""
        return sqrt((self.squared * self.trials - self.solutions**2) / (self.trials - 1)) / self.trials


def add_finds(several: Iterable[Finds]) -> Finds:
    return Finds(*map(sum, zip(*several, strict=True)))


class Batch(NamedTuple):
    finds: Finds
    draws: BoardArray  # in random order


def run_batch(thinning: Thinning, seed: int, number: int, bound: int = BOUND) -> Batch:
    draw = random.Random(f"{seed} {number}")
    boards, trials = _find(thinning, draw.getrandbits(64))
    by_trial = np.argsort(trials, kind="stable")
    _, firsts, sizes = np.unique(trials[by_trial], return_index=True, return_counts=True)
    # Every bound-th solution of a trial, from a random start: so none or one, unless it found more than the bound.
    starts = np.frombuffer(draw.randbytes(4 * len(sizes)), "<u4") % bound
    ranks = np.arange(len(trials)) - np.repeat(firsts, sizes)
    chosen = by_trial[ranks % bound == np.repeat(starts, sizes)].tolist()
    draw.shuffle(chosen)
    finds = Finds(thinning.trials_in_batch, len(trials), int((sizes**2).sum()), int(sizes[sizes > bound].sum()))
    return Batch(finds, boards[:, chosen])


def _find(thinning: Thinning, seed: int) -> Found:
    n, room, solutions = len(thinning.masks), _FIRST_ROOM * _ROUND_BOARDS, int(2 * thinning.found_in_batch) + 1000
    masks, chances = np.array(thinning.masks, np.int64), np.array(thinning.chances, np.int64)
    settings = TrialSettings(masks, chances, thinning.trials_in_round, thinning.rounds)
    while True:
        scratch, found = new_scratch(n, room), Found(np.empty((n, solutions), np.int8), np.empty(solutions, np.int64))
        scratch.random[0] = seed
        if (count := run_trials(settings, scratch, found)) != TOO_MANY:
            return Found(found.boards[:, :count], found.trials[:count])
        room, solutions = 2 * room, 2 * solutions
