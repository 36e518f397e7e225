"""The problem to solve: a board size, with any placed queens and blocked squares. Also the basic types."""

import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from queens_core.util.fingerprint import source_fingerprint

# Kernels compile in the constants below, so their cache must know which were loaded.
source_fingerprint(Path(__file__))

MAX_N = 32  # because a row is a 32-bit mask
OPEN = -1  # stands in for the column of a row that has no queen
EVEN, ODD = 0, 1  # the parity of a row or a column
WHITE, BLACK = 0, 1  # the colour of a square, which is the parity of its row plus its column

Square = tuple[int, int]  # row and column, from 0 at the top left
SquareLike = str | Sequence[int]  # a square as a user gives it; see `parse_square`
Solution = tuple[int, ...]  # the column of each row's queen
Prefix = tuple[int, ...]  # the columns of the queens in the first rows; the empty prefix sorts before every board
# One mask for each row. Bit c is set if the row's queen may take column c: that square is "open".
Masks = tuple[int, ...]


class InputError(ValueError):
    """A `ValueError` that is raised for a bad argument or a file that cannot be used.

    The message names the cause. `queens_jobs` exports this class too.
    """


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    """Return `value` as an int from `least` to `most`, inclusive, or raise an InputError that calls it `name`."""
    if not isinstance(value, bool) and hasattr(value, "__index__"):
        number = operator.index(value)
        if number >= least and (most is None or number <= most):
            return number
    bounds = f"from {least} to {most:,}" if most is not None else f"of at least {least}"
    raise InputError(f"{name} must be a whole number {bounds}, not {value!r}")


def columns_of(board: Iterable[int]) -> Solution:
    """Return the items of a user's board. Of a table's row with the labels q0, q1 ..., take only those columns."""
    row: Any = board._asdict() if hasattr(board, "_asdict") else board
    keys = row.keys() if hasattr(row, "keys") else ()
    if not (labels := [key for key in keys if re.fullmatch("q[0-9]+", str(key))]):
        return tuple(board)
    names = [f"q{index}" for index in range(len(labels))]
    if sorted(labels) != sorted(names):
        raise InputError(f"a row of a table needs each of the columns q0 to {names[-1]} once, to be a board")
    return tuple(row[name] for name in names)


def attacks(one: Square, other: Square) -> bool:
    down, across = one[0] - other[0], one[1] - other[1]
    return down == 0 or across == 0 or abs(down) == abs(across)


def parse_square(square: SquareLike, n: int) -> Square:
    """Return the (row, column) of a chess name such as "b4" (a1 is at the bottom left), "ROW,COLUMN" or a pair."""
    if not isinstance(square, str):
        try:
            row, column = map(operator.index, square)
        except (TypeError, ValueError):
            raise InputError(f"{square!r} is not a square: give a name like 'b4' or a (row, column) pair") from None
    elif name := re.fullmatch(r"\s*([a-z])([0-9]{1,9})\s*", square.lower()):
        row, column = n - int(name[2]), ord(name[1]) - ord("a")
    elif pair := re.fullmatch(r"\s*\(?(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\)?\s*", square):
        row, column = int(pair[1]), int(pair[2])
    else:
        raise InputError(f"{square!r} is not a square: write a chess name like b4, or ROW,COLUMN counting from 0")
    if not (0 <= row < n and 0 <= column < n):
        raise InputError(f"square {square} is off the {n} x {n} board")
    return row, column


def square_name(square: Square, n: int) -> str:
    """Return a square's name for a message, such as "b4 (4,1)" if n is 8."""
    row, column = square
    return f"{chr(ord('a') + column)}{n - row} ({row},{column})" if column < 26 else f"({row},{column})"


@dataclass(frozen=True)
class Problem:
    """A board size, with any placed queens and blocked squares. Build one with `make_problem`.

    The squares are sorted and distinct, so the order and notation in which they were given do not affect equality.
    """

    n: int
    queens: tuple[Square, ...] = ()  # the squares that must hold a queen, as (row, column)
    blocks: tuple[Square, ...] = ()  # the squares that must stay empty

    @property
    def constrained(self) -> bool:
        return bool(self.queens or self.blocks)

    @property
    def is_empty_and_even(self) -> bool:
        return self.n % 2 == 0 and not self.constrained

    @property
    def is_empty_and_odd(self) -> bool:
        return self.n % 2 == 1 and not self.constrained

    def masks(self) -> Masks:
        """Return each row's mask. A placed queen rules out every square that it attacks, in the rows above it too."""
        rows = [(1 << self.n) - 1] * self.n
        for row, column in self.blocks:
            rows[row] &= ~(1 << column)
        for (own_row, column), row in product(self.queens, range(self.n)):
            queen, distance = 1 << column, abs(row - own_row)
            rows[row] &= ~(queen | queen << distance | queen >> distance) if distance else queen
        return tuple(rows)


def problem_of_masks(masks: Masks) -> Problem:
    """Return a problem that has no placed queens, and that blocks every square that the masks rule out."""
    squares = product(range(len(masks)), repeat=2)
    return Problem(len(masks), (), tuple((row, column) for row, column in squares if not masks[row] >> column & 1))


def require_symmetry(problem: Problem) -> None:
    if problem.constrained:
        raise InputError("placed queens and blocked squares break the symmetry, so there are no classes to list")


def make_problem(
    n: Any, queens: Iterable[SquareLike] = (), blocks: Iterable[SquareLike] = (), largest: int = MAX_N
) -> Problem:
    """Check the user's arguments and return a `Problem`. Only the search for one solution can handle n over MAX_N."""
    n = whole_number("n", n, 1, largest)

    def squares(given: Iterable[SquareLike]) -> tuple[Square, ...]:
        if not isinstance(given, Iterable):
            raise InputError(f"queens and blocks are lists of squares, not {given!r}")
        return tuple(sorted({parse_square(square, n) for square in ([given] if isinstance(given, str) else given)}))

    problem = Problem(n, squares(queens), squares(blocks))
    holders: dict[tuple[int, int], Square] = {}  # the queen that holds each row, column and diagonal
    blocked = set(problem.blocks)
    for queen in problem.queens:
        row, column = queen
        for line in enumerate((row, column, row + column, row - column)):
            if (other := holders.setdefault(line, queen)) != queen:
                raise InputError(f"the queens on {square_name(other, n)} and {square_name(queen, n)} attack each other")
        if queen in blocked:
            raise InputError(f"the queen on {square_name(queen, n)} stands on a blocked square")
    return problem
