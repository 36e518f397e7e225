"""Drawing a position as text or as SVG. The position does not have to be a solution."""

from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

from queens_core.problem import InputError, Solution, Square

GRID_MARKS = {"stars": ("@", "*"), "matrix": ("1", "0"), "unicode": ("♛", "·")}  # (queen, empty square)
STYLES = (*GRID_MARKS, "columns", "squares", "fen", "svg")
MAX_DRAWN_N = 200
SVG_SQUARE = 24  # pixels
# A queen as an SVG path in a 1 x 1 square, so no font is needed.
CROWN = "M.14 .9l-.1-.66 .26 .24 .2-.42 .2 .42 .26-.24-.1 .66z"


class Position(NamedTuple):
    """A board size and the squares that hold queens. A row may hold any number of queens."""

    n: int
    queens: Sequence[Square]  # sorted by row, and then by column

    def columns(self) -> Solution | None:
        """Return the column of the queen in each row, or None unless every row has exactly one queen."""
        if [row for row, _ in self.queens] != list(range(self.n)):
            return None
        return tuple(column for _, column in self.queens)

    def grid(self, queen: str, empty: str) -> list[list[str]]:
        rows = [[empty] * self.n for _ in range(self.n)]
        for row, column in self.queens:
            rows[row][column] = queen
        return rows


def position_of(columns: Solution) -> Position:
    return Position(len(columns), list(enumerate(columns)))


def as_text(position: Position, style: str) -> str:
    """Draw a position in one of `STYLES`."""
    if style in GRID_MARKS:
        return "\n".join(map(" ".join, position.grid(*GRID_MARKS[style])))
    if style == "svg":
        side = position.n * SVG_SQUARE
        size = f'viewBox="0 0 {position.n} {position.n}" width="{side}" height="{side}"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{svg_group(position)}</svg>'
    columns = position.columns()
    if style == "fen":
        return fen(columns) if columns else "/".join(map(_fen_row, position.grid("Q", ".")))
    if style == "squares":
        return square_names(position)
    if style != "columns":
        raise InputError(f"style must be one of {', '.join(STYLES)}, not {style!r}")
    if columns is None:
        raise InputError("the columns style needs exactly one queen in each row")
    return " ".join(map(str, columns))


def square_names(position: Position) -> str:
    """Return the chess names of the queens' squares, such as "b4 d3 a2 c1". The square a1 is at the bottom left."""
    if position.n > len(ascii_lowercase):
        raise InputError(
            f"the squares style has letters for only {len(ascii_lowercase)} columns; use the columns style"
        )
    return " ".join(f"{ascii_lowercase[column]}{position.n - row}" for row, column in position.queens)


def fen(columns: Solution) -> str:
    """Return a board of any size as the placement field of Forsyth-Edwards notation, such as "1Q2/3Q/Q3/2Q1"."""
    return "/".join(f"{column or ''}Q{len(columns) - 1 - column or ''}" for column in columns)


def _fen_row(marks: list[str]) -> str:
    """Return the FEN of one row that may hold any number of queens. For example, the marks of "Q..Q" give "Q2Q"."""
    return "".join("".join(run) if mark == "Q" else str(len(list(run))) for mark, run in groupby(marks))


def svg_group(position: Position) -> str:
    """Return an SVG `<g>` element that draws the board and its queens. Each square is 1 x 1 in SVG coordinates."""
    n, columns = position.n, position.columns()
    label = f' data-columns="{" ".join(map(str, columns))}"' if columns else ""
    dark = "".join(f"M{column} {row}h1v1h-1z" for row in range(n) for column in range(1 - row % 2, n, 2))
    queens = "".join(f'<path transform="translate({column} {row})" d="{CROWN}"/>' for row, column in position.queens)
    return (
        f'<g{label}><rect width="{n}" height="{n}" fill="#f3ecdf"/>'
        f'<path d="{dark}" fill="#d3bf9f"/><g fill="#1d2433">{queens}</g></g>'
    )
