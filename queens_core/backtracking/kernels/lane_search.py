"""Searching a subtree with SIMD vectors, one board to a lane. The walk has already placed the queens above it.

Each board carries its history in one 32-bit word, called its path. The path has one digit for each row of the subtree,
which says which of the row's `choices` the board took: 0 for the first, 1 for the second, and so on. The digits form a
mixed-radix number, in which a row's radix is the most choices that the row can have. With the radices r0, r1, r2:

    path = (digit 0 * r1 + digit 1) * r2 + digit 2        under 2^32

Paths sort in the same order as their boards, and replaying the choices of a path rebuilds the board.

A *level* is a row of the subtree, counted from 0. A partial board is three masks for the row that it fills next: the
`columns` that are taken, and the squares that are attacked along the two kinds of diagonal, `left` and `right`. Each
level has a stack of partial boards, and a step processes a *batch* of up to BATCH boards from the top of one stack.

Nearly half of a step's time goes to compressing and storing ten vectors. The rest depends on the length of the chain of
instructions that decides which children survive. So more pruning does not pay, because it lengthens that chain. Nor
does keeping the parents in registers, because refilling idle lanes costs more than the stores that it saves.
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
from queens_core.simd.vectors import (
    Array,
    Lanes,
    compress,
    least,
    load,
    mask_bits,
    ones,
    spread,
    spread_like,
    store,
    where,
)

MAX_LEAVES = 1 << 14  # If a subtree has more solutions, the search gives up, and the walk fills one more row itself.
# The limit is only checked after each batch, and a batch adds up to two solutions for each board. The third BATCH is a
# margin, because whole vectors are read and written.
LEAF_CAPACITY = MAX_LEAVES + 3 * BATCH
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

    The queens above it occupy `columns`, and attack the squares `left` and `right` of `first_row`. If the result's
    `span` is 0, its arrays may be only partly filled.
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
    """Return how many later rows `choices` should examine to rule out squares at this level."""
    ahead = subtree.rows - 1 - level
    return ahead if level > 0 and 2 <= ahead <= _LOOK_AHEAD else 0


@helper
def _unattacked(subtree: Subtree, level: int, attacked: Lanes) -> Lanes:
    return (attacked ^ -1) & subtree.squares[np.uint64(level)]


@helper
def choices(subtree: Subtree, level: int, ahead: int, columns: Lanes, left: Lanes, right: Lanes) -> tuple[Lanes, Lanes]:
    """Return, for the board in each lane, (the squares to try at this level, whether the board is worth continuing).

    The squares mean nothing for a board that is not worth continuing. The vectors may also be tiles.

    If `ahead` is 0, the squares are all the free ones, and a board is worth continuing if it has any. Otherwise `ahead`
    is the number of later rows, which are all examined too, and each must have a free square. An unused column is
    *urgent* if no later row can fill it. If one column is urgent, it is the only choice in this row. If two or more are
    urgent, the board has no solution.
    """
    free = _unattacked(subtree, level, columns | left | right)
    if ahead == 0:
        return free, free != 0
    scarcest, covered = spread_like(free, -1), columns
    for distance in range(1, ahead + 1):
        later = _unattacked(subtree, level + distance, left << distance | right >> distance)
        scarcest, covered = least(scarcest, later & (columns ^ -1)), covered | later
    urgent = covered ^ subtree.columns
    free = where(urgent == 0, free, free & urgent)
    return free, least(scarcest, where(urgent & (urgent - 1) == 0, free, 0)) != 0


@helper
def _pad(stacks: Stacks, level: int) -> int:
    """Write a vector of dummy boards after the last board of a level's stack, and return the index where it begins.

    A dummy has every column taken, so it has no free square and no child. A loop over the stack thus needs no mask for
    the lanes past the end.
    """
    end = level * LEVEL + stacks.sizes[level]
    store(stacks.words, end + COLUMNS, spread(-1))
    store(stacks.words, end + FREE, spread(0))
    return end


@helper
def _step(subtree: Subtree, stacks: Stacks, level: int, ahead: int) -> None:
    """Place one more queen on each board in the top batch of this level's stack.

    A child goes on the next level's stack unless `choices` rules it out. A parent stays if it has more squares to try.
    """
    words, sizes, unit = stacks.words, stacks.sizes, subtree.units[level]
    here, below, end = level * LEVEL, (level + 1) * LEVEL, _pad(stacks, level)
    stay, descend = batch_start(level, sizes[level]), below + sizes[level + 1]
    for at in range(stay, end, WIDTH):
        columns, left, right, free = pop(words, at)
        path = load(words, at + PATH)
        rest = free & (free - 1)
        queen = free ^ rest
        # The parent is stored first, because the portable tier has too few registers to hold both it and the child.
        store(words, stay + PATH, compress(path + unit, rest != 0))
        stay = push(words, stay, rest != 0, columns, left, right, rest)

        columns, left, right = columns | queen, (left | queen) << 1, (right | queen) >> 1
        free, descends = choices(subtree, level + 1, ahead, columns, left, right)
        store(words, descend + PATH, compress(path, descends))
        descend = push(words, descend, descends, columns, left, right, free)
    sizes[level], sizes[level + 1] = stay - here, descend - below


@helper
def _finish(subtree: Subtree, stacks: Stacks, paths: Array, found: int) -> int:
    """Complete every board that lacks only its last two rows, and remove those boards from their stack.

    The paths of the solutions are appended to the `found` entries of `paths`. Return the new number of entries. Such a
    board has two unused columns, so it has at most two choices, and each choice gives at most one solution. The last
    row has no choice to record, so the digit of the row before it has the place value 1.
    """
    words, level = stacks.words, subtree.rows - 2
    for at in range(level * LEVEL, _pad(stacks, level), WIDTH):
        columns, left, right, free = pop(words, at)
        last_row = _unattacked(subtree, level + 1, columns | left << 1 | right >> 1)
        for digit in range(2):
            rest = free & (free - 1)
            queen, free = free ^ rest, rest
            unattacked = ((queen | queen << 1 | queen >> 1) ^ -1) & last_row
            is_solution = least(queen, unattacked) != 0
            store(paths, found, compress(load(words, at + PATH) + digit, is_solution))
            found += ones(mask_bits(is_solution))
    stacks.sizes[level] = 0
    return found


@helper
def search(subtree: Subtree, stacks: Stacks, paths: Array) -> tuple[int, int]:
    """Write the paths of the subtree's solutions to `paths`, in no particular order.

    Return (the number of solutions, the number of calls of `_step`). If there are over MAX_LEAVES solutions, stop
    early and give TOO_MANY as the first number. `stacks` is working memory.

    `subtree.span` must be above 0 and below PATHS, and `paths` must have room for LEAF_CAPACITY entries.
    """
    if subtree.rows < 2:
        paths[0] = 0  # `subtree_below` has already checked that a single remaining row has a free square.
        return 1, 1
    words, sizes, stepped_levels = stacks.words, stacks.sizes, subtree.rows - 2
    sizes[:] = 0
    words[COLUMNS] = words[LEFT] = words[RIGHT] = words[PATH] = 0
    words[FREE], sizes[0] = subtree.squares[0], 1
    found = batches = level = top = 0
    while True:
        if sizes[stepped_levels] > 0:
            found = _finish(subtree, stacks, paths, found)
        if found > MAX_LEAVES:
            return TOO_MANY, batches
        level, top = next_level(sizes, level, top, stepped_levels)
        if top == stepped_levels:
            return found, batches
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
