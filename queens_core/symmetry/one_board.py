"""Rotating and reflecting one board, and using those symmetries to narrow a search."""

from collections.abc import Iterable, Iterator
from itertools import product

from queens_core.problem import InputError, Masks, Solution, Square, columns_of
from queens_core.rules import is_permutation

# The numbers of some symmetries. HALF_TURN is the rotation by 180 degrees.
FLIP_ROWS, FLIP_COLUMNS, HALF_TURN, TRANSPOSE, ANTI_TRANSPOSE = 1, 2, 3, 4, 7


def images(board: Iterable[int]) -> list[Solution]:
    """Return all eight images of a board, with any repeats, indexed by the number of the symmetry."""
    columns = columns_of(board)
    if not is_permutation(columns):
        raise InputError(f"{columns} does not hold each column from 0 to {len(columns) - 1} once")
    columns = tuple(map(int, columns))
    last = len(columns) - 1
    transposed = tuple(sorted(range(last + 1), key=columns.__getitem__))
    found = []
    for source in (columns, transposed):
        mirrored = tuple(last - column for column in source)
        found += [source, source[::-1], mirrored, mirrored[::-1]]
    return found


def square_image(square: Square, n: int, image: int) -> Square:
    row, column = square[::-1] if image & TRANSPOSE else square
    return n - 1 - row if image & FLIP_ROWS else row, n - 1 - column if image & FLIP_COLUMNS else column


def transposed(masks: Masks) -> Masks:
    """Return the masks with rows and columns swapped: for each column, a bit for each row that may take it."""
    digits = [f"{mask:0{len(masks)}b}" for mask in reversed(masks)]
    return tuple(int("".join(column), 2) for column in zip(*digits, strict=True))[::-1]


def kept_symmetries(masks: Masks) -> list[int]:
    """Return the numbers of the symmetries that leave the set of squares allowed by the masks unchanged."""
    n = len(masks)
    closed = {(row, column) for row, column in product(range(n), repeat=2) if not masks[row] >> column & 1}
    return [image for image in range(8) if all(square_image(square, n, image) in closed for square in closed)]


def orbit(board: Iterable[int]) -> tuple[Solution, ...]:
    """Return the distinct rotations and reflections of a board, including the board itself, in lexicographic order.

    These boards form the board's symmetry class. The `orbit` column of a stored run holds their number.

    Parameters
    ----------
    board
        The column of each row's queen, counted from 0. Each column must occur exactly once.
    """
    return tuple(sorted(set(images(board))))


def canonical(board: Iterable[int]) -> Solution:
    """Return the lexicographically smallest of a board's rotations and reflections.

    This is the first board of `orbit(board)`, and the board that a run stores for the whole symmetry class.

    Parameters
    ----------
    board
        The column of each row's queen, counted from 0. Each column must occur exactly once.
    """
    return min(images(board))


def orbit_size_if_least(board: Solution) -> int:
    """Return the size of the board's symmetry class if the board is its lexicographically smallest, or else 0."""
    members = orbit(board)
    return len(members) if members[0] == board else 0


def border_bounds(n: int) -> Iterator[Masks]:
    """Yield regions that narrow the search of an empty board but keep the smallest solution of every symmetry class.

    They still allow some solutions that are not the smallest of their class. The idea comes from Takaken's solver.
    """
    full = (1 << n) - 1
    if n == 1:
        yield (full,)
    # If the first queen is in the corner, only the transposed board can be smaller. To exclude that, the queen of
    # column 1 must be in a row past `second`, which is the column of the queen of row 1.
    for second in range(2, n - 1):
        yield (1, 1 << second, *(full & ~2 if row <= second else full for row in range(2, n)))
    # Otherwise, no queen on an edge of the board may be nearer to a corner than the queen of the first row is.
    inner = full & ~(1 | 1 << n - 1)
    for first in range(1, n // 2):
        middle = (full if first <= row <= n - 1 - first else inner for row in range(1, n - 1))
        yield (1 << first, *middle, full >> first & full << first)
