"""List the placements of a quarter, grouped by their columns."""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels.tables import FALLING, HALF, RISING, SQUARES
from queens_core.simd.compiling import helper, subroutine
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import Array, Lanes, load, lowest_bit, ones, spread

IN_WORD = 8  # the number of queens in one 32-bit word of a path
ANY_COLUMNS, NO_SLOT = -1, 0xFFFF
_COLUMNS, _LEFT, _RIGHT, _UNTRIED, _PATH = range(5)


class Listed(NamedTuple):
    """A list of placements, sorted by the slot of their columns. Each placement is stored as a path.

    A path has four bits for each queen, which give the queen's column within the half. A ninth queen starts a second
    word.

    31      28         8         4         0
    | queen 7 |  ...   | queen 1 | queen 0 |
    """

    paths: Array  # indexed by word, and then by placement. A placement's index is called `member`.
    starts: Array  # the index at which each slot begins, then the list's length. Later slots are not kept.


class Wanted(NamedTuple):
    """The halves of columns whose placements are listed. Both arrays are indexed by a half."""

    slot_of: Array  # its slot, or NO_SLOT
    onward: Array  # the columns that it can gain and still be part of a wanted half


def new_wanted(width: int, columns: Array) -> Wanted:
    slot_of, union = np.full(1 << width, NO_SLOT, np.uint16), np.zeros(1 << width, np.uint16)
    slot_of[columns], union[columns] = np.arange(len(columns)), columns
    for column in range(width):  # Each half collects the columns of all the wanted halves that contain it.
        halves = union.reshape(-1, 2, 1 << column)
        halves[:, 0] |= halves[:, 1]
    return Wanted(slot_of, union & ~np.arange(1 << width, dtype=np.uint16))


class Scratch(NamedTuple):
    walk: Array  # the state of the backtracking in each row
    paths: Array  # the placements in the order in which they are found
    slots: Array  # the slot of each of those placements


def new_listed(entries: int, queens: int, room: int, slots: int) -> Listed:
    """Allocate `entries` lists. Each has a vector of padding, so that a vector can be loaded at any placement."""
    words = 1 if queens <= IN_WORD else 2
    return Listed(np.empty((entries, words, room + WIDTH), np.uint32), np.empty((entries, slots + 1), np.int64))


def new_scratch(room: int) -> Scratch:
    return Scratch(np.empty((HALF, 5), np.int64), np.empty(room, np.int64), np.empty(room, np.uint16))


@helper
def listed_at(several: Listed, entry: int) -> Listed:
    return Listed(several.paths[entry], several.starts[entry])


@helper
def path_at(listed: Listed, member: int) -> np.int64:
    """Return both words of one placement's path as one integer. The bits beyond its last queen are meaningless."""
    paths, at = listed.paths, np.uint64(member)
    return np.int64(paths[0, at]) | np.int64(paths[len(paths) - 1, at]) << 4 * IN_WORD


@helper
def held_diagonals(rows: Array, paths: Array, at: int) -> tuple[Lanes, Lanes]:
    """Return masks of the rising and of the falling diagonals that placement `at + i` holds, in each lane i."""
    rising = falling = spread(0)
    for first in range(0, len(rows), IN_WORD):
        path = load(paths, first // IN_WORD * paths.shape[1] + at)
        for row in range(np.uint64(first), np.uint64(min(first + IN_WORD, len(rows)))):
            column, path = path & 15, path >> 4
            rising = rising | spread(1) << column + rows[row, RISING]
            falling = falling | spread(1) << column + rows[row, FALLING]
    return rising, falling


@subroutine
def list_placements(rows: Array, within: int, wanted: Wanted, listed: Listed, scratch: Scratch) -> bool:
    """Fill `listed` with the placements on `rows`, in the half of columns `within`. Return False if room runs out."""
    paths, starts = listed
    kept = len(starts) - 1
    count = _find(rows, within, wanted, paths.shape[1] - WIDTH, scratch)
    if count < 0:
        return False
    starts[:] = 0
    for i in range(np.uint64(count)):
        starts[scratch.slots[i]] += 1
    for slot in range(kept):
        starts[slot + 1] += starts[slot]
    for i in range(np.uint64(count)):
        starts[scratch.slots[i]] -= 1
        member = np.uint64(starts[scratch.slots[i]])
        paths[len(paths) - 1, member] = scratch.paths[i] >> 4 * IN_WORD
        paths[0, member] = scratch.paths[i]
    return True


@helper
def _find(rows: Array, within: int, wanted: Wanted, room: int, scratch: Scratch) -> int:
    """Put the paths and slots of the wanted placements in `scratch`. Return their number, or -1 if they may not fit."""
    (walk, found, found_slots), (slot_of, onward) = scratch, wanted
    if len(rows) == 0:
        found[0], found_slots[0] = 0, slot_of[0]
        return 1 if slot_of[0] != NO_SLOT else 0
    count = level = columns = left = right = path = 0
    last, untried = len(rows) - 1, rows[0, SQUARES] & within & onward[0]
    while True:
        if level == last:
            if count + ones(untried) > room:
                return -1
            while untried:
                found[np.uint64(count)] = path | lowest_bit(untried) << 4 * level
                found_slots[np.uint64(count)] = slot_of[np.uint64(columns | untried & -untried)]
                count, untried = count + 1, untried & untried - 1
        while untried == 0:
            if level == 0:
                return count
            level -= 1
            state = walk[np.uint64(level)]
            columns, left, right = state[_COLUMNS], state[_LEFT], state[_RIGHT]
            untried, path = state[_UNTRIED], state[_PATH]
        state, row, below = walk[np.uint64(level)], rows[np.uint64(level)], rows[np.uint64(level + 1)]
        queen = untried & -untried
        state[_COLUMNS], state[_LEFT], state[_RIGHT] = columns, left, right
        state[_UNTRIED], state[_PATH] = untried ^ queen, path
        columns, left, right = columns | queen, left | queen << row[RISING], right | queen << row[FALLING]
        path, level = path | lowest_bit(queen) << 4 * level, level + 1
        attacked = left >> below[RISING] | right >> below[FALLING]
        untried = below[SQUARES] & within & onward[np.uint64(columns)] & ~attacked
