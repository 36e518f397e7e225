"""`trace`, which yields the steps of the textbook backtracking algorithm one at a time."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from queens_core.problem import Masks, Square, SquareLike, attacks, make_problem


class Step(NamedTuple):
    """One step of a backtracking search.

    Attributes
    ----------
    action
        "place" when a queen is placed, "remove" when it is taken back, or "solution" when the queen that was just
        placed has completed the board.
    row, column
        The square of that queen, counted from 0 at the top left.
    """

    action: Literal["place", "remove", "solution"]
    row: int
    column: int


def trace(n: int, *, queens: Iterable[SquareLike] = (), blocks: Iterable[SquareLike] = ()) -> Iterator[Step]:
    """Return a lazy iterator over the steps of the textbook backtracking search.

    Each step is a named tuple with an `action`, a `row` and a `column`. The action is "place" when a queen is placed on
    that square, "remove" when the queen is taken back, or "solution" when the queen that was just placed has completed
    the board. Rows are filled from the top, and the search goes on until it has found every solution. Blocked and
    attacked squares give no step. A queen from `queens` is placed and removed like any other when the search reaches
    its row, but the squares that it attacks are skipped from the start.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32.
    queens
        Squares that must hold a queen. A square is a chess name such as "b4", or a (row, column) pair counted from 0 at
        the top left.
    blocks
        Squares that must stay empty, written in the same way.
    """
    return _steps(make_problem(n, queens, blocks).masks(), [])


def _steps(allowed: Masks, placed: list[Square]) -> Iterator[Step]:
    """Yield the steps that search the remaining rows, given the queens `placed` in the first rows."""
    n, row = len(allowed), len(placed)
    for column in range(n):
        if allowed[row] >> column & 1 and not any(attacks(queen, (row, column)) for queen in placed):
            yield Step("place", row, column)
            if row == n - 1:
                yield Step("solution", row, column)
            else:
                yield from _steps(allowed, [*placed, (row, column)])
            yield Step("remove", row, column)
