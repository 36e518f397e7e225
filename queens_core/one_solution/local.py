"""Completing a board with many open rows by local search, which cannot prove that there is no solution."""

from collections.abc import Generator

import numpy as np

from queens_core.one_solution.boards import Columns, Partial
from queens_core.one_solution.exact import MOST_OPEN_ROWS, by_exact_search
from queens_core.one_solution.kernels import swaps
from queens_core.one_solution.kernels.random_numbers import new_state
from queens_core.problem import OPEN

_ATTEMPTS, _ROUNDS = 50, 200
# The first rounds accept only swaps that reduce the number of attacks. Later rounds accept any swap that adds none, so
# that the search can escape from a dead end.
_STRICT_ROUNDS = 3
_ROWS_AT_ONCE = 1 << 12  # Even if every swap fails, a call of the kernel for so many rows takes under a second.
_EXACT_TURNS = 100


def by_local_search(board: Partial, seed: int) -> Generator[float, None, Columns | None]:
    """Return a completion of the board, or None if the search gives up. Often yield the share of attempts made."""
    n, placed, state = len(board.columns), np.flatnonzero(board.columns != OPEN), new_state(seed)
    found, rows = board.columns.copy(), board.open_rows.astype(np.int32)
    for attempt in range(_ATTEMPTS):
        rising, falling = np.zeros((2, 2 * n - 1), np.int32)
        rising[placed + found[placed]] = falling[placed - found[placed] + n - 1] = 1
        search = swaps.Search(rows, board.open_columns.astype(np.int32), rising, falling, board.blocks, state)
        swaps.place_all(search)
        for index in range(_ROUNDS):
            attacked = 0
            for first in range(0, len(rows), _ROWS_AT_ONCE):
                attacked += swaps.improve(search, first, _ROWS_AT_ONCE, -1 if index < _STRICT_ROUNDS else 0)
                yield attempt / _ATTEMPTS
            if not attacked:
                break
        found[rows] = search.columns
        if not attacked:
            return found
        if (rest := _reopened(found, search)) is None:
            continue
        exact = by_exact_search(rest, seed)
        try:
            for _ in range(_EXACT_TURNS):
                next(exact)
                yield attempt / _ATTEMPTS
        except StopIteration as end:
            if end.value is not None:
                return end.value
    return None


def _reopened(found: Columns, search: swaps.Search) -> Partial | None:
    """Return a board for the exact search: `found`, without its faulty queens and some others. None if too many are.

    The others are those in the highest columns, which differ from attempt to attempt.
    """
    n, rows, columns = len(found), search.rows.astype(np.int64), search.columns
    is_faulty = search.rising[rows + columns] + search.falling[rows - columns + n - 1] > 2
    is_faulty |= np.isin(rows * n + columns, search.blocks)
    if is_faulty.sum() > MOST_OPEN_ROWS:
        return None
    rest = found.copy()
    rest[rows[np.lexsort([columns, is_faulty])[-MOST_OPEN_ROWS:]]] = OPEN
    return Partial(rest, search.blocks)
