"""The stacks for a depth-first search with SIMD vectors.

Each level (row) of the search has a stack of partial boards, which is processed a *batch* of up to BATCH boards at a
time. A step loads a vector of boards, and places a queen on the lowest free square of each. The new board goes on the
stack of the next level. The parent stays on its own stack if it has more squares to try. No step branches on the data.

A partial board is five words. Four are masks for the row that it fills next: the `columns` that are taken, the squares
attacked along the two kinds of diagonal (`left` and `right`), and the `free` squares still to try. The fifth is its
path.
"""

from typing import NamedTuple

import numpy as np

from queens_core.problem import MAX_N
from queens_core.simd.compiling import helper
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import Array, Lanes, compress, load, mask_bits, ones, store

BATCH = 1024  # A batch has many vectors, since choosing the next batch takes time.
# This is enough because a stack receives boards only while it holds fewer than BATCH, and receives at most BATCH at
# once. The rest is a margin, because a store may write up to a whole vector past the end.
CAPACITY = 2 * BATCH + 3 * 16
# A board is five 32-bit words. Each word has an array of its own within a level, and these are the arrays' offsets.
COLUMNS, LEFT, RIGHT, FREE, PATH = (word * CAPACITY for word in range(5))
LEVEL = 5 * CAPACITY  # the number of words in one level


def aligned(cells: int, dtype: type[np.generic]) -> Array:
    """Return a flat array of `cells` zeros that starts on a cache line, so that vector loads do not straddle lines."""
    size = cells * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype)


class Stacks(NamedTuple):
    # All the stacks in one flat array. words[level * LEVEL + offset + i] is one word of board i of a level, where the
    # offset is COLUMNS, LEFT, RIGHT, FREE or PATH.
    words: Array
    sizes: Array  # the number of boards at each level


def new_stacks() -> Stacks:
    return Stacks(aligned((MAX_N + 1) * LEVEL, np.uint32), np.zeros(MAX_N + 1, np.int64))


@helper
def next_level(sizes: Array, level: int, top: int, levels: int) -> tuple[int, int]:
    """Return the level to process after `level`, and the new value of `top`.

    The choice is the deepest level that has a full batch, or else the shallowest level that has any board. All levels
    before `top` are finished, so the search is over when `top` reaches `levels`.
    """
    if level + 1 < levels and sizes[level + 1] >= BATCH:
        return level + 1, top
    while level > top and sizes[level] < BATCH:
        level -= 1
    while level < levels and sizes[level] == 0:
        level = top = level + 1
    return level, top


@helper
def batch_start(level: int, size: int) -> int:
    """Return the index in `Stacks.words`, on a vector boundary, of the top batch of a stack of `size` boards."""
    return level * LEVEL + max(0, (size - BATCH + WIDTH - 1) & -WIDTH)


@helper
def pop(stacks: Array, at: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Load a vector of boards, without their paths, from index `at` of `Stacks.words`. The stack is not changed."""
    return load(stacks, at + COLUMNS), load(stacks, at + LEFT), load(stacks, at + RIGHT), load(stacks, at + FREE)


@helper
def push(stacks: Array, at: int, keep: Lanes, columns: Lanes, left: Lanes, right: Lanes, free: Lanes) -> int:
    """Pack the boards that the mask `keep` selects at index `at` of `Stacks.words`, and return the new end index.

    Up to a whole vector past the new end is overwritten. The caller must write the paths and update `Stacks.sizes`.
    """
    store(stacks, at + COLUMNS, compress(columns, keep))
    store(stacks, at + LEFT, compress(left, keep))
    store(stacks, at + RIGHT, compress(right, keep))
    store(stacks, at + FREE, compress(free, keep))
    return at + ones(mask_bits(keep))
