"""The enumerator. A plain walk fixes the leading rows; the rows that remain, the tail, are searched in lanes.

A board in a lane carries one word of history, its path: for each row of the tail, which of the free squares
it took (first, second, ...), as one digit of a mixed-radix number. Paths sort as boards do, and replaying one
gives the board back.
"""

import numpy as np
from numpy.typing import NDArray

from queens_core.kernels.compiling import helper, kernel
from queens_core.kernels.leaves import BOARDS_CELLS, emit_boards, sort_paths
from queens_core.kernels.stacks import (
    BATCH,
    COLUMNS,
    FREE,
    LEFT,
    LEVEL,
    PATH,
    RIGHT,
    aligned,
    batch_start,
    new_stacks,
    next_level,
    pop,
    push,
)
from queens_core.kernels.tier import WIDTH
from queens_core.kernels.vectors import Array, compress, lane_index, least, load, ones, store
from queens_core.puzzle import MAX_N

MAX_LEAVES = 1 << 14  # a tail with more solutions is given up, and split by its first row
LEAF_CAPACITY = MAX_LEAVES + 2 * BATCH  # the limit is checked after each batch
BLOCK_ROWS = 1 << 14
BLOCK_CAPACITY = BLOCK_ROWS + LEAF_CAPACITY + 64  # one more tail; the 64 keeps columns in different cache sets
SLICE_EFFORT = 1 << 15  # batches and walk steps before `advance` returns, so that a task can be stopped
LOOK_AHEAD = 6 if WIDTH > 1 else 0  # with one lane, looking ahead costs more than it prunes

_WORD = 1 << 32
_COLUMNS, _LEFT, _RIGHT, _UNTRIED, _QUEEN = range(5)  # the fields of each row of a walk


def new_walk(allowed: NDArray[np.int64]) -> NDArray[np.int64]:
    walk = np.zeros((len(allowed) + 1, 5), np.int64)
    walk[0, _UNTRIED] = allowed[0]
    return walk


def new_scratch() -> tuple[Array, ...]:
    """The working memory of `advance`."""
    squares, units, buckets = (np.zeros(cells, np.uint32) for cells in (MAX_N + 1, MAX_N + 1, 256))
    paths, spare, boards = (aligned(cells, np.uint32) for cells in (LEAF_CAPACITY, LEAF_CAPACITY, BOARDS_CELLS))
    return (*new_stacks(), squares, units, paths, spare, buckets, boards)


@helper
def _step(stacks: Array, sizes: Array, level: int, squares: Array, unit: int, wanted: int, ahead: int) -> None:
    """Advance one batch. A child survives if the next row and `ahead` more each have a free square.

    When those are all the rows left, `wanted` holds the tail's columns, and each needs a queen or a free square.
    """
    here, below = level * LEVEL, (level + 1) * LEVEL
    end = here + sizes[level]
    stay, descend = batch_start(level, sizes[level]), below + sizes[level + 1]
    for at in range(stay, end, WIDTH):
        live = lane_index() < end - at
        columns, left, right, free = pop(stacks, at)
        path = load(stacks, at + PATH)
        rest = free & (free - 1)
        keep = (rest != 0) & live
        store(stacks, stay + PATH, compress(path + unit, keep))
        stay = push(stacks, stay, keep, columns, left, right, rest)

        queen = free ^ rest
        columns, left, right = columns | queen, (left | queen) << 1, (right | queen) >> 1
        free = ((columns | left | right) ^ -1) & squares[np.uint64(level + 1)]
        scarcest, covered = free, columns | free
        for distance in range(1, ahead + 1):
            later = ((columns | left << distance | right >> distance) ^ -1) & squares[np.uint64(level + 1 + distance)]
            scarcest, covered = least(scarcest, later), covered | later
        keep = (scarcest != 0) & live
        if ahead:
            keep = keep & (covered == wanted)
        store(stacks, descend + PATH, compress(path, keep))
        descend = push(stacks, descend, keep, columns, left, right, free)
    sizes[level], sizes[level + 1] = stay - here, descend - below


@helper
def _search_tail(
    rows: int, wanted: int, squares: Array, units: Array, stacks: Array, sizes: Array, paths: Array
) -> tuple[int, int]:
    """Collect the paths of the tail's solutions. Returns their number (-1 if too many) and the effort spent."""
    if rows < 2:
        paths[0] = 0  # the walk has seen that a last row has its square
        return 1, 1
    sizes[:] = 0
    stacks[COLUMNS] = stacks[LEFT] = stacks[RIGHT] = stacks[PATH] = 0
    stacks[FREE], sizes[0] = squares[0], 1
    last = rows - 1
    found = effort = level = top = 0
    while top < last:
        unit, ahead = units[level], last - level - 1
        # A literal distance lets LLVM unroll the look-ahead at the levels that hold most of the boards.
        if ahead > LOOK_AHEAD or ahead < 2:
            _step(stacks, sizes, level, squares, unit, wanted, 0)
        elif ahead == 2:
            _step(stacks, sizes, level, squares, unit, wanted, 2)
        elif ahead == 3:
            _step(stacks, sizes, level, squares, unit, wanted, 3)
        elif ahead == 4:
            _step(stacks, sizes, level, squares, unit, wanted, 4)
        elif ahead == 5:
            _step(stacks, sizes, level, squares, unit, wanted, 5)
        else:
            _step(stacks, sizes, level, squares, unit, wanted, 6)
        effort += 1
        for leaf in range(0, sizes[last], WIDTH):  # a free square in the last row is a solution
            store(paths, found + leaf, load(stacks, last * LEVEL + PATH + leaf))
        found += sizes[last]
        sizes[last] = 0
        if found > MAX_LEAVES:
            return -1, effort
        level, top = next_level(sizes, level, top, last)
    return found, effort


@helper
def _survey_tail(allowed: Array, row: int, columns: int, left: int, right: int, squares: Array, units: Array) -> int:
    """Fill in the open squares of the rows from `row` on, and the place value of each row's digit in a path.

    Returns how many paths there can be (capped once they outgrow a word), or 0 if a row or column cannot be filled.
    """
    n = len(allowed)
    span, covered = 1, columns
    for level in range(n - row - 1, -1, -1):
        free = allowed[row + level] & ~(columns | left << level | right >> level)
        if free == 0:
            return 0
        squares[level], units[level] = free, span
        covered |= free
        span = min(span * min(ones(free), n - row - level), _WORD)
    return span if covered == (1 << n) - 1 else 0


@kernel("the search")
def advance(
    allowed: Array,
    walk: Array,
    row: int,
    unique: bool,
    out: Array,
    stacks: Array,
    sizes: Array,
    squares: Array,
    units: Array,
    paths: Array,
    spare: Array,
    buckets: Array,
    boards: Array,
) -> tuple[int, int]:
    """Continue the walk at `row` for one slice. Returns the row to go on from (-1: done) and the solutions in `out`."""
    n = len(allowed)
    written = effort = 0
    while row >= 0 and written < BLOCK_ROWS and effort < SLICE_EFFORT:
        untried = walk[row, _UNTRIED]
        if untried == 0:
            row -= 1
            continue
        queen = untried & -untried
        walk[row, _UNTRIED], walk[row, _QUEEN] = untried ^ queen, ones(queen - 1)
        columns, left, right = walk[row, _COLUMNS] | queen, (walk[row, _LEFT] | queen) << 1, walk[row, _RIGHT] | queen
        right >>= 1
        effort += 1
        span = _survey_tail(allowed, row + 1, columns, left, right, squares, units)
        if span == 0:
            continue
        if span < _WORD:
            wanted = columns ^ ((1 << n) - 1)
            found, spent = _search_tail(n - row - 1, wanted, squares, units, stacks, sizes, paths)
            effort += spent
            if found > 0:
                sort_paths(paths, spare, found, span, buckets)
                written = emit_boards(
                    walk[: row + 1, _QUEEN], squares, units, paths, found, unique, boards, out, written
                )
            if found >= 0:
                continue
        row += 1
        walk[row, _COLUMNS], walk[row, _LEFT], walk[row, _RIGHT], walk[row, _UNTRIED] = columns, left, right, squares[0]
    return row, written
