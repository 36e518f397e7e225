"""Claims that a program hands over as objects, not as text."""

from collections.abc import Iterable, Iterator, Mapping, Set
from numbers import Number, Real
from typing import Any

from queens_core.board import Board, position_on
from queens_core.puzzle import InputError
from queens_jobs.formats.claims import Claim

_EXPECTED = "a board is a Board, or a sequence with the column of each row's queen"


def claims_of(boards: Any) -> Iterator[Claim]:
    """They are numbered as lines are, from 1."""
    if not isinstance(boards, Iterable) or isinstance(boards, Mapping):
        raise InputError(f"claims must be a file's path or an iterable of boards, not {type(boards).__name__}")
    for number, board in enumerate(boards, 1):
        if isinstance(board, Board):
            yield _from_grid(number, board)
        elif isinstance(board, Iterable) and not isinstance(board, str | bytes | Mapping | Set):
            yield _from_columns(number, list(board))
        else:
            raise InputError(f"board {number} has the type {type(board).__name__}; {_EXPECTED}")


def _from_grid(number: int, board: Board) -> Claim:
    columns = position_on(board).columns()
    if columns is None:
        return Claim(number, problem="it does not have one queen in each row")
    return Claim(number, columns, drawn=True)


def _from_columns(number: int, values: list[Any]) -> Claim:
    for value in values:
        if isinstance(value, bool) or not (value is None or isinstance(value, Number)):
            raise InputError(f"board {number} holds a value of type {type(value).__name__}; {_EXPECTED}")
    for value in values:
        if not isinstance(value, Real) or not float(value).is_integer():
            return Claim(number, problem=f"{value} is not the number of a column")
    return Claim(number, tuple(map(int, values)))
