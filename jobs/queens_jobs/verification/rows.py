"""Check stored boards directly against the definitions of a solution and of a symmetry class.

This module shares only the compiling decorators with the search kernels, so a bug in the search cannot hide itself. The
"orbit" of a board is the size of its symmetry class.

In an array of boards, `array[row, i]` is the column of the queen in that row of board i. If the array includes orbits,
`array[n, i]` is the orbit of board i.
"""

import numpy as np

from queens_core.board_arrays import BoardArray
from queens_core.problem import Problem
from queens_core.simd.compiling import helper, kernel
from queens_jobs.model.errors import RunError

_FAULTS = (
    "has a queen off the board",
    "is not a solution",
    "breaks the job's placed queens or blocked squares",
    "is not the least of its class",
    "has the wrong orbit",
    "does not come after the row before it",
)
_SOUND = -1
_OFF_BOARD, _ATTACKED, _FORBIDDEN, _NOT_LEAST, _WRONG_ORBIT, _OUT_OF_ORDER = range(len(_FAULTS))


class RowChecker:
    """Checks that the boards of one part are solutions of `problem`, and are in increasing order.

    The part's Parquet row groups must be passed to `first_fault` in order. The checker remembers the last board that it
    accepted, so it also checks the order from one row group to the next.
    """

    def __init__(self, problem: Problem) -> None:
        self._forbidden = np.zeros((problem.n, problem.n), np.int8)
        for row, column in problem.queens:
            self._forbidden[row] = np.arange(problem.n) != column
        for square in problem.blocks:
            self._forbidden[square] = 1
        self._previous = np.full(problem.n, -1, np.int8)
        self._scratch = np.zeros((2, problem.n), np.int8)

    def first_fault(self, array: BoardArray) -> tuple[int, str] | None:
        """Return the index of the first faulty board in `array` and what is wrong with it, or None if all are correct.

        Each board must be a solution of the problem, and sort after the board before it. If `array` includes orbits,
        each board must also be the least of its symmetry class and have the right orbit.
        """
        index, fault = _first_fault(array, self._forbidden, self._previous, self._scratch)
        return None if fault == _SOUND else (index, _FAULTS[fault])


def require_sound_sample(problem: Problem, drawn: BoardArray) -> None:
    """Raise RunError unless the `drawn` boards, in any order, are distinct solutions of `problem`.

    If the array includes orbits, each board must also be the least of its symmetry class and have the right orbit.
    """
    in_order = np.ascontiguousarray(drawn[:, np.lexsort(drawn[::-1])])
    if found := RowChecker(problem).first_fault(in_order):
        index, fault = found
        if fault == _FAULTS[_OUT_OF_ORDER]:
            fault = "was drawn twice"
        raise RunError(f"the sample failed its check and is withheld: {in_order[: problem.n, index].tolist()} {fault}")


@helper
def _compare(board: BoardArray, other: BoardArray, backwards: bool, mirrored: bool) -> int:
    """Compare `other` with `board` lexicographically: positive if `other` sorts later, 0 if equal, else negative.

    Both are single boards, which give the queen's column for each row. `other` is first reflected top to bottom if
    `backwards` is set, and left to right if `mirrored` is set.
    """
    last = len(board) - 1
    for row in range(last + 1):
        column = other[np.uint64(last - row if backwards else row)]
        seen = last - column if mirrored else np.int64(column)
        if seen != board[row]:
            return seen - board[row]
    return 0


@kernel("the verifier")
def _first_fault(
    array: BoardArray, forbidden: BoardArray, previous: BoardArray, scratch: BoardArray
) -> tuple[int, int]:
    """Return the index of the first faulty board in `array` and its fault's index in `_FAULTS`, or (0, `_SOUND`).

    `forbidden[row, column]` is nonzero where the problem allows no queen. `previous` holds the board before the first
    one, and is updated to each board that passes. `scratch` is working space for two boards.
    """
    n = len(previous)
    board, transpose = scratch[0], scratch[1]
    for index in range(array.shape[1]):
        columns = rising = falling = repeats = barred = 0
        for row in range(n):
            column = array[row, index]
            if not 0 <= column < n:
                return index, _OFF_BOARD
            one, up, down = 1 << column, 1 << row + column, 1 << row - column + n - 1
            repeats |= columns & one | rising & up | falling & down
            columns, rising, falling = columns | one, rising | up, falling | down
            barred |= forbidden[row, np.uint64(column)]
            board[row], transpose[np.uint64(column)] = column, row
        if repeats or barred:
            return index, _ATTACKED if repeats else _FORBIDDEN
        if len(array) > n:
            symmetries = 1
            # The three bits of `image` select the seven other rotations and reflections of the board.
            for image in range(1, 8):
                order = _compare(board, scratch[image >> 2], image & 1, image & 2)
                if order < 0:
                    return index, _NOT_LEAST
                if order == 0:
                    symmetries += 1
            if array[n, index] * symmetries != 8:
                return index, _WRONG_ORBIT
        if _compare(board, previous, False, False) >= 0:
            return index, _OUT_OF_ORDER
        for row in range(n):
            previous[row] = board[row]
    return 0, _SOUND
