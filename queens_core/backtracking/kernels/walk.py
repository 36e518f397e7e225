"""The enumerator. A plain walk fixes the leading rows, until the paths of the subtree that remains fit a word."""

from typing import NamedTuple

import numpy as np

from queens_core.backtracking.kernels.emit import EmitScratch, emit_boards, new_emit_scratch, sort_paths
from queens_core.backtracking.kernels.lane_search import (
    LEAF_CAPACITY,
    PATHS,
    TOO_MANY,
    new_row_words,
    search,
    subtree_below,
)
from queens_core.problem import Masks
from queens_core.simd.compiling import kernel
from queens_core.simd.stacks import Stacks, new_stacks
from queens_core.simd.vectors import Array, ones

ARRAY_BOARDS = 1 << 19  # Python runs between arrays, and holds the GIL
ARRAY_CAPACITY = ARRAY_BOARDS + LEAF_CAPACITY + 64  # one more subtree; the 64 keeps columns in different cache sets
SLICE_EFFORT = 1 << 17  # batches and walk steps before `advance` returns, so that a task can be stopped

_COLUMNS, _LEFT, _RIGHT, _UNTRIED, _QUEEN = range(5)  # the fields of each row of a walk


class Walk(NamedTuple):
    allowed: Array  # the squares of each row
    rows: Array


class Scratch(NamedTuple):
    """The working memory of `advance`."""

    row_words: Array
    stacks: Stacks
    emitting: EmitScratch


def new_scratch() -> Scratch:
    return Scratch(new_row_words(), new_stacks(), new_emit_scratch())


def new_walk(region: Masks) -> Walk:
    rows = np.zeros((len(region) + 1, 5), np.int64)
    rows[0, _UNTRIED] = region[0]
    return Walk(np.array(region, np.int64), rows)


@kernel("the search")
def advance(walk: Walk, row: int, unique: bool, out: Array, written: int, scratch: Scratch) -> tuple[int, int]:
    """Continue the walk at `row` for one slice, after the `written` solutions in `out`.

    Returns the row to go on from (-1: done), and the solutions in `out` now.
    """
    rows = walk.rows
    effort = 0
    while row >= 0 and written < ARRAY_BOARDS and effort < SLICE_EFFORT:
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
                sort_paths(scratch.emitting, found, subtree.span)
                written = emit_boards(rows[: row + 1, _QUEEN], subtree, scratch.emitting, found, unique, out, written)
            if found != TOO_MANY:
                continue
        row += 1
        rows[row, _COLUMNS], rows[row, _LEFT], rows[row, _RIGHT] = columns, left, right
        rows[row, _UNTRIED] = subtree.squares[0]
    return row, written
