"""A board of any size as an array with the column of each row's queen: the formula for one, and the check of one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from queens_core.problem import OPEN, Problem
from queens_core.rules import share_a_column, share_a_diagonal

Columns = NDArray[np.int32]


@dataclass(frozen=True)
class Partial:
    """A board to complete. Its queens do not attack each other."""

    columns: Columns  # OPEN for a row that has no queen yet
    blocks: NDArray[np.int64]  # row * n + column for each blocked square, in rising order

    @classmethod
    def of(cls, problem: Problem) -> "Partial":
        queens, blocks = (np.array(squares, np.int64).reshape(-1, 2).T for squares in (problem.queens, problem.blocks))
        columns = np.full(problem.n, OPEN, np.int32)
        columns[queens[0]] = queens[1]
        return cls(columns, blocks[0] * problem.n + blocks[1])

    @cached_property
    def open_rows(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.columns == OPEN)

    @cached_property
    def open_columns(self) -> NDArray[np.int64]:
        return np.delete(np.arange(len(self.columns)), self.columns[self.columns != OPEN])


def constructed(n: int) -> Columns:
    """Return the classical staircase solution. The caller must not pass 2 or 3, which have none.

    The queens take the odd columns and then the even ones. If n % 6 is 2 or 3, a few columns must move elsewhere.
    """
    odd, even = np.arange(1, n, 2, dtype=np.int32), np.arange(0, n, 2, dtype=np.int32)
    if n % 6 == 2:
        return np.concatenate([odd, even[[1, 0]], even[3:], even[2:3]])
    if n % 6 == 3:
        return np.concatenate([np.roll(odd, -1), np.roll(even, -2)])
    return np.concatenate([odd, even])


def is_completion(board: Columns, problem: Problem) -> bool:
    """Return whether a board is a solution that has the problem's queens and avoids its blocked squares."""
    if board.min() < 0 or board.max() >= len(board) or share_a_column(board[None]) or share_a_diagonal(board[None]):
        return False
    has_queens = all(board[row] == column for row, column in problem.queens)
    return has_queens and all(board[row] != column for row, column in problem.blocks)
