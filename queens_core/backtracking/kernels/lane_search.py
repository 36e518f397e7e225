"""Searching a subtree with SIMD vectors, one board to a lane. The walk has already placed the queens above it.

Each board carries its history in one 32-bit word, called its path. The path has one digit for each row of the subtree,
which says which of the row's `choices` the board took: 0 for the first, 1 for the second, and so on. The digits form a
mixed-radix number, in which a row's radix is the most choices that the row can have. With the radices r0, r1, r2:

    path = (digit 0 * r1 + digit 1) * r2 + digit 2        under 2^32

Paths sort in the same order as their boards, and replaying the choices of a path rebuilds the board.

A *level* is a row of the subtree, counted from 0. A partial board is three masks for the row that it fills next: the
`columns` that are taken, and the squares that are attacked along the two kinds of diagonal, `left` and `right`. Each
level has a stack of partial boards, and a step processes a *batch* of up to BATCH boards from the top of one stack.

The speed of a step is limited by its ten unaligned vector stores. These alternatives were measured and are no faster:
another order of rows, looking further ahead, pipelining the step, compressing each half of a vector separately, and
recomputing the free squares. On AVX2, keeping the parents in registers and refilling only the idle lanes is 1.25 times
slower.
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

MAX_LEAVES = 1 << 14  # If a subtree has more solutions, the search gives up, and the walk fills one more row itself.
LEAF_CAPACITY = MAX_LEAVES + 2 * BATCH  # with a margin, because the limit is only checked after each batch
TOO_MANY = -1
PATHS = 1 << 32
_LOOK_AHEAD = 6 if WIDTH > 1 else 0  # With one lane, looking ahead costs more time than it saves.


class Subtree(NamedTuple):
    """The board rows that remain to be filled below the queens that are already placed, and their open squares."""

    rows: int  # the number of remaining rows
    columns: int  # a mask of the columns that have no queen yet
    # Every path is less than this. It is 0 if the subtree clearly has no solution, and PATHS if the paths do not fit in
    # 32 bits.
    span: int
    squares: Array  # for each level, a mask of the squares that the queens above the subtree leave open
    units: Array  # for each level, the place value of its digit in a path


def new_row_words() -> Array:
    """Allocate the array in which `subtree_below` stores a `Subtree`'s `squares` (index 0) and `units` (index 1)."""
    return np.zeros((2, MAX_N + 1), np.uint32)


@helper
def subtree_below(allowed: Array, first_row: int, columns: int, left: int, right: int, row_words: Array) -> Subtree:
    """Return the `Subtree` that consists of `first_row` and all later rows. Its arrays are stored in `row_words`.

    `allowed` has a mask for every row of the board. The queens above the subtree occupy `columns`, and attack the
    squares `left` and `right` of `first_row` along the two kinds of diagonal. The result's `span` is 0 if some row or
    unused column has no free square, and PATHS if the paths would not fit in 32 bits. Otherwise it is the product of
    the radices, so every path is less than it. If `span` is 0, the arrays may be only partly filled.
    """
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
    """Return how many later rows `choices` should examine to rule out squares at this level.

    This is the number of rows below the level if that is from 2 to _LOOK_AHEAD, and otherwise 0. It is always 0 at
    level 0.
    """
    ahead = subtree.rows - 1 - level
    return ahead if level > 0 and 2 <= ahead <= _LOOK_AHEAD else 0


@helper
def choices(subtree: Subtree, level: int, ahead: int, columns: Lanes, left: Lanes, right: Lanes) -> Lanes:
    """Return, for the board in each lane, a mask of the squares that are worth trying at this level.

    If `ahead` is 0, these are all the free squares. Otherwise `ahead` is the number of later rows, which are all
    examined too. If a later row has no free square, the mask is 0. An unused column that no later row can fill must be
    filled in this row, so one such column is the only choice (if its square is free), and two leave no choice.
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
    """Place one more queen on each board in the top batch of this level's stack.

    The new boards go on the stack of the next level, unless they have no choices there. A parent stays on its stack if
    it has more squares to try. `ahead` is the number of later rows that `choices` examines for the new boards.
    """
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
    """Write the paths of the subtree's solutions to `paths`, in no particular order.

    Return (the number of solutions, the number of batches of partial boards processed). If there are over MAX_LEAVES
    solutions, stop early and give TOO_MANY as the first number. `stacks` is working memory.

    `subtree.span` must be above 0 and below PATHS, and `paths` must have room for LEAF_CAPACITY entries.
    """
    if subtree.rows < 2:
        paths[0] = 0  # `subtree_below` has already checked that a single remaining row has a free square.
        return 1, 1
    words, sizes, last = stacks.words, stacks.sizes, subtree.rows - 1
    sizes[:] = 0
    words[COLUMNS] = words[LEFT] = words[RIGHT] = words[PATH] = 0
    words[FREE], sizes[0] = subtree.squares[0], 1
    found = batches = level = top = 0
    while top < last:
        ahead = rows_ahead(subtree, level + 1)
        # Passing `ahead` as a constant lets LLVM unroll the look-ahead loop.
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
