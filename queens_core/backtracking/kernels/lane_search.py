"""Search in lanes the subtree below the rows that the walk has fixed.

A board in a lane carries one word of history, its path: for each row of the subtree, which of the row's `choices` it
took (first, second, ...), as one digit of a mixed-radix number. Paths sort as boards do, and replaying one gives
the board back. With the radices r0, r1, r2, each the most choices that its row can have:

    path = (digit 0 * r1 + digit 1) * r2 + digit 2        under 2^32

A step is bound by its ten unaligned vector stores. These measure no faster: another order of rows, looking further
ahead, pipelining the step, compressing each half of a vector by itself, and recomputing the free squares.
On AVX2, keeping the parents in registers and refilling only the idle lanes is 1.25 times slower.
"""

from typing import NamedTuple

import numpy as np

from queens_core.problem import MAX_N
from queens_core.simd.compiling import helper
from queens_core.simd.stacks import (
    BATCH,
    COLUMNS,
    FREE,
    LEFT,
    LEVEL,
    PATH,
    RIGHT,
    Stacks,
    batch_start,
    next_level,
    pop,
    push,
)
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import Array, Lanes, compress, lane_index, least, load, ones, spread, store, where

MAX_LEAVES = 1 << 14  # a subtree with more solutions is given up, and split by its first row
LEAF_CAPACITY = MAX_LEAVES + 2 * BATCH  # the limit is checked after each batch
TOO_MANY = -1
PATHS = 1 << 32
_LOOK_AHEAD = 6 if WIDTH > 1 else 0  # with one lane, looking ahead costs more than it prunes


class Subtree(NamedTuple):
    rows: int
    columns: int  # those that it has to fill
    span: int  # its paths lie below this: 0 if it cannot be filled, PATHS if they outgrow a word
    squares: Array  # for each row, those that the fixed rows leave open
    units: Array  # the place value of each row's digit


def new_row_words() -> Array:
    """Room for a subtree's squares and its units."""
    return np.zeros((2, MAX_N + 1), np.uint32)


@helper
def subtree_below(allowed: Array, first_row: int, columns: int, left: int, right: int, row_words: Array) -> Subtree:
    """The subtree from `first_row` on, below queens that hold `columns` and attack that row's `left` and `right`."""
    rows, wanted = len(allowed) - first_row, columns ^ (1 << len(allowed)) - 1
    squares, units = row_words[0], row_words[1]
    span, covered = 1, 0
    for level in range(rows - 1, -1, -1):
        free = allowed[first_row + level] & ~(columns | left << level | right >> level)
        squares[level], units[level] = free, span
        covered |= free
        span = min(span * min(ones(free), rows - level), PATHS)
        if span == 0:
            break
    return Subtree(rows, wanted, span if covered == wanted else 0, squares, units)


@helper
def rows_ahead(subtree: Subtree, level: int) -> int:
    """How many rows past this one `choices` looks at: all, where that pays, or none."""
    ahead = subtree.rows - 1 - level
    return ahead if level > 0 and 2 <= ahead <= _LOOK_AHEAD else 0


@helper
def choices(subtree: Subtree, level: int, ahead: int, columns: Lanes, left: Lanes, right: Lanes) -> Lanes:
    """The squares worth trying in a row.

    Looking ahead, there are none if a later row has no free square. And a column that no later row can fill
    must be filled in this one: so it is the only choice, and two such columns leave none.
    """
    free = ((columns | left | right) ^ -1) & subtree.squares[np.uint64(level)]
    if ahead == 0:
        return free
    scarcest, covered = free, columns
    for distance in range(1, ahead + 1):
        later = ((columns | left << distance | right >> distance) ^ -1) & subtree.squares[np.uint64(level + distance)]
        scarcest, covered = least(scarcest, later), covered | later
    urgent = covered ^ subtree.columns
    forced = where(urgent == 0, free, free & urgent)
    return where((scarcest != 0) & (urgent & (urgent - 1) == 0), forced, spread(0))


@helper
def _step(subtree: Subtree, stacks: Stacks, level: int, ahead: int) -> None:
    """Advance one batch."""
    words, sizes, unit = stacks.words, stacks.sizes, subtree.units[level]
    here, below = level * LEVEL, (level + 1) * LEVEL
    end = here + sizes[level]
    stay, descend = batch_start(level, sizes[level]), below + sizes[level + 1]
    for at in range(stay, end, WIDTH):
        live = lane_index() < end - at
        columns, left, right, free = pop(words, at)
        path = load(words, at + PATH)
        rest = free & (free - 1)
        keep = (rest != 0) & live
        store(words, stay + PATH, compress(path + unit, keep))
        stay = push(words, stay, keep, columns, left, right, rest)

        queen = free ^ rest
        columns, left, right = columns | queen, (left | queen) << 1, (right | queen) >> 1
        free = choices(subtree, level + 1, ahead, columns, left, right)
        keep = (free != 0) & live
        store(words, descend + PATH, compress(path, keep))
        descend = push(words, descend, keep, columns, left, right, free)
    sizes[level], sizes[level + 1] = stay - here, descend - below


@helper
def search(subtree: Subtree, stacks: Stacks, paths: Array) -> tuple[int, int]:
    """Collect the paths of the subtree's solutions. Returns their number or TOO_MANY, and the batches worked."""
    if subtree.rows < 2:
        paths[0] = 0  # `subtree_below` has seen that a last row has its square
        return 1, 1
    words, sizes, last = stacks.words, stacks.sizes, subtree.rows - 1
    sizes[:] = 0
    words[COLUMNS] = words[LEFT] = words[RIGHT] = words[PATH] = 0
    words[FREE], sizes[0] = subtree.squares[0], 1
    found = batches = level = top = 0
    while top < last:
        ahead = rows_ahead(subtree, level + 1)
        # A literal distance lets LLVM unroll the look-ahead.
        if ahead == 0:
            _step(subtree, stacks, level, 0)
        elif ahead == 2:
            _step(subtree, stacks, level, 2)
        elif ahead == 3:
            _step(subtree, stacks, level, 3)
        elif ahead == 4:
            _step(subtree, stacks, level, 4)
        elif ahead == 5:
            _step(subtree, stacks, level, 5)
        else:
            _step(subtree, stacks, level, 6)
        batches += 1
        for leaf in range(0, sizes[last], WIDTH):  # a free square in the last row is a solution
            store(paths, found + leaf, load(words, last * LEVEL + PATH + leaf))
        found += sizes[last]
        sizes[last] = 0
        if found > MAX_LEAVES:
            return TOO_MANY, batches
        level, top = next_level(sizes, level, top, last)
    return found, batches
