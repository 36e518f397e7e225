"""A board as text or as SVG. A board here is its size and the squares of its queens, which need not be a solution."""

from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

from queens_core.problem import InputError, Solution, Square

GRID_MARKS = {"stars": ("@", "*"), "matrix": ("1", "0"), "unicode": ("♛", "·")}  # for a queen, and for none
STYLES = (*GRID_MARKS, "columns", "squares", "fen", "svg")
MAX_DRAWN_N = 200
SVG_SQUARE = 24  # pixels
CROWN = "M.14 .9l-.1-.66 .26 .24 .2-.42 .2 .42 .26-.24-.1 .66z"  # in a unit square; needs no font


class Position(NamedTuple):
    n: int
    queens: Sequence[Square]  # in reading order

    def columns(self) -> Solution | None:
        """None unless each row has one queen."""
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
    """Name the queens' squares as in chess, where a1 is at the bottom left."""
    if position.n > len(ascii_lowercase):
        raise InputError(
            f"the squares style has letters for only {len(ascii_lowercase)} columns; use the columns style"
        )
    return " ".join(f"{ascii_lowercase[column]}{position.n - row}" for row, column in position.queens)


def fen(columns: Solution) -> str:
    """The placement field of Forsyth-Edwards notation, for a board of any size."""
    return "/".join(f"{column or ''}Q{len(columns) - 1 - column or ''}" for column in columns)


def _fen_row(marks: list[str]) -> str:
    return "".join("".join(run) if mark == "Q" else str(len(list(run))) for mark, run in groupby(marks))


def svg_group(position: Position) -> str:
    """One unit to a square."""
    n, columns = position.n, position.columns()
    label = f' data-columns="{" ".join(map(str, columns))}"' if columns else ""
    dark = "".join(f"M{column} {row}h1v1h-1z" for row in range(n) for column in range(1 - row % 2, n, 2))
    queens = "".join(f'<path transform="translate({column} {row})" d="{CROWN}"/>' for row, column in position.queens)
    return (
        f'<g{label}><rect width="{n}" height="{n}" fill="#f3ecdf"/>'
        f'<path d="{dark}" fill="#d3bf9f"/><g fill="#1d2433">{queens}</g></g>'
    )
