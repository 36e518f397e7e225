"""An exact-cover search: every open row and every open column needs one queen.

A *line* is an open row or an open column. Its free squares are the bits of a mask, and one vector holds the masks of
several lines. A mask may take several 32-bit *planes*. Bit 0 of plane 0 is no square: it says that the line still needs
a queen, which tells a line that is filled from one that has no free square left.

The search places a queen on the scarcest line. If that fails, it closes the square and chooses a line again. A line
counts as scarcer the more often it has run out of squares, as in dom/wdeg (Boussemart and others, 2004).
"""

from typing import NamedTuple

import numpy as np

from queens_core.one_solution.kernels.random_numbers import random_below
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import Array, least, least_lane, load, lowest_bit, ones, spread, store, where

PAUSED, SOLVED, EXHAUSTED = range(3)
MOST_EASE = 1 << 17  # so that 64 squares times an ease, and then 7 bits for the line, fit in 31 bits


class Cover(NamedTuple):
    """One board's tables. Every array of masks is indexed last by plane and then by line."""

    squares: Array  # `squares[line, bit]` is the number of the square that a bit of the line's mask stands for
    rows: Array  # the line of each square's row
    kept: Array  # `kept[square, 0]` has the bits that survive a queen on the square, and `kept[square, 1]` closing it
    ease: Array  # for each line, from 2 to MOST_EASE; its scarcity is this times its number of free squares
    failures: Array  # how often each line has run out of squares
    numbers: Array  # 0, 1, 2 ..., for the lines
    random: Array


class Descent(NamedTuple):
    """The stack of one search. A level is added only for a queen that was not forced."""

    masks: Array  # by level
    tried: Array  # for each level but the last, the square whose queen led to the next level
    shares: Array  # for each level, a guess at the fraction of the whole search that is left to do there
    queens: Array  # the square of the latest queen in each row


@helper
def _step(cover: Cover, before: Array, kept: Array, after: Array) -> tuple[np.int64, np.int64]:
    """Set the masks `after` to `before & kept`, and return the scarcest line and its scarcity.

    The scarcity is 0 or 1 for a line with so many free squares, and negative if every line has its queen.
    """
    planes, lines = before.shape
    best = spread(-1)
    for first in range(0, lines, WIDTH):
        free = spread(-1)
        for at in range(first, planes * lines, lines):
            masks = load(before, at) & load(kept, at)
            store(after, at, masks)
            free = free + ones(masks)
        scarcity = where(free < 2, free, free * load(cover.ease, first))
        best = least(best, scarcity << 7 | load(cover.numbers, first))
    key = np.int64(np.int32(least_lane(best)))
    return key & 127, key >> 7


@helper
def _free_squares(masks: Array, line: np.int64) -> np.int64:
    """Return a line's mask without bit 0, so that bit i of the result is bit i + 1 of the mask."""
    free = np.int64(masks[0, line] >> 1)
    for plane in range(1, len(masks)):
        free |= np.int64(masks[plane, line]) << 32 * plane - 1
    return free


@kernel("the exact search")
def advance(cover: Cover, descent: Descent, level: int, steps: int) -> tuple[int, int]:
    """Go on from `level` for at most so many `steps`, and return PAUSED, SOLVED or EXHAUSTED, and the new level."""
    masks, shares = descent.masks, descent.shares
    source, kept = level, masks[level]
    for _ in range(steps):
        line, scarcity = _step(cover, masks[source], kept, masks[level])
        source = level
        if scarcity < 0:
            return SOLVED, level
        if scarcity == 0:
            cover.failures[line] += 1
            if level == 0:
                return EXHAUSTED, level
            source = level = level - 1
            kept = cover.kept[descent.tried[level], 1]
            continue
        free = _free_squares(masks[level], line)
        if scarcity > 1:
            shares[level + 1] = shares[level] / ones(free)
            shares[level] -= shares[level + 1]
            for _ in range(random_below(cover.random, ones(free))):
                free &= free - 1
            level += 1
        square = descent.tried[source] = cover.squares[line, lowest_bit(free) + 1]
        descent.queens[cover.rows[square]], kept = square, cover.kept[square, 0]
    _step(cover, masks[source], kept, masks[level])
    return PAUSED, level
