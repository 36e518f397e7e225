"""Many boards in one NumPy array.

In a `BoardArray`, `array[row, i]` is the column of the queen in that row of board i. So `array[row]` holds one row of
every board, and is called a *field*. When a search uses symmetry, the array has one more field, `array[n]`, which holds
the size of each board's symmetry class. The code calls that size the board's *orbit*.

In a `Stretch`, `stretch[i]` is board i. It is a transposed `BoardArray`, or a list of tuples if the boards come from
plain Python, so that a short listing needs no NumPy.
"""

import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from queens_core.problem import Problem, Solution
from queens_core.sums import Counts, counts_of_classes
from queens_core.util.lazy import np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    BoardArray = NDArray[np.int8]
    Stretch = list[Solution] | NDArray[np.int8]
else:
    BoardArray = Stretch = Any  # so that importing these types does not load NumPy
_TUPLES_AT_ONCE = 4096  # A caller that wants only a few boards should not pay for converting a whole array.


def boards(arrays: Iterable[BoardArray], n: int) -> Iterator[Solution]:
    """Return each board of the arrays as a tuple of its queens' n columns. A field of class sizes is ignored."""
    return tuples_of(array[:n].T for array in arrays)


def tuples_of(stretches: Iterable[Stretch]) -> Iterator[Solution]:
    for stretch in stretches:
        if isinstance(stretch, list):
            yield from stretch
            continue
        for start in range(0, len(stretch), _TUPLES_AT_ONCE):
            yield from zip(*stretch[start : start + _TUPLES_AT_ONCE].T.tolist(), strict=True)


def between(stretches: Iterable[Stretch], start: int, limit: int | None = None) -> Generator[Stretch, None, int]:
    """Yield at most `limit` boards, from position `start` on. Return the number of boards that were read."""
    seen, stop = 0, sys.maxsize if limit is None else start + limit
    for stretch in stretches if limit != 0 else ():
        if len(wanted := stretch[max(0, start - seen) : stop - seen]):
            yield wanted
        if (seen := seen + len(stretch)) >= stop:
            break
    return seen


def array_counts(array: BoardArray, unique: bool) -> Counts:
    """Return the named sums of an array. With `unique`, each board stands for its whole symmetry class."""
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
