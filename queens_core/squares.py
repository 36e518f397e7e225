"""Counting, for each square, the solutions that have a queen there.

A search that uses symmetry sees one solution in place of several rotations and reflections, so its count for a single
square is not the true one. But the sum over a *square class* is right. A square class is a set of squares that the
problem's symmetries map to each other, such as the four corners of an empty board. All squares of a class have the same
true count, so dividing the sum by the size of the class gives that count.
"""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, Any

from queens_core.board_arrays import BoardArray
from queens_core.problem import Masks, Square
from queens_core.sums import Counts, Term
from queens_core.symmetry.one_board import kept_symmetries, square_image
from queens_core.util.lazy import Library, np

if TYPE_CHECKING:
    from numpy.typing import NDArray

_histogram = Library("queens_core.simd.histogram")
_MANY_BOARDS = 50_000  # Fewer are not worth loading a kernel for.


class SquareTable:
    """A running count of the solutions that have a queen on each square, in the n x n array `cells[row, column]`.

    A solution that stands for several others is added with that weight, but only in the orientation in which the search
    found it.
    """

    def __init__(self, n: int) -> None:
        self.cells: NDArray[Any] = np.zeros((n, n), object)  # Python integers cannot overflow

    def add(self, cells: NDArray[Any]) -> None:
        self.cells += cells.astype(object)

    def add_array(self, array: BoardArray, unique: bool) -> None:
        """Add 1 for each queen of each board, or with `unique` the size of the board's symmetry class."""
        n = len(self.cells)
        cells = np.array([_occurrences(field, n) for field in array[:n]])
        if unique:
            cells *= 8
            for *board, size in array[:, np.flatnonzero(array[n] != 8)].T.tolist():  # symmetric boards are rare
                cells[range(n), board] -= 8 - size
        self.add(cells)

    def turn(self, image: int) -> None:
        """Rotate or reflect the table in place, by symmetry number `image`."""
        before, n = self.cells.copy(), len(self.cells)
        for square in product(range(n), range(n)):
            self.cells[square_image(square, n, image)] = before[square]

    def terms(self, masks: Masks, piece: int) -> list[Term]:
        """Return the sum of the table over each square class of the problem's `masks`, as terms of this `piece`."""
        return [
            Term(_name(squares), piece, sum(self.cells[square] for square in squares))
            for squares in square_classes(masks)
        ]


def squares_in(counts: Counts, masks: Masks) -> list[list[int]]:
    """Return the number of solutions with a queen on each square, by row and column, from the summed square terms.

    The result is exact only if `counts` covers the whole job.
    """
    table = [[0] * len(masks) for _ in masks]
    for squares in square_classes(masks):
        for row, column in squares:
            table[row][column] = counts.get(_name(squares), 0) // len(squares)
    return table


def square_classes(masks: Masks) -> list[tuple[Square, ...]]:
    n, kept = len(masks), kept_symmetries(masks)
    classes = ({square_image(square, n, image) for image in kept} for square in product(range(n), range(n)))
    return sorted({tuple(sorted(squares)) for squares in classes})


def _name(squares: tuple[Square, ...]) -> str:
    return "square_{}_{}".format(*squares[0])


def _occurrences(field: BoardArray, n: int) -> NDArray[np.int64]:
    if len(field) < _MANY_BOARDS:
        return np.bincount(field, minlength=n)
    _histogram.add_occurrences(np.ascontiguousarray(field), counts := np.zeros(n, np.int64))
    return counts
