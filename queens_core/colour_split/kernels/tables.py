"""Colour split: the rows that a colour has, the table of its placements, and the join of two tables."""

from typing import NamedTuple

import numpy as np

from queens_core.simd.compiling import helper
from queens_core.simd.vectors import Array

# A row: its open squares, how far the first lies along each family of diagonals, and its number in its half.
SQUARES, RISING, FALLING, ROW, FIELDS = range(5)
HALF = 16  # bits for the columns of one half
PURPOSE = "the counter"


class Rows(NamedTuple):
    """Those where a colour has its queens in even columns, and those where it has them in odd ones."""

    even: Array
    odd: Array


class Table(NamedTuple):
    cells: Array  # a table row has a cell for each slot of even columns
    table_rows: Array  # the table row of each slot of odd columns


class Cut(NamedTuple):
    """How many slots have a key that reaches that of the row set, and how many one above it."""

    odd_kept: int
    odd_above: int
    even_kept: int
    even_above: int


@helper
def _dot(whites: Array, blacks: Array, start: int, stop: int) -> tuple[np.int64, np.int64]:
    """A sum of products, and a word with every bit that any product has."""
    total = bits = np.uint64(0)
    for slot in range(np.uint64(start), np.uint64(stop)):
        pairs = np.uint64(whites[slot]) * np.uint64(blacks[slot])
        total, bits = total + pairs, bits | pairs
    return np.int64(total), np.int64(bits >> np.uint64(1))


@helper
def join(white: Table, black: Table, mirrors: Array, cut: Cut) -> int:
    """The sum of white x black over the kept slots, doubled where both keys are above the threshold.

    Returns -1 rather than overflow: products under 2^44, 2^14 slots and a weight of 4 keep a row under 2^60.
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
