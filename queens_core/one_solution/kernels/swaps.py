"""Local search by swapping the columns of two queens, after Sosic and Gu (1994).

Every row and every column always holds one queen, so queens can attack each other only along the diagonals.
"""

from typing import NamedTuple

import numpy as np

from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import Array

_FIRST_TRIES = 200  # for each row, to find a column that no earlier queen attacks
_SWAP_TRIES = 1000  # for each attacked queen, in one round


class Search(NamedTuple):
    rows: Array  # the rows that had no queen
    columns: Array  # the column of the queen in each of `rows`
    rising: Array  # the number of queens on each diagonal, by row + column
    falling: Array  # by row - column + n - 1
    random: Array  # one 64-bit word of state


@helper
def _random_below(search: Search, bound: int) -> np.int64:
    """Draw from a linear congruential generator, with Knuth's constants. Only its high bits are good."""
    search.random[0] = search.random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64((search.random[0] >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))


@helper
def _queens_in_line(search: Search, row: int, column: int) -> int:
    last = len(search.falling) // 2
    return int(search.rising[row + column] + search.falling[row - column + last])


@helper
def _change(search: Search, index: int, queens: int) -> None:
    row, column, last = search.rows[index], search.columns[index], len(search.falling) // 2
    search.rising[row + column] += queens
    search.falling[row - column + last] += queens


@helper
def _swap(search: Search, one: int, other: int) -> int:
    """Swap the columns of two queens, and return how many more pairs of queens now share a diagonal."""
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
    """Give each row a random column of those that are left, and one that is not attacked if that is easily found."""
    rows, columns = search.rows, search.columns
    for index in range(len(rows)):
        other = index
        for _ in range(_FIRST_TRIES):
            other = index + _random_below(search, len(rows) - index)
            if _queens_in_line(search, rows[index], columns[other]) == 0:
                break
        columns[index], columns[other] = columns[other], columns[index]
        _change(search, index, 1)


@kernel("the local search")
def improve(search: Search, tolerance: int) -> int:
    """Try to free each attacked queen, and return how many there were. A swap may add `tolerance` attacks at most."""
    rows, columns, attacked = search.rows, search.columns, 0
    for index in range(len(rows)):
        tries = 0
        while _queens_in_line(search, rows[index], columns[index]) > 2 and tries < _SWAP_TRIES:  # 2 is the queen itself
            other, tries = _random_below(search, len(rows)), tries + 1
            if other != index and _swap(search, np.int64(index), other) > tolerance:
                _swap(search, np.int64(index), other)
        attacked += tries > 0
    return attacked
