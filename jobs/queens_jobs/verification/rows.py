"""Check stored boards directly against the definitions of a solution and of a symmetry class.

This module shares only the vector operations and the compiling decorators with the search, so a bug in the search
cannot hide itself. It checks a strip of boards at once, with one board in each element of a vector.
"""

from typing import Any

import numpy as np

from queens_core.board_arrays import BoardArray
from queens_core.problem import Problem
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import STRIP, Array, any_lane, greatest, least, load, spread_like, store, where
from queens_jobs.model.errors import RunError

_FAULTS = (  # A board that has several faults is reported with the first of them.
    "has a queen off the board",
    "is not a solution",
    "breaks the job's placed queens or blocked squares",
    "is not the least of its class",
    "has the wrong orbit",
    "does not come after the row before it",
)
_OFF_BOARD, _ATTACKED, _FORBIDDEN, _NOT_LEAST, _WRONG_ORBIT, _OUT_OF_ORDER, _SOUND = range(len(_FAULTS) + 1)
_AT_ONCE = 1 << 14  # so many boards stay in the CPU's cache
Strip = Any


class RowChecker:
    """Checks that the boards of one part are solutions of `problem`, and are in increasing order.

    The part's arrays must be passed in order, because each is compared with the last board of the one before.
    """

    def __init__(self, problem: Problem) -> None:
        n = problem.n
        beside_queens = [(row, other) for row, column in problem.queens for other in range(n) if other != column]
        self._forbidden = np.array([*beside_queens, *problem.blocks], np.int64).reshape(-1, 2)
        # Board 0 of the buffer is the one before the boards that are checked. The last strip may run past them.
        self._buffer = np.full((n + 1, 1 + _AT_ONCE + STRIP), -1, np.int8)
        self._faults, self._scratch = np.empty(_AT_ONCE, np.int8), np.empty((3, n, STRIP), np.int8)

    def first_fault(self, array: BoardArray) -> tuple[int, str] | None:
        """Return the index of the first faulty board in `array` and what is wrong with it, or None if all are correct.

        If `array` includes orbits, each board must also be the least of its symmetry class and have the right orbit.
        """
        buffer = self._buffer[: len(array)]
        for start in range(0, array.shape[1], _AT_ONCE):
            faults = self._faults[: array.shape[1] - start]
            buffer[:, 1 : 1 + len(faults)] = array[:, start : start + _AT_ONCE]
            _find_faults(buffer, len(faults), self._forbidden, self._scratch, self._faults)
            if faults.min() != _SOUND:
                index = int(np.argmax(faults != _SOUND))
                return start + index, _FAULTS[faults[index]]
            buffer[:, 0] = buffer[:, len(faults)]
        return None


def require_sound_sample(problem: Problem, drawn: BoardArray) -> None:
    """Raise RunError unless the `drawn` boards, in any order, are distinct solutions of `problem`."""
    in_order = np.ascontiguousarray(drawn[:, np.lexsort(drawn[::-1])])
    if found := RowChecker(problem).first_fault(in_order):
        index, fault = found
        if fault == _FAULTS[_OUT_OF_ORDER]:
            fault = "was drawn twice"
        raise RunError(f"the sample failed its check and is withheld: {in_order[: problem.n, index].tolist()} {fault}")


# In the helpers, `boards[row]` is a strip: the column of that row's queen in each of STRIP boards.


@helper
def _compare(boards: Array, others: Array, backwards: bool, mirrored: bool) -> Strip:
    """Compare `others` with `boards` lexicographically: positive where the other is later, 0 if equal, else negative.

    `others` are first reflected top to bottom if `backwards` is set, and left to right if `mirrored` is set.
    """
    last = len(boards) - 1
    order = spread_like(load(boards, 0), 0)
    for row in range(last + 1):
        seen = load(others[last - row if backwards else row], 0)
        if mirrored:
            seen = spread_like(seen, last) - seen
        order = where(order == 0, seen - load(boards[row], 0), order)
        if not any_lane(order == 0):
            break
    return order


@helper
def _placing_faults(boards: Array, forbidden: Array) -> Strip:
    """Return each board's first fault among those of its queens' squares, or `_SOUND`."""
    widest = load(boards, 0)
    miss = spread_like(widest, 1)  # becomes 0 if two queens are 0 columns apart, or as many columns as rows
    for row in range(1, len(boards)):
        own = load(boards[row], 0)
        widest = greatest(widest, own)
        for above in range(row):
            other = load(boards[above], 0)
            apart = greatest(own, other) - least(own, other)
            miss = least(miss, least(apart, apart ^ row - above))
    faults = spread_like(miss, _SOUND)
    for square in range(len(forbidden)):
        faults = where(load(boards[forbidden[square, 0]], 0) == forbidden[square, 1], _FORBIDDEN, faults)
    faults = where(miss == 0, _ATTACKED, faults)
    return where((widest < 0) | (spread_like(widest, len(boards) - 1) < widest), _OFF_BOARD, faults)


@helper
def _class_faults(scratch: Array, orbits: Strip) -> Strip:
    """Return `_NOT_LEAST`, `_WRONG_ORBIT` or `_SOUND` for each board in `scratch[0]`. `scratch[1]` is overwritten."""
    boards, transposed = scratch[0], scratch[1]
    for column in range(len(boards)):
        rows = spread_like(orbits, 0)
        for row in range(1, len(boards)):
            rows = where(load(boards[row], 0) == column, row, rows)
        store(transposed[column], 0, rows)
    faults, symmetries = spread_like(orbits, _SOUND), spread_like(orbits, 1)
    for image in range(1, 8):  # The three bits select the seven other rotations and reflections.
        order = _compare(boards, scratch[image >> 2], image & 1, image & 2)
        faults, symmetries = where(order < 0, _NOT_LEAST, faults), where(order == 0, symmetries + 1, symmetries)
    capped = least(orbits, spread_like(orbits, 9))  # so that the product cannot wrap round to 8
    return where(capped * symmetries == 8, faults, least(faults, spread_like(faults, _WRONG_ORBIT)))


@kernel("the verifier")
def _find_faults(buffer: Array, count: int, forbidden: Array, scratch: Array, faults: Array) -> None:
    """Set `faults[i]` to the first fault of the board `buffer[:, 1 + i]`, or to `_SOUND`, for each i below `count`.

    `forbidden` lists the squares where the problem allows no queen. `scratch` has room for three strips of boards.
    """
    boards, before, n = scratch[0], scratch[2], scratch.shape[1]
    for at in range(0, count, STRIP):
        for row in range(n):
            store(before[row], 0, load(buffer[row], at))
            store(boards[row], 0, load(buffer[row], at + 1))
        found = _placing_faults(boards, forbidden)
        if len(buffer) > n:
            found = least(found, _class_faults(scratch, load(buffer[n], at + 1)))
        is_in_order = _compare(boards, before, False, False) < 0
        store(faults, at, where(is_in_order, found, least(found, spread_like(found, _OUT_OF_ORDER))))
