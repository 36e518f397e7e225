"""The kernel that lists solutions in order.

The *walk* is an ordinary scalar backtracking search over the first rows. It places queens until the remaining subtree
is small enough for its paths to fit in 32 bits. Then `lane_search` searches that subtree, `sorting` puts the paths in
order, and `emit` writes the boards.
"""

from typing import NamedTuple

import numpy as np

from queens_core.backtracking.kernels.emit import EmitScratch, emit_boards, new_emit_scratch
from queens_core.backtracking.kernels.lane_search import (
    LEAF_CAPACITY,
    PATHS,
    TOO_MANY,
    new_row_words,
    search,
    subtree_below,
)
from queens_core.backtracking.kernels.sorting import sort
from queens_core.problem import Masks
from queens_core.simd.compiling import kernel
from queens_core.simd.stacks import Stacks, new_stacks
from queens_core.simd.vectors import Array, ones

ARRAY_BOARDS = 1 << 19  # Arrays are large because Python runs, and holds the GIL, between one array and the next.
# This leaves room for the solutions of one more subtree. The extra 64 puts the rows of the array in different cache
# sets.
ARRAY_CAPACITY = ARRAY_BOARDS + LEAF_CAPACITY + 64

# What a walk stores for each row: the three masks of attacked squares, the free squares that it has not tried yet, and
# the column of the current queen.
_COLUMNS, _LEFT, _RIGHT, _UNTRIED, _QUEEN = range(5)


class Walk(NamedTuple):
    """The state of a walk, which is kept between calls of `advance`."""

    allowed: Array  # the mask of each row
    rows: Array  # indexed by board row, and then by _COLUMNS, _LEFT and so on


class Scratch(NamedTuple):
    row_words: Array  # room for the two arrays of the current `Subtree`: each row's open squares and place value
    stacks: Stacks  # the partial boards of the subtree's search
    emitting: EmitScratch  # the paths that the search finds, and room to convert them to boards


def new_scratch() -> Scratch:
    return Scratch(new_row_words(), new_stacks(), new_emit_scratch())


def new_walk(region: Masks) -> Walk:
    """Return the starting state for a search of one region. Pass it to `advance` with row 0."""
    rows = np.zeros((len(region) + 1, 5), np.int64)
    rows[0, _UNTRIED] = region[0]
    return Walk(np.array(region, np.int64), rows)


@kernel("the search")
def advance(
    walk: Walk, row: int, unique: bool, out: Array, written: int, most_effort: int, scratch: Scratch
) -> tuple[int, int]:
    """Continue the search from `row` for a limited amount of work, and append the solutions found to `out`.

    `out` is a `BoardArray` of n + 1 fields, and already holds `written` solutions.

    Return (the row to pass to the next call or -1 if the search is finished, the new number of solutions in `out`).
    The call ends early after `most_effort` batches and steps of the walk, or once `out` holds at least ARRAY_BOARDS
    solutions. It can overshoot that number, so each row of `out` needs room for ARRAY_CAPACITY.
    """
    rows = walk.rows
    effort = 0
    while row >= 0 and written < ARRAY_BOARDS and effort < most_effort:
        untried = rows[row, _UNTRIED]
        if untried == 0:
            row -= 1
            continue
        queen = untried & -untried
        rows[row, _UNTRIED], rows[row, _QUEEN] = untried ^ queen, ones(queen - 1)
        columns = rows[row, _COLUMNS] | queen
        left, right = (rows[row, _LEFT] | queen) << 1, (rows[row, _RIGHT] | queen) >> 1
        effort += 1
        subtree = subtree_below(walk.allowed, row + 1, columns, left, right, scratch.row_words)
        if subtree.span == 0:
            continue
        if subtree.span < PATHS:
            found, batches = search(subtree, scratch.stacks, scratch.emitting.paths)
            effort += batches
            if found > 0:
                sort(scratch.emitting.paths, found)
                written = emit_boards(rows[: row + 1, _QUEEN], subtree, scratch.emitting, found, unique, out, written)
            if found != TOO_MANY:
                continue
        row += 1
        rows[row, _COLUMNS], rows[row, _LEFT], rows[row, _RIGHT] = columns, left, right
        rows[row, _UNTRIED] = subtree.squares[0]
    return row, written
