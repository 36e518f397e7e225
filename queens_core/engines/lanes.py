"""The fast engine: the Python side of `kernels/backtrack.py`."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from queens_core.kernels import backtrack
from queens_core.puzzle import MAX_N, Masks, Solution
from queens_core.spares import Spares

_TUPLES_AT_ONCE = 4096
_scratches = Spares(backtrack.new_scratch)
_blocks = Spares(lambda: np.empty((MAX_N + 1, backtrack.BLOCK_CAPACITY), np.int8))


def blocks(n: int, regions: Iterable[Masks], unique: bool) -> Iterator[NDArray[np.int8]]:
    """See `queens_core.blocks.blocks`. Each block is overwritten by the next."""
    with _scratches.borrow() as scratch, _blocks.borrow() as largest:
        out = largest[: n + 1]
        for region in regions:
            allowed = np.array(region, np.int64)
            walk, row = backtrack.new_walk(allowed), 0
            while row >= 0:
                row, found = backtrack.advance(allowed, walk, row, bool(unique), out, scratch)
                yield out[: n + unique, :found]


def solve(n: int, allowed: Masks) -> Iterator[Solution]:
    for block in blocks(n, [allowed], unique=False):
        for start in range(0, block.shape[1], _TUPLES_AT_ONCE):
            yield from zip(*block[:, start : start + _TUPLES_AT_ONCE].tolist(), strict=True)
