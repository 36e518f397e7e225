"""Finding one solution for a board of any size, by a formula or by local search. A board is an array of columns."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from queens_core._util.lazy import Library
from queens_core.problem import Square

Columns = NDArray[np.int32]

_ATTEMPTS, _ROUNDS = 50, 200
# The first rounds accept only swaps that reduce the number of attacks. Later rounds accept any swap that adds none, so
# that the search can escape from a dead end.
_STRICT_ROUNDS = 3
_swaps = Library("queens_core.one_solution.kernels.swaps")  # imported lazily, because the formula needs no Numba


def constructed(n: int) -> Columns:
    """Return the classical staircase solution, which exists for every n but 2 and 3.

    The queens take the odd columns and then the even columns. That fails only if n leaves 2 or 3 when it is divided
    by 6, and then moving a few columns to other places mends it. The caller must not pass 2 or 3, which are not
    checked for.
    """
    odd, even = np.arange(1, n, 2, dtype=np.int32), np.arange(0, n, 2, dtype=np.int32)
    if n % 6 == 2:
        return np.concatenate([odd, even[[1, 0]], even[3:], even[2:3]])
    if n % 6 == 3:
        return np.concatenate([np.roll(odd, -1), np.roll(even, -2)])
    return np.concatenate([odd, even])


def by_local_search(n: int, queens: Sequence[Square], seed: int) -> Columns | None:
    """Return a solution that includes the given queens, or None if the search gives up.

    `queens` are (row, column) squares that do not attack each other. Giving up does not prove that there is no
    solution.
    """
    rows, columns = np.array(queens, np.int32).reshape(-1, 2).T
    every, board = np.arange(n, dtype=np.int32), np.empty(n, np.int32)
    state = np.array([random.Random(seed).getrandbits(64)], np.uint64)
    for _ in range(_ATTEMPTS):
        rising, falling = np.zeros((2, 2 * n - 1), np.int32)
        rising[rows + columns] = falling[rows - columns + n - 1] = 1
        search = _swaps.Search(np.delete(every, rows), np.delete(every, columns), rising, falling, state)
        _swaps.place_all(search)
        if any(_swaps.improve(search, -1 if index < _STRICT_ROUNDS else 0) == 0 for index in range(_ROUNDS)):
            board[rows], board[search.rows] = columns, search.columns
            return board
    return None


def is_completion(board: Columns, queens: Sequence[Square], blocks: Sequence[Square]) -> bool:
    """Return whether a board is a solution that includes the given queens and avoids the blocked squares.

    The check takes linear time, and shares no code with any search.
    """
    n, rows = len(board), np.arange(len(board), dtype=np.int32)
    if board.min() < 0 or board.max() >= n:
        return False
    for lines in (board, rows + board, rows - board + n - 1):
        is_taken = np.zeros(2 * n, bool)
        is_taken[lines] = True
        if np.count_nonzero(is_taken) < n:
            return False
    return all(board[row] == column for row, column in queens) and all(board[row] != column for row, column in blocks)
