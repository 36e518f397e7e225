"""Solutions in bulk, as NumPy arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from queens_core.puzzle import Solution
from queens_core.sums import Counts, counts_of_classes

# block[row, i] is the column of solution i; with symmetry, block[n, i] is its orbit.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Block = NDArray[np.int8]
else:
    Block = Any  # so that naming a block does not load NumPy
_TUPLES_AT_ONCE = 4096  # a short listing should not pay for a whole block


def boards(blocks: Iterable[Block], n: int) -> Iterator[Solution]:
    for block in blocks:
        for start in range(0, block.shape[1], _TUPLES_AT_ONCE):
            yield from zip(*block[:n, start : start + _TUPLES_AT_ONCE].tolist(), strict=True)


def block_counts(block: Block, unique: bool) -> Counts:
    if not unique:
        return {"total": block.shape[1]}
    symmetric = block[-1][(block[-1] != 8).nonzero()].tolist()  # rare, in any block large enough to matter
    return counts_of_classes({8: block.shape[1] - len(symmetric), **Counter(symmetric)})
