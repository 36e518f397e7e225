"""How many solutions have a queen on each square, from a tally in which one solution may stand for its images."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, Any

from queens_core._util.lazy import np
from queens_core.board_arrays import BoardArray
from queens_core.problem import Masks, Square
from queens_core.sums import Counts, Term
from queens_core.symmetry.one_board import kept_symmetries, square_image

if TYPE_CHECKING:
    from numpy.typing import NDArray


class SquareTable:
    """Each solution that is seen counts with its weight, in the one orientation in which it is seen."""

    def __init__(self, n: int) -> None:
        self.cells: NDArray[Any] = np.zeros((n, n), object)  # Python integers cannot overflow

    def add(self, cells: NDArray[Any]) -> None:
        self.cells += cells.astype(object)

    def add_array(self, array: BoardArray, unique: bool) -> None:
        """With `unique`, a board weighs as much as its class."""
        n = len(self.cells)
        cells = np.array([_occurrences(field, n) for field in array[:n]])
        if unique:
            cells *= 8
            for *board, size in array[:, np.flatnonzero(array[n] != 8)].T.tolist():  # these are rare
                cells[range(n), board] -= 8 - size
        self.add(cells)

    def turn(self, image: int) -> None:
        before, n = self.cells.copy(), len(self.cells)
        for square in product(range(n), range(n)):
            self.cells[square_image(square, n, image)] = before[square]

    def terms(self, masks: Masks, piece: int) -> list[Term]:
        """A sum for each set of squares that the board's symmetries move among each other."""
        return [
            Term(_name(squares), piece, sum(self.cells[square] for square in squares))
            for squares in square_classes(masks)
        ]


def squares_in(counts: Counts, masks: Masks) -> list[list[int]]:
    """The table that the terms add up to. Only that of a whole count is exact; any other is rounded down."""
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
    # Leading rows seldom change within an array, and counting one value over and over is bincount's worst case.
    if (field == field[:1]).all():
        return np.bincount(field[:1], minlength=n) * len(field)
    return np.bincount(field, minlength=n)
