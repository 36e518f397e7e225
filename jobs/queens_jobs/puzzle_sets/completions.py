"""Count a puzzle's completions, and make minimal puzzles, with one plain backtracking search.

The search chooses the open row with the fewest free squares (the topmost, if several tie), and tries each of those
squares. That order defines a puzzle's effort, so it must never change.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.problem import MAX_N, OPEN
from queens_core.rules import Boards
from queens_core.simd.compiling import kernel, subroutine
from queens_core.simd.vectors import Array, ones

_ENDLESS = 1 << 62
# The search's stack, `walk`, has these fields at each level: bit sets of the open rows, the occupied columns and the
# occupied diagonals in both directions; then the row being filled, and a bit set of its untried columns.
_ROWS, _COLUMNS, _RISING, _FALLING, _ROW, _UNTRIED = range(6)


class Counted(NamedTuple):
    completions: NDArray[np.int64]
    effort: NDArray[np.int64]  # For each puzzle, the number of queens that the search placed.


def count_completions(puzzles: Boards, most_effort: int = _ENDLESS) -> Counted:
    """Count each puzzle's completions. Its givens must not attack each other, which is not checked.

    The search of a puzzle stops once its effort reaches `most_effort`. That puzzle's count may then be too low.
    """
    return _run(np.array(puzzles, np.int8, order="C"), np.empty((len(puzzles), 0), np.int8), most_effort)


def minimal_puzzles(solutions: Boards, orders: Boards) -> Boards:
    """Return a minimal puzzle for each solution, by trying to remove the queens of the rows `orders[i]` in turn."""
    puzzles = np.array(solutions, np.int8, order="C")
    _run(puzzles, np.array(orders, np.int8, order="C"), _ENDLESS)
    return puzzles


def _run(puzzles: Boards, orders: Boards, most_effort: int) -> Counted:
    counted = Counted(*np.zeros((2, len(puzzles)), np.int64))
    _search_each(puzzles, orders, most_effort, np.zeros((MAX_N, 6), np.int64), counted)  # One stack level per row.
    return counted


@kernel("the search of puzzles")
def _search_each(puzzles: Array, orders: Array, most_effort: int, walk: Array, counted: Counted) -> None:
    """Minimise each puzzle in place or, if `orders` has no columns, count each puzzle's completions into `counted`.

    A removed queen is put back if the puzzle has a completion without a queen on that square.
    """
    for index in range(len(puzzles)):
        puzzle = puzzles[index]
        for row in orders[index]:
            column, puzzle[row] = puzzle[row], OPEN
            if _search(puzzle, np.int64(row), np.int64(column), most_effort, walk)[0]:
                puzzle[row] = column
        if orders.shape[1] == 0:
            counted.completions[index], counted.effort[index] = _search(
                puzzle, np.int64(OPEN), np.int64(0), most_effort, walk
            )


@subroutine
def _search(puzzle: Array, blocked_row: int, blocked_column: int, most_effort: int, walk: Array) -> tuple[int, int]:
    """Return `(completions, effort)` for one puzzle. The search gives up once the effort reaches `most_effort`.

    If `blocked_row` is not OPEN, the blocked square stays empty, and the search stops at the first completion.
    """
    n, last = len(puzzle), len(puzzle) - 1
    rows = columns = rising = falling = found = effort = depth = 0
    for row in range(n):
        column = int(puzzle[row])
        if column == OPEN:
            rows |= 1 << row
        else:
            columns, rising, falling = (
                columns | 1 << column,
                rising | 1 << row + column,
                falling | 1 << last + column - row,
            )
    while effort < most_effort:
        if rows == 0:
            found += 1
            if blocked_row != OPEN:
                break
        row, untried, fewest, rest = 0, 0, n + 1, rows
        while rest and fewest:
            other = ones((rest & -rest) - 1)
            rest &= rest - 1
            free = (1 << n) - 1 & ~(columns | rising >> other | falling >> last - other)
            if other == blocked_row:
                free &= ~(1 << blocked_column)
            if ones(free) < fewest:
                row, untried, fewest = other, free, ones(free)
        while untried == 0:
            depth -= 1
            if depth < 0:
                return found, effort
            rows, columns = walk[depth, _ROWS], walk[depth, _COLUMNS]
            rising, falling = walk[depth, _RISING], walk[depth, _FALLING]
            row, untried = walk[depth, _ROW], walk[depth, _UNTRIED]
        if untried & (untried - 1):  # Push the row only if it has another square to come back to.
            walk[depth, _ROWS], walk[depth, _COLUMNS] = rows, columns
            walk[depth, _RISING], walk[depth, _FALLING] = rising, falling
            walk[depth, _ROW], walk[depth, _UNTRIED] = row, untried & (untried - 1)
            depth += 1
        column = ones((untried & -untried) - 1)
        rows ^= 1 << row
        columns, rising, falling = columns | 1 << column, rising | 1 << row + column, falling | 1 << last + column - row
        effort += 1
    return found, effort
