"""Drawing uniform samples and estimating the count without bias, by random trials that need no stored run.

A trial reaches every solution with the same probability, which is the product of the rows' probabilities.
docs/algorithms.md has the proofs.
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

BOUND = 32  # A trial returns each solution that it finds with probability 1 / BOUND.
BATCH_SECONDS = 0.015  # the nominal time for one batch
_BATCH_BOARDS = 10_000_000  # the number of partial boards that a batch should visit
_ROUND_BOARDS = 2048  # the partial boards of a round in its widest row; few enough to stay in the CPU cache
_FIRST_ROOM = 2  # the initial size of the kernel's buffers, as a multiple of _ROUND_BOARDS
# The limit on the mean number of solutions per trial. A higher limit would be faster, but more trials would find over
# BOUND solutions.
_FOUND_IN_A_TRIAL = 0.02
# Candidates for the factor by which a trial's number of partial boards grows from row to row, largest first.
_GROWTHS = [1.5 - step / 50 for step in range(26)]
_PILOTS = 20_000, 400_000  # Sample sizes for estimating the tree. The second is used if the first finds no solution.


@dataclass(frozen=True)
class Thinning:
    masks: Masks
    chances: tuple[int, ...]  # one for each row; they affect the cost, but cannot bias the result
    trials_in_round: int
    rounds: int  # the number of rounds in a batch
    solutions: float  # a rough estimate of the number of solutions; 0 if the estimate met none, though some may exist

    @property
    def trials_in_batch(self) -> int:
        return self.trials_in_round * self.rounds

    @property
    def reach(self) -> float:
        """The probability that one trial finds a given solution."""
        return prod(chance / CERTAIN for chance in self.chances)

    @property
    def found_in_batch(self) -> float:
        """The expected number of solutions that one batch finds, going by the rough estimate in `solutions`."""
        return self.trials_in_batch * self.reach * self.solutions


def plan_thinning(masks: Masks) -> Thinning:
    """Choose each row's chance and the size of a batch. The result depends only on the masks, not on the machine."""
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
    """Return for each row the chance that multiplies a trial's number of partial boards by about `growth`."""
    wanted = (growth * above / here if here else 1 for above, here in zip((1, *nodes), nodes, strict=False))
    return tuple(min(CERTAIN, max(1, round(chance * CERTAIN))) for chance in wanted)


class Finds(NamedTuple):
    trials: int  # the number of trials, including those that found nothing
    solutions: int  # the sum, over the trials, of their number of solutions
    squared: int  # the sum, over the trials, of the square of their number of solutions
    past_bound: int  # the same sum as `solutions`, over only the trials that found more than `run_batch`'s `bound`

    @property
    def mean(self) -> float:
        return self.solutions / self.trials

    @property
    def standard_error(self) -> float:
        """The standard error of `mean`. It needs at least two trials."""
        return sqrt((self.squared * self.trials - self.solutions**2) / (self.trials - 1)) / self.trials


def add_finds(several: Iterable[Finds]) -> Finds:
    return Finds(*map(sum, zip(*several, strict=True)))


class Batch(NamedTuple):
    finds: Finds  # counts every solution found, whether or not it was sampled
    draws: BoardArray  # the sampled solutions, in random order


def run_batch(thinning: Thinning, seed: int, number: int, bound: int = BOUND) -> Batch:
    """Run the batch with this number. Each solution found enters the sample with probability 1 / bound."""
    draw = random.Random(f"{seed} {number}")
    boards, trials = _find(thinning, draw.getrandbits(64))
    by_trial = np.argsort(trials, kind="stable")
    _, firsts, sizes = np.unique(trials[by_trial], return_index=True, return_counts=True)
    # Take every bound-th solution of each trial, from a random start. So a trial gives at most one solution, unless it
    # found more than `bound`.
    starts = np.frombuffer(draw.randbytes(4 * len(sizes)), "<u4") % bound
    ranks = np.arange(len(trials)) - np.repeat(firsts, sizes)
    chosen = by_trial[ranks % bound == np.repeat(starts, sizes)].tolist()
    draw.shuffle(chosen)
    finds = Finds(thinning.trials_in_batch, len(trials), int((sizes**2).sum()), int(sizes[sizes > bound].sum()))
    return Batch(finds, boards[:, chosen])


def _find(thinning: Thinning, seed: int) -> Found:
    """Return every solution that one batch finds. If a buffer overflows, repeat the batch with larger buffers."""
    n, room, solutions = len(thinning.masks), _FIRST_ROOM * _ROUND_BOARDS, int(2 * thinning.found_in_batch) + 1000
    masks, chances = np.array(thinning.masks, np.int64), np.array(thinning.chances, np.int64)
    settings = TrialSettings(masks, chances, thinning.trials_in_round, thinning.rounds)
    while True:
        scratch, found = new_scratch(n, room), Found(np.empty((n, solutions), np.int8), np.empty(solutions, np.int64))
        scratch.random[0] = seed
        if (count := run_trials(settings, scratch, found)) != TOO_MANY:
            return Found(found.boards[:, :count], found.trials[:count])
        room, solutions = 2 * room, 2 * solutions
