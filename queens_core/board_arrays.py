"""Solutions in bulk, as NumPy arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from queens_core.puzzle import Solution
from queens_core.sums import Counts, counts_of_classes

# array[row, i] is the column of solution i; with symmetry, array[n, i] is its orbit.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    BoardArray = NDArray[np.int8]
else:
    BoardArray = Any  # so that naming an array does not load NumPy
_TUPLES_AT_ONCE = 4096  # a short listing should not pay for a whole array


def boards(arrays: Iterable[BoardArray], n: int) -> Iterator[Solution]:
    for array in arrays:
        for start in range(0, array.shape[1], _TUPLES_AT_ONCE):
            yield from zip(*array[:n, start : start + _TUPLES_AT_ONCE].tolist(), strict=True)


def array_counts(array: BoardArray, unique: bool) -> Counts:
    if not unique:
        return {"total": array.shape[1]}
    symmetric = array[-1][(array[-1] != 8).nonzero()].tolist()  # rare, in any array large enough to matter
    return counts_of_classes({8: array.shape[1] - len(symmetric), **Counter(symmetric)})
