"""Solutions in bulk, as NumPy arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from queens_core._util.lazy import np
from queens_core.problem import Problem, Solution
from queens_core.sums import Counts, counts_of_classes

# array[row, i] is the column of solution i, and array[row] is a field. With symmetry, field n has the orbits.
if TYPE_CHECKING:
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


def keeping(array: BoardArray, problem: Problem) -> "NDArray[np.bool_]":
    """Which boards have the puzzle's queens, and none on its blocked squares."""
    keeps = np.ones(array.shape[1], bool)
    for row, column in problem.queens:
        keeps &= array[row] == column
    for row, column in problem.blocks:
        keeps &= array[row] != column
    return keeps
