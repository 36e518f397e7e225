"""The kernel that runs many random trials side by side, one row at a time.

The partial boards always stay in the same order, so every tier finds the same solutions. In an array of partial boards,
`boards[word, i]` is one of five words of board i: the masks of its taken columns, of its two kinds of attacked diagonal
and of its free squares in the next row, and its index.

Each partial board stores a *link* for its last row. A solution is read by following the links back to the first row:

    31                         5        0
    | index of its parent       | column |
"""

from typing import NamedTuple

import numpy as np

from queens_core.simd.compiling import helper, kernel
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import (
    Array,
    Lanes,
    bit_index,
    compress,
    lane_index,
    load,
    mask_bits,
    ones,
    spread,
    store,
)

DIGITS = 6  # The probability of trying a square is a binary fraction with this many digits.
CERTAIN = 1 << DIGITS
TOO_MANY = -1
_COLUMN_BITS = 5
_COLUMNS, _LEFT, _RIGHT, _FREE, _INDEX = range(5)  # the 32-bit words of a partial board


class TrialSettings(NamedTuple):
    allowed: Array  # the mask of each row
    chances: Array  # the chance of each row
    trials: int  # the number of trials in each round
    rounds: int


class Scratch(NamedTuple):
    parents: Array  # parents[word, i] is one word of partial board i
    children: Array  # the same for the boards with one more queen; the two arrays swap roles after each row
    links: Array  # links[row, i] is the link of partial board i of that row
    random: Array  # the state of the random number generator


class Found(NamedTuple):
    boards: Array  # boards[row, i] is the column of that row's queen in solution i
    trials: Array  # the number of the trial that found each solution, counted from 0 across all rounds


def new_scratch(n: int, room: int) -> Scratch:
    """Allocate working memory for up to `room` partial boards in each of n rows."""
    boards = np.zeros((2, 5, room + WIDTH), np.uint32)  # A store may write up to a whole vector past the end.
    return Scratch(boards[0], boards[1], np.zeros((n, room + WIDTH), np.int32), np.zeros(1, np.uint64))


@helper
def _next_key(state: Array) -> np.uint64:
    """Advance the generator and return a random 64-bit number. This is SplitMix64, by Steele, Lea and Flood."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    key = (state[0] ^ state[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> np.uint64(31)


@helper
def _random_bits(indices: Lanes, key: np.uint64) -> Lanes:
    """Return 32 random bits for each lane, by hashing that lane's value in `indices` with `key`.

    Each step is invertible, so a uniform key gives each index a uniform word. The mixing steps are MurmurHash3's.
    """
    bits = indices * (key >> np.uint64(32) | np.uint64(1)) + key
    bits = (bits ^ bits >> 16) * 0x85EBCA6B
    bits = (bits ^ bits >> 13) * 0xC2B2AE35
    return bits ^ bits >> 16


@helper
def _thin(boards: Array, size: int, chance: int, state: Array) -> None:
    """Keep each free square of the first `size` boards with probability chance / CERTAIN, and number the boards.

    The mask of squares to keep is built from the binary digits of the probability, last digit first. For a 1, a random
    half of the missing squares is added. For a 0, a random half of the present squares is removed.
    """
    tried = boards[_INDEX]
    tried[:size] = 0xFFFFFFFF if chance == CERTAIN else 0
    for digit in range(DIGITS):
        if chance & (2 << digit) - 1:  # trailing zeros change nothing
            key = _next_key(state)
            for at in range(0, size, WIDTH):
                half = _random_bits(lane_index() + at, key)
                store(tried, at, load(tried, at) | half if chance >> digit & 1 else load(tried, at) & half)
    for at in range(0, size, WIDTH):
        store(boards[_FREE], at, load(boards[_FREE], at) & load(tried, at))
        store(boards[_INDEX], at, lane_index() + at)


@helper
def _branch(parents: Array, size: int, children: Array, links: Array, next_allowed: int) -> int:
    """Place a queen on each free square of each parent, and write the resulting boards to `children` and `links`.

    `next_allowed` is the mask of the next row, or -1 if there is none. A child with no free square there is dropped.
    Return the number of children, or TOO_MANY if they might not fit. The `size` parents are overwritten.
    """
    born = 0
    while size:
        if born + size > len(links) - WIDTH:
            return TOO_MANY
        stay = 0
        for at in range(0, size, WIDTH):
            columns, left, right = load(parents[_COLUMNS], at), load(parents[_LEFT], at), load(parents[_RIGHT], at)
            free, index = load(parents[_FREE], at), load(parents[_INDEX], at)
            rest, live = free & (free - 1), (free != 0) & (lane_index() < size - at)
            stays, queen = (rest != 0) & live, free ^ rest
            for word, values in enumerate((columns, left, right, rest, index)):
                store(parents[word], stay, compress(values, stays))
            stay += ones(mask_bits(stays))
            columns, left, right = columns | queen, (left | queen) << 1, (right | queen) >> 1
            free = spread(1) if next_allowed < 0 else ((columns | left | right) ^ -1) & next_allowed
            lives = (free != 0) & live
            for word, values in enumerate((columns, left, right, free)):
                store(children[word], born, compress(values, lives))
            store(links, born, compress(index << _COLUMN_BITS | bit_index(queen), lives))
            born += ones(mask_bits(lives))
        size = stay
    return born


@kernel("the sampler")
def run_trials(settings: TrialSettings, scratch: Scratch, found: Found) -> int:
    """Run all rounds of trials, and write the solutions to `found`. `scratch.random` must hold the seed.

    Return the number of solutions, or TOO_MANY if `scratch` or `found` is too small. But `scratch` must have room for
    at least `settings.trials` boards, which is not checked.
    """
    n, count = len(settings.allowed), 0
    parents, children = scratch.parents, scratch.children
    for done in range(settings.rounds):
        size = settings.trials
        parents[:_FREE, :size], parents[_FREE, :size] = 0, settings.allowed[0]
        for row in range(n):
            _thin(parents, size, settings.chances[row], scratch.random)
            size = _branch(
                parents, size, children, scratch.links[row], settings.allowed[row + 1] if row + 1 < n else -1
            )
            if size == TOO_MANY:
                return TOO_MANY
            parents, children = children, parents
        if count + size > len(found.trials):
            return TOO_MANY
        for solution in range(size):
            index = solution
            for row in range(n - 1, -1, -1):
                link = scratch.links[row, index]
                found.boards[row, count], index = link & (1 << _COLUMN_BITS) - 1, link >> _COLUMN_BITS
            found.trials[count] = done * settings.trials + index
            count += 1
    return count
