"""Colour split: fill a colour's table by searching in lanes, and join two tables."""

from typing import NamedTuple

import numpy as np

from queens_core.kernels.compiling import helper, kernel
from queens_core.kernels.stacks import (
    BATCH,
    CAPACITY,
    COLUMNS,
    FREE,
    LEFT,
    LEVEL,
    RIGHT,
    Stacks,
    aligned,
    batch_start,
    new_stacks,
    next_level,
    pop,
    push,
)
from queens_core.kernels.tiers import WIDTH
from queens_core.kernels.vectors import Array, compress, lane_index, load, mask_bits, ones, store

SQUARES, RISING, FALLING, ROW = range(4)  # the fields of a row; see `colour_split.tables`
_HALF = 16  # bits for the columns of one half; the slot of the finished odd half lies above them
_LOW = (1 << _HALF) - 1
PURPOSE = "the counter"


class Slots(NamedTuple):
    """For each set of odd columns, and of even ones, its slot: its place among those that the colour may hold."""

    odd: Array
    even: Array


class Table(NamedTuple):
    cells: Array  # a line for each slot of odd columns that is wanted
    positions: Array  # where in a line each slot of even columns lies


class Cut(NamedTuple):
    """How many slots have a key that reaches that of the row set, and how many one above it."""

    odd_kept: int
    odd_above: int
    even_kept: int
    even_above: int


class Scratch(NamedTuple):
    stacks: Stacks
    leaves: Array


def new_scratch() -> Scratch:
    return Scratch(new_stacks(), aligned((_HALF + 1) * (BATCH + WIDTH), np.uint32))  # a row has at most _HALF squares


@helper
def _step(stacks: Array, sizes: Array, level: int, rows: Array, same_half: bool) -> None:
    here, below = level * LEVEL, (level + 1) * LEVEL
    end = here + sizes[level]
    stay, descend = batch_start(level, sizes[level]), below + sizes[level + 1]
    rising, falling = rows[level, RISING], rows[level, FALLING]
    squares, next_rising, next_falling = rows[level + 1, SQUARES], rows[level + 1, RISING], rows[level + 1, FALLING]
    shared = _LOW if same_half else 0
    for at in range(stay, end, WIDTH):
        live = lane_index() < end - at
        columns, left, right, free = pop(stacks, at)
        rest = free & (free - 1)
        stay = push(stacks, stay, (rest != 0) & live, columns, left, right, rest)
        queen = free ^ rest
        columns, left, right = columns | queen, left | queen << rising, right | queen << falling
        free = ((columns & shared | left >> next_rising | right >> next_falling) ^ -1) & squares
        descend = push(stacks, descend, (free != 0) & live, columns, left, right, free)
    sizes[level], sizes[level + 1] = stay - here, descend - below


@helper
def _cut(stacks: Array, start: int, end: int, odd_slots: Array, kept: int) -> np.int64:
    """The odd columns are final: swap them for their slot, and drop the boards whose slot is not wanted."""
    to = np.uint64(start)
    for at in range(np.uint64(start), np.uint64(end)):
        slot = odd_slots[stacks[at]]
        stacks[to] = slot << _HALF
        for word in range(1, 4):
            stacks[to + np.uint64(word * CAPACITY)] = stacks[at + np.uint64(word * CAPACITY)]
        to += np.uint64(1 if slot < kept else 0)
    return np.int64(to)


@helper
def _last_row(stacks: Array, sizes: Array, level: int, leaves: Array) -> int:
    """Turn a batch of the last level into the column words of its finished placements."""
    start, end, found = batch_start(level, sizes[level]), level * LEVEL + sizes[level], 0
    sizes[level] -= end - start
    while start < end:
        stay = start
        for at in range(start, end, WIDTH):
            columns, free = load(stacks, at + COLUMNS), load(stacks, at + FREE)
            rest = free & (free - 1)
            store(leaves, found + at - start, columns | (free ^ rest))
            keep = (rest != 0) & (lane_index() < end - at)
            store(stacks, stay + COLUMNS, compress(columns, keep))
            store(stacks, stay + FREE, compress(rest, keep))
            stay += ones(mask_bits(keep))
        found, end = found + end - start, stay
    return found


@kernel(PURPOSE)
def tally(rows: Array, odd_rows: int, slots: Slots, table: Array, scratch: Scratch) -> bool:
    """Count the placements on `rows`, of which the first `odd_rows` take odd columns. False if a cell overflowed."""
    stacks, sizes, leaves = scratch.stacks.words, scratch.stacks.sizes, scratch.leaves
    table[:] = 0
    levels = len(rows)
    if len(table) == 0:
        return True
    if levels == 0:
        table[0, 0] = 1
        return True
    # A colour with any queen has one in an even column, and with none in an odd column it has one slot only.
    sizes[:] = 0
    stacks[COLUMNS] = stacks[LEFT] = stacks[RIGHT] = 0
    stacks[FREE], sizes[0] = rows[0, SQUARES], 1
    level = top = 0
    wrapped = False
    while top < levels:
        if level == levels - 1:
            for leaf in range(np.uint64(_last_row(stacks, sizes, level, leaves))):
                cell = np.uint64(leaves[leaf] >> _HALF), np.uint64(slots.even[np.uint64(leaves[leaf] & _LOW)])
                table[cell] += 1
                wrapped |= table[cell] == 0
        else:
            below, before = (level + 1) * LEVEL, sizes[level + 1]
            _step(stacks, sizes, level, rows, level + 1 != odd_rows)
            if level + 1 == odd_rows:
                sizes[level + 1] = _cut(stacks, below + before, below + sizes[level + 1], slots.odd, len(table)) - below
        level, top = next_level(sizes, level, top, levels)
    return not wrapped


@helper
def _dot(white: Table, black: Table, line: int, start: int, stop: int) -> tuple[np.int64, np.int64]:
    """A sum of products, and a word with every bit that any product has."""
    total = bits = np.uint64(0)
    whites, blacks = white.cells[line], black.cells[line]
    for slot in range(np.uint64(start), np.uint64(stop)):
        pairs = np.uint64(whites[np.uint64(white.positions[slot])]) * np.uint64(
            blacks[np.uint64(black.positions[slot])]
        )
        total, bits = total + pairs, bits | pairs
    return np.int64(total), np.int64(bits >> np.uint64(1))


@kernel(PURPOSE)
def join(white: Table, black: Table, mirrors: Array, cut: Cut) -> int:
    """The sum of white x black over the kept slots, doubled where both keys are above the threshold.

    Returns -1 rather than overflow: products under 2^44, 2^14 slots and a weight of 4 keep a row under 2^60.
    """
    total = 0
    for slot in range(cut.odd_kept):
        above, bits = _dot(white, black, slot, 0, cut.even_above)
        tied, more_bits = _dot(white, black, slot, cut.even_above, cut.even_kept)
        total += mirrors[slot] * (tied + (2 * above if slot < cut.odd_above else above))
        if (bits | more_bits) >> 43 or total >> 62:
            return -1
    return total
