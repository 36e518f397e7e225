"""The `lanes` engine, which is the fast one. It calls the compiled search in `backtracking/kernels/walk.py`."""

from collections.abc import Iterable, Iterator

import numpy as np

from queens_core.backtracking.engines.interface import Engine
from queens_core.backtracking.kernels import walk
from queens_core.board_arrays import BoardArray, Stretch, array_counts
from queens_core.problem import MAX_N, Masks
from queens_core.sums import Counts
from queens_core.util.buffer_pool import BufferPool

# The limits on the work of one call of the kernel. The first call is short, because the caller may want only the first
# solution. Each later call is twice as long, since Python holds the GIL between calls. The longest takes about a tenth
# of a second, so that a cancelled task still stops soon.
_FIRST_EFFORT, _MOST_EFFORT = 1 << 16, 1 << 19
_scratches = BufferPool(walk.new_scratch)
_arrays = BufferPool(lambda: np.empty((MAX_N + 1, walk.ARRAY_CAPACITY), np.int8))


class LanesEngine:
    instant_up_to, slowness = 16, 1

    def stretches(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Stretch]:
        return (array[:n].T for array in self.arrays(n, regions, unique))

    def arrays(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[BoardArray]:
        with _scratches.borrow() as scratch, _arrays.borrow() as largest:
            out, fields = largest[: n + 1], n + 1 if unique else n
            found = 0  # Several regions share one array, since each array costs time under the GIL.
            effort = _FIRST_EFFORT
            for region in regions:
                state, row = walk.new_walk(region), 0
                while row >= 0:
                    row, found = walk.advance(state, row, bool(unique), out, found, effort, scratch)
                    if row >= 0:
                        yield out[:fields, :found]
                        found, effort = 0, min(2 * effort, _MOST_EFFORT)
            yield out[:fields, :found]

    def counts(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Counts]:
        return (array_counts(array, unique) for array in self.arrays(n, regions, unique))


ENGINE: Engine = LanesEngine()
