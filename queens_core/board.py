"""One board, to place queens on and to look at."""

from collections.abc import Iterable
from itertools import product

from queens_core.drawing import MAX_DRAWN_N, Position, as_text, position_of
from queens_core.problem import MAX_N, InputError, parse_square, whole_number


class Board:
    """A grid in which 1 is a queen and 0 an empty square. It begins empty.

    Parameters
    ----------
    n
        Its size, from 1 to 32.
    """

    def __init__(self, n: int) -> None:
        n = whole_number("n", n, 1, MAX_N)
        self._grid = [[0] * n for _ in range(n)]

    @property
    def size(self) -> int:
        return len(self._grid)

    def can_place(self, row: int, column: int) -> bool:
        """Whether no queen stands in this square's row, in its column, or along its four diagonal directions.

        Parameters
        ----------
        row, column
            The square, counted from 0 at the top left.
        """
        n = self.size
        parse_square((row, column), n)
        if any(self._grid[row]) or any(cells[column] for cells in self._grid):
            return False
        for down, across in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
            r, c = row + down, column + across
            while 0 <= r < n and 0 <= c < n:
                if self._grid[r][c]:
                    return False
                r, c = r + down, c + across
        return True

    def place(self, row: int, column: int) -> None:
        """Put a queen on the square, attacked or not.

        Parameters
        ----------
        row, column
            The square, counted from 0 at the top left.
        """
        parse_square((row, column), self.size)
        self._grid[row][column] = 1

    def clear(self) -> None:
        """Remove every queen."""
        self.clear_from(0)

    def clear_from(self, row: int) -> None:
        """Remove the queens from a row and from all rows below it.

        Parameters
        ----------
        row
            Counted from 0 at the top.
        """
        for cells in self._grid[whole_number("row", row, 0, self.size) :]:
            cells[:] = [0] * self.size

    def __str__(self) -> str:
        return as_text(position_on(self), "matrix")

    def _repr_svg_(self) -> str:
        return as_text(position_on(self), "svg")


def position_on(board: Board) -> Position:
    squares = product(range(board.size), repeat=2)
    return Position(board.size, [(row, column) for row, column in squares if board._grid[row][column]])


class Drawing(str):
    """Text, which a notebook shows as a picture."""

    _position: Position

    def _repr_svg_(self) -> str:
        return as_text(self._position, "svg")


def draw(board: Board | Iterable[int], style: str = "stars") -> str:
    """Draw a board as text, which a notebook shows as a picture. It need not be a solution.

    Parameters
    ----------
    board
        A `Board`, or the column of each of up to 200 rows' queens.
    style
        "stars", "matrix", "unicode", "columns", "squares", "fen" or "svg".
    """
    if isinstance(board, Board):
        position = position_on(board)
    elif isinstance(board, Iterable):
        given = tuple(board)
        n = whole_number("the number of rows", len(given), 1, MAX_DRAWN_N)
        position = position_of(tuple(_column(column, n) for column in given))
    else:
        raise InputError(f"a board is a Board, or the column of each row's queen, not {board!r}")
    drawing = Drawing(as_text(position, style))
    drawing._position = position
    return drawing


def _column(value: int, n: int) -> int:
    return whole_number("a column, counted from 0,", value, 0, n - 1)
