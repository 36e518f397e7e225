"""Puzzles, solutions and answers in bulk: one to a row of an array."""

import numpy as np
from numpy.typing import NDArray

Boards = NDArray[np.int8]
OPEN = -1  # in place of the column of a row with no queen


def from_zero(columns: list[int], n: int) -> list[int]:
    """Return the columns counted from 0, with OPEN for any that is off the board.

    Columns that include n, and do not include 0, are taken to count from 1.
    """
    least, greatest = min(columns), max(columns)
    if least > 0 and greatest == n:
        return [column - 1 for column in columns]
    if least < 0 or greatest >= n:
        return [column if 0 <= column < n else OPEN for column in columns]
    return columns


def queens_of_cells(cells: list[int], n: int) -> list[int] | None:
    """Return the board of n² cells, of which the rarer kind is a queen. Return None if there are over two kinds."""
    if len(kinds := set(cells)) > 2:
        return None
    queen = min(kinds, key=cells.count)
    rows = (cells[start : start + n] for start in range(0, n * n, n))
    return [row.index(queen) if row.count(queen) == 1 else OPEN for row in rows]
