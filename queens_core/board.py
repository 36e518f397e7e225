"""`Board`, a grid on which to place queens one at a time, and `draw`, which draws a board as text."""

from collections.abc import Iterable
from itertools import product

from queens_core.drawing import MAX_DRAWN_N, Position, as_text
from queens_core.problem import MAX_N, InputError, columns_of, parse_square, whole_number


class Board:
    """The textbook chessboard: an n x n grid on which to place queens one at a time.

    A new board is empty. `str(board)` gives the grid as text, with 1 for a queen and 0 for an empty square. A notebook
    shows the board as a picture.

    Parameters
    ----------
    n
        The number of rows and of columns, from 1 to 32.
    """

    def __init__(self, n: int) -> None:
        n = whole_number("n", n, 1, MAX_N)
        self._grid = [[0] * n for _ in range(n)]

    @property
    def size(self) -> int:
        """The number of rows, which is also the number of columns."""
        return len(self._grid)

    def can_place(self, row: int, column: int) -> bool:
        """Return whether a square is safe: no queen stands in the same row, column or diagonal, or on the square.

        Parameters
        ----------
        row, column
            The square, counted from 0 at the top left. A square off the board raises InputError.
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
        """Put a queen on a square, even if another queen attacks that square.

        Parameters
        ----------
        row, column
            The square, counted from 0 at the top left. A square off the board raises InputError.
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
            The first row to clear, counted from 0 at the top. A row equal to `size` clears nothing, and any other row
            off the board raises InputError.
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
    """The string that `draw` returns. It remembers the position, so that a notebook can show it as a picture."""

    _position: Position

    def _repr_svg_(self) -> str:
        return as_text(self._position, "svg")


def draw(board: Board | Iterable[int], style: str = "stars") -> str:
    """Return a drawing of a board as text. A notebook shows the result as a picture.

    The board does not have to be a solution. For example, `draw([1, 3, 0, 2], style="fen")` is "1Q2/3Q/Q3/2Q1".

    Parameters
    ----------
    board
        A `Board`, or a list that gives the column of the queen in each row, counted from 0, or -1 for an empty row. A
        list has from 1 to 200 rows, and its length is the board's size. A column off that board raises InputError. Of a
        DataFrame's row, only `q0`, `q1` ... are used.
    style
        Any style of `queens show`: "stars", "matrix", "unicode", "columns", "squares", "fen" or "svg". InputError is
        raised for "columns" unless every row has exactly one queen, and for "squares" if there are over 26 columns.
    """
    if isinstance(board, Board):
        position = position_on(board)
    elif isinstance(board, Iterable):
        given = columns_of(board)
        n = whole_number("the number of rows", len(given), 1, MAX_DRAWN_N)
        columns = [whole_number("a column, counted from 0,", column, -1, n - 1) for column in given]
        position = Position(n, [(row, column) for row, column in enumerate(columns) if column >= 0])
    else:
        raise InputError(f"a board is a Board, or the column of each row's queen, not {board!r}")
    drawing = Drawing(as_text(position, style))
    drawing._position = position
    return drawing
