"""Read claims that a program passes as Python objects instead of a file."""

from collections.abc import Iterable, Iterator, Mapping, Set
from numbers import Number
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from queens_core.board import Board, position_on
from queens_core.problem import InputError, columns_of
from queens_jobs.formats.notation import Series
from queens_jobs.solver_output.readers.claims import Claim, ClaimArray, claim_of, claim_of_series
from queens_jobs.solver_output.readers.source import numbered
from queens_jobs.solver_output.readers.tables import matrix_claims

_EXPECTED = "a board is a Board, or gives the column of each row's queen as a sequence or a mapping"


def claims_of(boards: Any, n: int) -> Iterator[Claim | ClaimArray]:
    """Yield the claims, numbered from 1, in an iterable of boards or of arrays such as `Run.batches` yields."""
    if not isinstance(boards, Iterable) or isinstance(boards, Mapping):
        raise InputError(f"claims must be a file's path or an iterable of boards, not {type(boards).__name__}")
    number = 1
    for board in [boards] if _is_array_of_boards(boards, n) else boards:
        if _is_array_of_boards(board, n):
            yield from matrix_claims(number, board)
            number += len(board)
        else:
            yield _claim(number, board, n)
            number += 1


def _is_array_of_boards(item: Any, n: int) -> TypeGuard[NDArray[Any]]:
    return isinstance(item, np.ndarray) and item.shape[1:] == (n,) and item.dtype.kind in "iuf"


def _claim(number: int, board: Any, n: int) -> Claim:
    if isinstance(board, Board):
        columns = position_on(board).columns()
        if columns is None:
            return Claim(number, fault="it does not have one queen in each row")
        return Claim(number, columns, drawn=True)
    if isinstance(board, Mapping) and (names := numbered(board)):
        return claim_of_series(number, Series("pairs", [(row, board[name]) for row, name in names.items()]), n)
    if not isinstance(board, Iterable) or isinstance(board, str | bytes | Mapping | Set):
        raise InputError(f"board {number} has the type {type(board).__name__}; {_EXPECTED}")
    values = list(columns_of(board))
    for value in values:
        if isinstance(value, bool) or not (value is None or isinstance(value, Number)):
            raise InputError(f"board {number} holds a value of type {type(value).__name__}; {_EXPECTED}")
    return claim_of(number, values)
