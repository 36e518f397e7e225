"""The fast engine: the Python side of `kernels/backtrack.py`."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from queens_core.kernels import backtrack
from queens_core.puzzle import Masks, Solution


def blocks(n: int, regions: Iterable[Masks], unique: bool) -> Iterator[NDArray[np.int8]]:
    """See `queens_core.blocks.blocks`. Each block is overwritten by the next."""
    out = np.empty((n + 1, backtrack.BLOCK_CAPACITY), np.int8)
    scratch = backtrack.new_scratch()
    for region in regions:
        allowed = np.array(region, np.int64)
        walk, row = backtrack.new_walk(allowed), 0
        while row >= 0:
            row, found = backtrack.advance(allowed, walk, row, unique, out, *scratch)
            yield out[: n + unique, :found]


def solve(n: int, allowed: Masks) -> Iterator[Solution]:
    for block in blocks(n, [allowed], unique=False):
        yield from zip(*block.tolist(), strict=True)
