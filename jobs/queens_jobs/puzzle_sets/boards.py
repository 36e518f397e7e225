"""Represent puzzles, solutions and answers, each as the column of the queen in every row of the board.

A row that has no queen is "open", and holds OPEN (-1) in place of a column.
"""

import numpy as np
from numpy.typing import NDArray

Boards = NDArray[np.int8]  # `boards[i, row]` is the column of the queen in that row of board i.
OPEN = -1  # Stands in for the column of a row that has no queen.


def from_zero(columns: list[int], n: int) -> list[int]:
    """Return the columns renumbered to count from 0, with OPEN for any column that is off the board.

    The columns are taken to count from 1 if all are from 1 to `n` and one equals `n`. For example, with n=4,
    [2, 4, 1, 3] becomes [1, 3, 0, 2]. `columns` must not be empty.
    """
    least, greatest = min(columns), max(columns)
    if least > 0 and greatest == n:
        return [column - 1 for column in columns]
    if least < 0 or greatest >= n:
        return [column if 0 <= column < n else OPEN for column in columns]
    return columns


def queens_of_cells(cells: list[int], n: int) -> list[int] | None:
    """Return the column of each row's queen, given the n² cells of a board listed row by row.

    The rarer of the two cell values means a queen. A row that does not have exactly one queen gives OPEN. Return None
    if the cells have more than two distinct values.
    """
    if len(kinds := set(cells)) > 2:
        return None
    queen = min(kinds, key=cells.count)
    rows = (cells[start : start + n] for start in range(0, n * n, n))
    return [row.index(queen) if row.count(queen) == 1 else OPEN for row in rows]
