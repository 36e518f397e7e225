"""Local search by swapping the columns of two queens, after Sosic and Gu (1994).

Every row and every column always holds one queen, so queens can attack each other only along the diagonals.
"""

from typing import NamedTuple

import numpy as np

from queens_core.one_solution.kernels.random_numbers import random_below
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import Array

_FIRST_TRIES = 200  # tries for each row to find a column that no earlier queen attacks
_SWAP_TRIES = 1000  # swaps to try for each attacked queen in one round


class Search(NamedTuple):
    rows: Array  # the rows whose queens may move, that is, the rows without a queen placed by the user
    columns: Array  # the column of the queen in each of `rows`
    rising: Array  # the number of queens on each rising diagonal, indexed by row + column
    falling: Array  # the same for each falling diagonal, indexed by row - column + n - 1
    blocks: Array  # as in `Partial`
    random: Array


@helper
def _is_blocked(search: Search, row: int, column: int) -> bool:
    square, low, high = row * (len(search.falling) // 2 + 1) + column, 0, len(search.blocks)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if search.blocks[middle] < square else (low, middle)
    return low < len(search.blocks) and search.blocks[low] == square


@helper
def _queens_in_line(search: Search, row: int, column: int) -> int:
    """Return the number of queens on a square's two diagonals. A queen on the square counts twice, and a block once."""
    last = len(search.falling) // 2
    return int(search.rising[row + column] + search.falling[row - column + last]) + _is_blocked(search, row, column)


@helper
def _change(search: Search, index: int, queens: int) -> None:
    """Add `queens` (1 or -1) to the counts of both diagonals of the queen in row `search.rows[index]`."""
    row, column, last = search.rows[index], search.columns[index], len(search.falling) // 2
    search.rising[row + column] += queens
    search.falling[row - column + last] += queens


@helper
def _swap(search: Search, one: int, other: int) -> int:
    """Swap the columns of two queens, given by index, and return the change in the number of attacking pairs."""
    rows, columns, more = search.rows, search.columns, 0
    for index in (one, other):
        _change(search, index, -1)
        more -= _queens_in_line(search, rows[index], columns[index])
    columns[one], columns[other] = columns[other], columns[one]
    for index in (one, other):
        more += _queens_in_line(search, rows[index], columns[index])
        _change(search, index, 1)
    return more


@kernel("the local search")
def place_all(search: Search) -> None:
    """Make the starting position: give each row a random unused column, preferring one that is not attacked.

    On entry, `search.columns` must hold the unused columns, and the diagonals must count only the user's queens.
    """
    rows, columns = search.rows, search.columns
    for index in range(len(rows)):
        other = index
        for _ in range(_FIRST_TRIES):
            other = index + random_below(search.random, len(rows) - index)
            if _queens_in_line(search, rows[index], columns[other]) == 0:
                break
        columns[index], columns[other] = columns[other], columns[index]
        _change(search, index, 1)


@kernel("the local search")
def improve(search: Search, first: int, count: int, tolerance: int) -> int:
    """Try to mend `count` of the queens, from the `first` on, and return how many of them were attacked.

    Each attacked queen swaps columns with random others until it is safe or runs out of tries. A swap is kept if it
    changes the number of attacks by at most `tolerance`.
    """
    rows, columns, attacked = search.rows, search.columns, 0
    for index in range(first, min(first + count, len(rows))):
        tries = 0
        # The queen itself counts once on each of its two diagonals.
        while _queens_in_line(search, rows[index], columns[index]) > 2 and tries < _SWAP_TRIES:
            other, tries = random_below(search.random, len(rows)), tries + 1
            if other != index and _swap(search, np.int64(index), other) > tolerance:
                _swap(search, np.int64(index), other)
        attacked += tries > 0
    return attacked
