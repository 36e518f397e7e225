"""Colour split: fill a colour's table by matching its odd-column placements with its even-column ones in bulk."""

from typing import NamedTuple

import numpy as np

from queens_core.kernels.compiling import helper, kernel
from queens_core.kernels.stacks import aligned
from queens_core.kernels.tally import FALLING, PURPOSE, RISING, ROW, SQUARES
from queens_core.kernels.vectors import CHUNK, PIECE, Array, Lanes, add_piece, load, ones, store, zero_chunk

_RUN = 31  # this many bytes' bit counts, of 8 at most, add up within a byte
_COLUMNS, _LEFT, _RIGHT, _UNTRIED, _PATH = range(5)


class Listed(NamedTuple):
    """Placements on some rows, grouped by the slot of their columns. A path has a byte for each queen's square."""

    paths: Array
    starts: Array  # of each slot, and then the end


class Unsorted(NamedTuple):
    """The working memory of `list_placements`."""

    walk: Array
    paths: Array
    slots: Array


class Sliced(NamedTuple):
    """Even-column placements as bitmaps: for each odd-column square, a bit for each one that leaves it free.

    A byte holds up to eight placements with the same columns. Column sets lie side by side, largest first, in
    layers: a layer has the next byte of each set that needs one.
    """

    bitmaps: Array  # chunk, square, byte
    targets: Array  # the position in a table's line that each piece of a chunk adds to
    positions: Array  # of each slot, in a layer and in a table's line
    layer_starts: Array  # in pieces


def new_scratch() -> Array:
    return aligned(CHUNK, np.uint8)


@kernel(PURPOSE)
def list_placements(rows: Array, width: int, slot_of: Array, unsorted: Unsorted, listed: Listed) -> int:
    """List the placements on one to eight `rows` whose slot is kept. Returns their number, even if they do not fit."""
    walk, found, found_slots = unsorted
    paths, starts = listed
    kept, last = len(starts) - 1, len(rows) - 1
    count = level = 0
    walk[0, :] = 0
    walk[0, _UNTRIED] = rows[0, SQUARES]
    while level >= 0:
        columns, untried, path = walk[level, _COLUMNS], walk[level, _UNTRIED], walk[level, _PATH] << 8
        first_square = rows[level, ROW] * width
        while level == last and untried:
            queen = untried & -untried
            untried ^= queen
            slot = slot_of[np.uint64(columns | queen)]
            if count < len(found):
                found[np.uint64(count)], found_slots[np.uint64(count)] = path | first_square + ones(queen - 1), slot
            count += 1 if slot < kept else 0
        if untried == 0:
            level -= 1
            continue
        queen = untried & -untried
        walk[level, _UNTRIED], columns = untried ^ queen, columns | queen
        left, right = (
            walk[level, _LEFT] | queen << rows[level, RISING],
            walk[level, _RIGHT] | queen << rows[level, FALLING],
        )
        level += 1
        walk[level, _COLUMNS], walk[level, _LEFT], walk[level, _RIGHT] = columns, left, right
        walk[level, _PATH] = path | first_square + ones(queen - 1)
        walk[level, _UNTRIED] = rows[level, SQUARES] & ~(
            columns | left >> rows[level, RISING] | right >> rows[level, FALLING]
        )
    if count <= len(found):
        starts[:] = 0
        for i in range(np.uint64(count)):
            starts[np.uint64(found_slots[i])] += 1
        for slot in range(kept):
            starts[slot + 1] += starts[slot]
        for i in range(np.uint64(count)):
            group = np.uint64(found_slots[i])
            starts[group] -= 1
            paths[np.uint64(starts[group])] = found[i]
    return count


@kernel(PURPOSE)
def slice_placements(rows: Array, other_rows: Array, listed: Listed, diagonals: Array, sliced: Sliced) -> None:
    """Mark the diagonals that each placement holds, and from those which squares of `other_rows` it leaves free."""
    paths, starts = listed
    bitmaps, positions, layer_starts = sliced.bitmaps, sliced.positions, sliced.layer_starts
    n = diagonals.shape[1] // 2  # n rising diagonals, n falling ones, and a bitmap of the bits in use
    width = n - n // 2
    for slot in range(len(positions)):
        for member in range(starts[slot + 1] - starts[slot]):
            byte = np.uint64(layer_starts[member >> 3] * PIECE + positions[slot])
            marks, at, bit = diagonals[byte // np.uint64(CHUNK)], byte % np.uint64(CHUNK), np.uint8(1 << (member & 7))
            marks[2 * n, at] |= bit
            path = np.int64(paths[starts[slot] + member])
            for level in range(len(rows) - 1, -1, -1):
                column, path = (path & 255) - rows[level, ROW] * width, path >> 8
                marks[np.uint64(rows[level, RISING] + column), at] |= bit
                marks[np.uint64(n + rows[level, FALLING] + column), at] |= bit
    for chunk in range(len(bitmaps)):
        marks = diagonals[chunk]
        for row in range(len(other_rows)):
            for column in range(n // 2):
                rising, falling = other_rows[row, RISING] + column, n + other_rows[row, FALLING] + column
                attacked = load(marks, rising * CHUNK) | load(marks, falling * CHUNK)
                store(bitmaps[chunk], (row * width + column) * CHUNK, load(marks, 2 * n * CHUNK) ^ attacked)


@helper
def _partners(paths: Array, start: int, stop: int, queens: int, free: Array) -> Lanes:
    """For each byte of a chunk, how many pairs it makes with these placements."""
    total = zero_chunk()
    for member in range(np.uint64(start), np.uint64(stop)):
        path = np.int64(paths[member])
        partners = load(free, (path & 255) * CHUNK)
        for _ in range(queens - 1):
            path >>= 8
            partners = partners & load(free, (path & 255) * CHUNK)
        total = total + ones(partners)
    return total


@kernel(PURPOSE)
def tally(listed: Listed, queens: int, sliced: Sliced, table: Array, counts: Array) -> None:
    """Count the pairs that share no diagonal. A cell cannot overflow: it holds at most 8! x 8! pairs."""
    paths, starts = listed
    bitmaps, targets = sliced.bitmaps, sliced.targets
    table[:] = 0
    for chunk in range(len(bitmaps)):
        free = bitmaps[chunk]
        for slot in range(len(table)):
            for start in range(starts[slot], starts[slot + 1], _RUN):
                stop = min(start + _RUN, starts[slot + 1])
                store(counts, 0, _partners(paths, start, stop, queens, free))
                for piece in range(CHUNK // PIECE):
                    add_piece(table[slot], targets[chunk * (CHUNK // PIECE) + piece], counts, piece * PIECE)
