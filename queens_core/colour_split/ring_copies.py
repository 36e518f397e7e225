"""Decide which cells of a team's table are filled, and where each other cell is copied from.

Moving a team two columns sideways keeps its colour and its attacks, and so does reflecting it about a column. So cells
whose columns differ only by such a move are equal. Only one of them needs filling, apart from a few symmetric cases.
docs/algorithms.md derives the four kinds of table row. A large team fills more cells than it needs to, because that is
quicker than picking them out; see `ring_workspace`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split.kernels.ring_steps import Copy
from queens_core.colour_split.split import reverse

Move = Callable[[int], int]  # from a half of columns to the half that it is copied from


class TableLayout(NamedTuple):
    """The odd half of columns of each table row, in four lists by how the row gets its cells, in the table's order."""

    whole: list[int]  # Every cell is filled.
    shifted: list[int]  # Cells with column 0 are filled. The others are copied from two columns further left.
    at_right_edge: list[int]  # Cells with column 0 are filled. The others are reflected by sending column j to n - j.
    reflected: list[int]  # No cell is filled. All are reflected by sending column j to n - 2 - j.

    @property
    def filled(self) -> list[int]:
        return self.whole + self.shifted + self.at_right_edge

    @property
    def table_row_of(self) -> dict[int, int]:
        return {half: table_row for table_row, half in enumerate(self.filled + self.reflected)}


def table_layout(halves: Sequence[int], width: int) -> TableLayout:
    """Sort the halves of odd columns, of `width` bits each, by how their table rows are filled or copied.

    Each list of the result is ascending, so every table row comes after the table row that it is copied from.
    """
    layout = TableLayout([], [], [], [])
    for half in sorted(halves):
        if half == 0:
            layout.whole.append(half)
        elif _is_least_of_its_reflections(half):
            (layout.whole if half & 1 else layout.shifted).append(half)
        else:
            (layout.at_right_edge if half >> width - 1 else layout.reflected).append(half)
    return layout


def _is_least_of_its_reflections(half: int) -> bool:
    """Return whether the bits from the lowest set bit to the highest are at most their reverse. `half` is not 0."""
    pattern = half // (half & -half)
    return pattern <= reverse(pattern, pattern.bit_length())


def copies(layout: TableLayout, even_columns: Sequence[int], width: int) -> tuple[Copy, Copy, Copy]:
    """Return the copies that complete the `shifted`, `at_right_edge` and `reflected` table rows. Make them in order."""
    table_row_of, slot_of = layout.table_row_of, {half: slot for slot, half in enumerate(even_columns)}
    without_column_0 = [half for half in even_columns if not half & 1]

    def copy(odd: Sequence[int], odd_move: Move, even: Sequence[int], even_move: Move) -> Copy:
        return Copy(_pairs(odd, odd_move, table_row_of), _pairs(even, even_move, slot_of))

    def two_columns_left(half: int) -> int:
        return half >> 1

    def reversed_in(bits: int) -> Move:
        return lambda half: reverse(half, bits)

    return (
        copy(layout.shifted, two_columns_left, without_column_0, two_columns_left),
        copy(layout.at_right_edge, reversed_in(width), without_column_0, reversed_in(width + 1)),
        copy(layout.reflected, reversed_in(width - 1), even_columns, reversed_in(width)),
    )


def _pairs(halves: Sequence[int], move: Move, index_of: dict[int, int]) -> NDArray[np.uint16]:
    """Return an array of shape (2, len(halves)): the index of each half, and the index of its source `move(half)`."""
    return np.array([[index_of[half] for half in halves], [index_of[move(half)] for half in halves]], np.uint16)
