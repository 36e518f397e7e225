"""Solutions in bulk, from any engine, as NumPy arrays."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from queens_core.engines import solver
from queens_core.puzzle import Masks
from queens_core.symmetry import orbit_size_if_least

Block = NDArray[np.int8]  # block[row, i] is the column of solution i; with symmetry, block[n, i] is its orbit
_PLAIN_BLOCK = 16  # the plain engines are slow, and a caller can only stop between blocks


def blocks(n: int, regions: Iterable[Masks], unique: bool, engine: str) -> Iterator[Block]:
    """Yield the solutions in lexicographic order. A block may be empty, and is valid until the next is asked for."""
    if engine == "lanes":
        from queens_core.engines import lanes

        yield from lanes.blocks(n, regions, unique)
        return
    for region in regions:
        boards = solver(engine)(n, region)
        while some := list(islice(boards, _PLAIN_BLOCK)):
            if unique:
                some = [(*board, size) for board in some if (size := orbit_size_if_least(board))]
            yield np.array(some, np.int8).reshape(-1, n + unique).T
