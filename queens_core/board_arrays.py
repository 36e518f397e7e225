"""Many boards in one NumPy array.

In a `BoardArray`, `array[row, i]` is the column of the queen in that row of board i. So `array[row]` holds one row of
every board, and is called a *field*. When a search uses symmetry, the array has one more field, `array[n]`, which holds
the size of each board's symmetry class. The code calls that size the board's *orbit*.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from queens_core._util.lazy import np
from queens_core.problem import Problem, Solution
from queens_core.sums import Counts, counts_of_classes

if TYPE_CHECKING:
    from numpy.typing import NDArray

    BoardArray = NDArray[np.int8]
else:
    BoardArray = Any  # so that importing this type does not load NumPy
_TUPLES_AT_ONCE = 4096  # A caller that wants only a few boards should not pay for converting a whole array.


def boards(arrays: Iterable[BoardArray], n: int) -> Iterator[Solution]:
    """Yield each board of the arrays as a tuple of its queens' n columns. A field of class sizes is ignored."""
    for array in arrays:
        for start in range(0, array.shape[1], _TUPLES_AT_ONCE):
            yield from zip(*array[:n, start : start + _TUPLES_AT_ONCE].tolist(), strict=True)


def array_counts(array: BoardArray, unique: bool) -> Counts:
    """Return the number of solutions that an array stands for, under the name "total".

    With `unique`, each board stands for its whole symmetry class, and the result also has the number of classes of each
    size, under names such as "orbit_8".
    """
    if not unique:
        return {"total": array.shape[1]}
    symmetric = array[-1][(array[-1] != 8).nonzero()].tolist()  # Symmetric boards are rare in a large array.
    return counts_of_classes({8: array.shape[1] - len(symmetric), **Counter(symmetric)})


def keeping(array: BoardArray, problem: Problem) -> "NDArray[np.bool_]":
    """Return a flag for each board: True if it has all the problem's placed queens and avoids the blocked squares."""
    keeps = np.ones(array.shape[1], bool)
    for row, column in problem.queens:
        keeps &= array[row] == column
    for row, column in problem.blocks:
        keeps &= array[row] != column
    return keeps
