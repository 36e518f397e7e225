"""The eight symmetries of the board, and the bounds that they put on a search."""

from collections.abc import Iterable, Iterator
from itertools import product

from queens_core.problem import InputError, Masks, Solution, Square

# Images by number; see `images`.
FLIP_ROWS, FLIP_COLUMNS, HALF_TURN, TRANSPOSE, ANTI_TRANSPOSE = 1, 2, 3, 4, 7


def attacking_pair(board: Iterable[int]) -> tuple[Square, Square] | None:
    """The first two queens that attack each other, if any do. It takes linear time."""
    queens, pairs = list(enumerate(board)), []
    for slope in (-1, 0, 1):
        first_queens: dict[int, Square] = {}
        for row, column in queens:
            if (first := first_queens.setdefault(column + slope * row, (row, column)))[0] != row:
                pairs.append((first, (row, column)))
    return min(pairs, default=None)


def is_solution(board: Iterable[int]) -> bool:
    """Whether the board has no two queens that attack each other, and none off it.

    Parameters
    ----------
    board
        The column of each row's queen, counted from 0.
    """
    columns = tuple(board)
    return bool(columns) and _is_permutation(columns) and attacking_pair(map(int, columns)) is None


def _is_permutation(columns: Solution) -> bool:
    return set(columns) == set(range(len(columns)))


def images(board: Iterable[int]) -> list[Solution]:
    """All eight images, repeats included. Bit 0 of the index flips rows, bit 1 columns; bit 2 transposes first."""
    columns = tuple(board)
    if not _is_permutation(columns):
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
    """For each column, a bit for each row in which it is open."""
    digits = [f"{mask:0{len(masks)}b}" for mask in reversed(masks)]
    return tuple(int("".join(column), 2) for column in zip(*digits, strict=True))[::-1]


def kept_symmetries(masks: Masks) -> list[int]:
    """The images that have the same open squares as the board itself."""
    n = len(masks)
    closed = {(row, column) for row, column in product(range(n), repeat=2) if not masks[row] >> column & 1}
    return [image for image in range(8) if all(square_image(square, n, image) in closed for square in closed)]


def orbit(board: Iterable[int]) -> tuple[Solution, ...]:
    """The board's class: its distinct images, in lexicographic order. The stored `orbit` column is its length.

    Parameters
    ----------
    board
        The column of each row's queen, counted from 0.
    """
    return tuple(sorted(set(images(board))))


def canonical(board: Iterable[int]) -> Solution:
    """The lexicographically least image: the one that stands for the class in a run.

    Parameters
    ----------
    board
        The column of each row's queen, counted from 0.
    """
    return min(images(board))


def orbit_size_if_least(board: Solution) -> int:
    """The size of the board's class if the board is its least member, else 0."""
    members = orbit(board)
    return len(members) if members[0] == board else 0


def border_bounds(n: int) -> Iterator[Masks]:
    """Disjoint regions, in lexicographic order, that hold the least image of every solution (after Takaken)."""
    full = (1 << n) - 1
    if n == 1:
        yield (full,)
    # With a queen in the corner only the transpose competes, so column 1 is filled further out than row 1.
    for second in range(2, n - 1):
        yield (1, 1 << second, *(full & ~2 if row <= second else full for row in range(2, n)))
    # Otherwise no border queen stands nearer to a corner than the first row's does.
    inner = full & ~(1 | 1 << n - 1)
    for first in range(1, n // 2):
        middle = (full if first <= row <= n - 1 - first else inner for row in range(1, n - 1))
        yield (1 << first, *middle, full >> first & full << first)
