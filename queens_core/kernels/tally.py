"""Colour split: fill a colour's table by searching in lanes, and join two tables."""

from typing import NamedTuple

import numpy as np

from queens_core.kernels.compiling import helper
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
from queens_core.kernels.vectors import Array, bit_index, compress, lane_index, load, mask_bits, ones, store

# A row: its open squares, how far the first lies along each family of diagonals, and its number in its half.
SQUARES, RISING, FALLING, ROW, FIELDS = range(5)
HALF = 16  # bits for the columns of one half; the slot of the finished odd half lies above them
LOW = (1 << HALF) - 1
PURPOSE = "the counter"


class Rows(NamedTuple):
    """Those where a colour has its queens in odd columns, and those where it has them in even ones."""

    odd: Array
    even: Array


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
    rows: Array


def new_scratch() -> Scratch:
    leaves = aligned((HALF + 1) * (BATCH + WIDTH), np.uint32)  # a row has at most HALF squares
    return Scratch(new_stacks(), leaves, np.empty((2 * HALF + 1, FIELDS), np.int64))


@helper
def begin(both: Rows, scratch: Scratch) -> int:
    """Put the rows in order, odd columns first, and the empty board on the stacks. Returns the number of levels."""
    stacks, sizes, rows = scratch.stacks.words, scratch.stacks.sizes, scratch.rows
    odd_rows, levels = len(both.odd), len(both.odd) + len(both.even)
    for level in range(levels):
        for field in range(FIELDS):
            rows[level, field] = both.odd[level, field] if level < odd_rows else both.even[level - odd_rows, field]
    rows[levels] = 0
    sizes[:] = 0
    stacks[COLUMNS] = stacks[LEFT] = stacks[RIGHT] = 0
    stacks[FREE], sizes[0] = rows[0, SQUARES], 1  # a row set gives a colour no row that is closed to it
    return levels


@helper
def step(scratch: Scratch, level: int, same_half: bool, paths: Array | None) -> None:
    """Work one batch. A row with no squares stands for the end of the board: every child goes on to it.

    `paths` lies like the stacks, and has the column of each board's queens: four bits to a level, eight to a word.
    """
    stacks, sizes, rows = scratch.stacks.words, scratch.stacks.sizes, scratch.rows
    here, below = level * LEVEL, (level + 1) * LEVEL
    end = here + sizes[level]
    stay, descend = batch_start(level, sizes[level]), below + sizes[level + 1]
    rising, falling = rows[level, RISING], rows[level, FALLING]
    squares, next_rising, next_falling = rows[level + 1, SQUARES], rows[level + 1, RISING], rows[level + 1, FALLING]
    shared = LOW if same_half else 0
    for at in range(stay, end, WIDTH):
        live = lane_index() < end - at
        columns, left, right, free = pop(stacks, at)
        rest = free & (free - 1)
        queen, stays, stayed_at = free ^ rest, (rest != 0) & live, stay
        stay = push(stacks, stay, stays, columns, left, right, rest)
        columns, left, right = columns | queen, left | queen << rising, right | queen << falling
        free = ((columns & shared | left >> next_rising | right >> next_falling) ^ -1) & squares
        descends = (free != 0) & live
        if paths is not None:
            descends = descends if squares else live
            word = level // 8 * CAPACITY
            for earlier in range(0, word, CAPACITY):
                path = load(paths, at + earlier)
                store(paths, stayed_at + earlier, compress(path, stays))
                store(paths, descend + earlier, compress(path, descends))
            path = load(paths, at + word) & (1 << level % 8 * 4) - 1
            store(paths, stayed_at + word, compress(path, stays))
            store(paths, descend + word, compress(path | bit_index(queen) << level % 8 * 4, descends))
        descend = push(stacks, descend, descends, columns, left, right, free)
    sizes[level], sizes[level + 1] = stay - here, descend - below


@helper
def cut_early(scratch: Scratch, level: int, first: int, odd_slots: Array, kept: int, paths: Array | None) -> None:
    """The odd columns of the boards from `first` on are final: swap them for their slot, or drop the board."""
    stacks, sizes = scratch.stacks.words, scratch.stacks.sizes
    to = np.uint64(level * LEVEL + first)
    for at in range(to, np.uint64(level * LEVEL + sizes[level])):
        slot = odd_slots[stacks[at]]
        stacks[to] = slot << HALF
        for word in range(1, 4):
            stacks[to + np.uint64(word * CAPACITY)] = stacks[at + np.uint64(word * CAPACITY)]
        if paths is not None:
            for word in range(HALF // 8):
                paths[to + np.uint64(word * CAPACITY)] = paths[at + np.uint64(word * CAPACITY)]
        to += np.uint64(1 if slot < kept else 0)
    sizes[level] = np.int64(to) - level * LEVEL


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


@helper
def tally(both: Rows, slots: Slots, table: Array, scratch: Scratch) -> bool:
    """Count the placements on these rows, odd columns first. False if a cell overflowed."""
    stacks, sizes, leaves = scratch.stacks.words, scratch.stacks.sizes, scratch.leaves
    odd_rows, levels = len(both.odd), begin(both, scratch)
    table[:] = 0
    if len(table) == 0:
        return True
    if levels == 0:
        table[0, 0] = 1
        return True
    # A colour with any queen has one in an even column, and with none in an odd column it has one slot only.
    level = top = 0
    wrapped = False
    while top < levels:
        if level == levels - 1:
            for leaf in range(np.uint64(_last_row(stacks, sizes, level, leaves))):
                cell = np.uint64(leaves[leaf] >> HALF), np.uint64(slots.even[np.uint64(leaves[leaf] & LOW)])
                table[cell] += 1
                wrapped |= table[cell] == 0
        else:
            before = sizes[level + 1]
            step(scratch, level, level + 1 != odd_rows, None)
            if level + 1 == odd_rows:
                cut_early(scratch, odd_rows, before, slots.odd, len(table), None)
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


@helper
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
