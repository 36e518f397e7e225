"""The fast engine: the Python side of `backtracking/kernels/walk.py`."""

from collections.abc import Iterable, Iterator

import numpy as np

from queens_core._util.buffer_pool import Spares
from queens_core.backtracking.engines.interface import Engine
from queens_core.backtracking.kernels import walk
from queens_core.board_arrays import Block, block_counts, boards
from queens_core.puzzle import MAX_N, Masks, Solution
from queens_core.sums import Counts

_scratches = Spares(walk.new_scratch)
_blocks = Spares(lambda: np.empty((MAX_N + 1, walk.BLOCK_CAPACITY), np.int8))


class LanesEngine:
    quick_up_to = 16

    def solutions(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Solution]:
        return boards(self.blocks(n, regions, unique), n)

    def blocks(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Block]:
        with _scratches.borrow() as scratch, _blocks.borrow() as largest:
            out, lines = largest[: n + 1], n + 1 if unique else n
            found = 0  # regions share a block, since each block costs time under the GIL
            for region in regions:
                state, row = walk.new_walk(region), 0
                while row >= 0:
                    row, found = walk.advance(state, row, bool(unique), out, found, scratch)
                    if row >= 0:
                        yield out[:lines, :found]
                        found = 0
            yield out[:lines, :found]

    def counts(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Counts]:
        return (block_counts(block, unique) for block in self.blocks(n, regions, unique))


ENGINE: Engine = LanesEngine()
