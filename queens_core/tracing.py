"""Watch the textbook algorithm: the steps that backtracking takes, one at a time."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from queens_core.problem import Masks, Square, SquareLike, attacks, make_problem


class Step(NamedTuple):
    action: Literal["place", "remove", "solution"]
    row: int  # For a solution, this is the square of the queen that completed it.
    column: int


def trace(n: int, *, queens: Iterable[SquareLike] = (), blocks: Iterable[SquareLike] = ()) -> Iterator[Step]:
    """Lazily yield the steps of a backtracking search, each with an `action`, a `row` and a `column`.

    The action is "place", "remove", or "solution" when the queen that was just placed has completed the board.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32.
    queens, blocks
        Squares that must hold a queen, or stay empty: each a name such as "b4", or a (row, column) pair from 0.
    """
    return _steps(make_problem(n, queens, blocks).masks(), [])


def _steps(allowed: Masks, placed: list[Square]) -> Iterator[Step]:
    n, row = len(allowed), len(placed)
    for column in range(n):
        if allowed[row] >> column & 1 and not any(attacks(queen, (row, column)) for queen in placed):
            yield Step("place", row, column)
            if row == n - 1:
                yield Step("solution", row, column)
            else:
                yield from _steps(allowed, [*placed, (row, column)])
            yield Step("remove", row, column)
