"""The types that describe a team's rows and its table, and the join, which multiplies two tables and sums the cells."""

from typing import NamedTuple

import numpy as np

from queens_core.simd.compiling import helper
from queens_core.simd.vectors import Array

# The kernels describe a row of a quarter by FIELDS numbers. SQUARES is its open squares, as a half. RISING and FALLING
# are the numbers of the two diagonals through the half's first column, so bit i of the half lies on the diagonals
# RISING + i and FALLING + i. ROW is the row's index within its own half.
SQUARES, RISING, FALLING, ROW, FIELDS = range(5)
HALF = 16  # the most bits that a half of the columns can have
PURPOSE = "the counter"  # what the kernel is called in messages about compiling


class Rows(NamedTuple):
    """A team's rows for the even and for the odd columns, in search order. Each has the shape (queens, FIELDS)."""

    even: Array
    odd: Array


class Table(NamedTuple):
    cells: Array  # the counts, indexed by table row and by slot of even columns
    table_rows: Array  # for each slot of odd columns, the index of its table row in `cells`


class Cut(NamedTuple):
    """The part of a table that one row set needs, as numbers of leading slots of odd columns and of even columns.

    The `kept` slots have a key at or above the row set's `Split.threshold`. The `above` slots are strictly above it.
    """

    odd_kept: int
    odd_above: int
    even_kept: int
    even_above: int


@helper
def _dot(whites: Array, blacks: Array, start: int, stop: int) -> tuple[np.int64, np.int64]:
    """Return the dot product, and the bitwise OR of its products, shifted right by one so that it is never negative."""
    total = bits = np.uint64(0)
    for slot in range(np.uint64(start), np.uint64(stop)):
        pairs = np.uint64(whites[slot]) * np.uint64(blacks[slot])
        total, bits = total + pairs, bits | pairs
    return np.int64(total), np.int64(bits >> np.uint64(1))


@helper
def join(white: Table, black: Table, mirrors: Array, cut: Cut) -> int:
    """Return the weighted sum of white's cell times black's cell over the kept slots, or -1 if it might overflow.

    It is enough to test for overflow after each table row. With products under 2^44, at most 2^14 slots and a weight of
    at most 4, one table row adds less than 2^60.
    """
    total = 0
    for slot in range(cut.odd_kept):
        whites, blacks = white.cells[white.table_rows[slot]], black.cells[black.table_rows[slot]]
        above, bits = _dot(whites, blacks, 0, cut.even_above)
        tied, more_bits = _dot(whites, blacks, cut.even_above, cut.even_kept)
        total += mirrors[slot] * (tied + (2 * above if slot < cut.odd_above else above))
        if (bits | more_bits) >> 43 or total >> 62:
            return -1
    return total
