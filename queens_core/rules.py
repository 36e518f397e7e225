"""The rule of attack: for one board in plain Python, and for many boards in NumPy. No search uses this module."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from queens_core.problem import Solution, Square, columns_of
from queens_core.util.lazy import np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Boards = NDArray[np.signedinteger[Any]]  # `boards[i, row]` is a column of board i: a `BoardArray`, transposed
else:
    Boards = Any


def attacking_pair(board: Iterable[int]) -> tuple[Square, Square] | None:
    """Return the squares of the topmost attacked queen and of its topmost attacker, or None. This takes linear time."""
    queens, pairs = list(enumerate(board)), []
    for slope in (-1, 0, 1):
        first_queens: dict[int, Square] = {}
        for row, column in queens:
            if (first := first_queens.setdefault(column + slope * row, (row, column)))[0] != row:
                pairs.append((first, (row, column)))
    return min(pairs, default=None)


def is_solution(board: Iterable[int]) -> bool:
    """Return whether a list of n columns is a solution for the n x n board.

    In a solution, every queen is on the board and no two queens attack each other. An empty list is not a solution.

    Parameters
    ----------
    board
        The column of each row's queen, counted from 0.
    """
    columns = columns_of(board)
    return bool(columns) and is_permutation(columns) and attacking_pair(map(int, columns)) is None


def is_permutation(columns: Solution) -> bool:
    return set(columns) == set(range(len(columns)))


def share_a_column(boards: Boards) -> "NDArray[np.bool_]":
    rising = np.sort(boards, axis=1)
    return np.any(rising[:, 1:] == rising[:, :-1], axis=1)


def share_a_diagonal(boards: Boards) -> "NDArray[np.bool_]":
    """Return for each board whether two queens share a diagonal. The array's type must hold a row plus a column."""
    rows = np.arange(boards.shape[1], dtype=boards.dtype)
    return share_a_column(boards + rows) | share_a_column(boards - rows)
