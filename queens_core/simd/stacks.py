"""Depth-first search in lanes: one stack of partial boards for each level, worked a batch at a time.

A step takes a vector of boards and gives each its lowest free square. The child goes to the stack below;
the parent stays if it has more squares to try. No step branches on what it finds.
"""

from typing import NamedTuple

import numpy as np

from queens_core.problem import MAX_N
from queens_core.simd.compiling import helper
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import Array, Lanes, compress, load, mask_bits, ones, store

BATCH = 512
# A stack only receives boards while it holds under BATCH, at most BATCH at once; a store spills up to a vector.
CAPACITY = 2 * BATCH + 3 * 16
COLUMNS, LEFT, RIGHT, FREE, PATH = (word * CAPACITY for word in range(5))  # where each word of a board lies
LEVEL = 5 * CAPACITY


def aligned(cells: int, dtype: type[np.generic]) -> Array:
    """Zeros that begin on a cache line, so that vector loads do not straddle two."""
    size = cells * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype)


class Stacks(NamedTuple):
    words: Array  # LEVEL of them for each level
    sizes: Array  # the number of boards at each level


def new_stacks() -> Stacks:
    return Stacks(aligned((MAX_N + 1) * LEVEL, np.uint32), np.zeros(MAX_N + 1, np.int64))


@helper
def next_level(sizes: Array, level: int, top: int, levels: int) -> tuple[int, int]:
    """The deepest level with a full batch, else the first with any board. Levels above `top` are exhausted.

    The search is over when `top` reaches `levels`.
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
    """Where the top batch of a stack begins: at most BATCH boards down, on a vector boundary."""
    return level * LEVEL + max(0, (size - BATCH + WIDTH - 1) & -WIDTH)


@helper
def pop(stacks: Array, at: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    return load(stacks, at + COLUMNS), load(stacks, at + LEFT), load(stacks, at + RIGHT), load(stacks, at + FREE)


@helper
def push(stacks: Array, at: int, keep: Lanes, columns: Lanes, left: Lanes, right: Lanes, free: Lanes) -> int:
    """Append the kept boards, and return the new end of the stack."""
    store(stacks, at + COLUMNS, compress(columns, keep))
    store(stacks, at + LEFT, compress(left, keep))
    store(stacks, at + RIGHT, compress(right, keep))
    store(stacks, at + FREE, compress(free, keep))
    return at + ones(mask_bits(keep))
