"""The enumerator. A plain walk fixes the leading rows, until the paths of the tail that remains fit a word."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.kernels.compiling import kernel
from queens_core.kernels.leaves import Leaves, emit_boards, new_leaves, sort_paths
from queens_core.kernels.stacks import Stacks, new_stacks
from queens_core.kernels.tails import LEAF_CAPACITY, PATHS, TOO_MANY, new_row_words, search, survey
from queens_core.kernels.vectors import Array, ones

BLOCK_ROWS = 1 << 19  # Python runs between blocks, and holds the GIL
BLOCK_CAPACITY = BLOCK_ROWS + LEAF_CAPACITY + 64  # one more tail; the 64 keeps columns in different cache sets
SLICE_EFFORT = 1 << 17  # batches and walk steps before `advance` returns, so that a task can be stopped

_COLUMNS, _LEFT, _RIGHT, _UNTRIED, _QUEEN = range(5)  # the fields of each row of a walk


class Scratch(NamedTuple):
    """The working memory of `advance`."""

    row_words: Array
    stacks: Stacks
    leaves: Leaves


def new_scratch() -> Scratch:
    return Scratch(new_row_words(), new_stacks(), new_leaves())


def new_walk(allowed: NDArray[np.int64]) -> NDArray[np.int64]:
    walk = np.zeros((len(allowed) + 1, 5), np.int64)
    walk[0, _UNTRIED] = allowed[0]
    return walk


@kernel("the search")
def advance(allowed: Array, walk: Array, row: int, unique: bool, out: Array, scratch: Scratch) -> tuple[int, int]:
    """Continue the walk at `row` for one slice. Returns the row to go on from (-1: done) and the solutions in `out`."""
    written = effort = 0
    while row >= 0 and written < BLOCK_ROWS and effort < SLICE_EFFORT:
        untried = walk[row, _UNTRIED]
        if untried == 0:
            row -= 1
            continue
        queen = untried & -untried
        walk[row, _UNTRIED], walk[row, _QUEEN] = untried ^ queen, ones(queen - 1)
        columns = walk[row, _COLUMNS] | queen
        left, right = (walk[row, _LEFT] | queen) << 1, (walk[row, _RIGHT] | queen) >> 1
        effort += 1
        tail = survey(allowed, row + 1, columns, left, right, scratch.row_words)
        if tail.span == 0:
            continue
        if tail.span < PATHS:
            found, batches = search(tail, scratch.stacks, scratch.leaves.paths)
            effort += batches
            if found > 0:
                sort_paths(scratch.leaves, found, tail.span)
                written = emit_boards(walk[: row + 1, _QUEEN], tail, scratch.leaves, found, unique, out, written)
            if found != TOO_MANY:
                continue
        row += 1
        walk[row, _COLUMNS], walk[row, _LEFT], walk[row, _RIGHT] = columns, left, right
        walk[row, _UNTRIED] = tail.squares[0]
    return row, written
