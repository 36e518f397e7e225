"""Deciding a board of any size that has at most 64 open rows, by the search in `kernels/exact_cover.py`.

One descent is never restarted, so the search is complete. Between its turns, short *probes* start afresh, so that an
unlucky first choice costs little. Their lengths follow the ruler sequence 1, 2, 1, 4, 1, 2, 1, 8 ..., which gives every
length the same share of the time, as Luby's restarts do.
"""

from collections.abc import Generator
from itertools import count
from typing import NamedTuple

import numpy as np

from queens_core.one_solution.boards import Columns, Partial
from queens_core.one_solution.kernels.exact_cover import MOST_EASE, PAUSED, SOLVED, Cover, Descent, advance
from queens_core.one_solution.kernels.random_numbers import new_state
from queens_core.problem import OPEN
from queens_core.simd.vectors import Array
from queens_core.tightening import has_matching

MOST_OPEN_ROWS = 64
_PROBE_STEPS, _LONGEST_PROBE = 500, 1 << 18  # After the longest probe, a turn still ends within a fraction of a second.
_TURN = 12  # The descent takes this many steps for each step of a probe.
_LINES_AT_ONCE = 16  # the lanes of the widest tier


class _Squares(NamedTuple):
    """The free squares, each with its place on the whole board and its two bits in the masks."""

    rows: Array
    columns: Array
    lines: Array  # `lines[0]` has the line of each square's row, and `lines[1]` that of its column
    bits: Array  # its bit in the mask of each of those lines


def by_exact_search(board: Partial, seed: int) -> Generator[float, None, Columns | None]:
    """Return a completion of the board, or None if there is none. Often yield a guess at the share that is done."""
    squares, size = _free_squares(board), len(board.open_rows)
    cover, start = _cover(squares, size, seed)
    descent, level = _descent(start, size), 0
    for turn in count(1):
        # No search could finish the proof that twenty rows do not fit in nineteen columns.
        if turn & turn - 1 == 0 and turn > 8 and not _has_room(squares, descent.masks[0]):
            break
        steps, probe = min(_PROBE_STEPS * (turn & -turn), _LONGEST_PROBE), _descent(start, size)
        outcome, _ = advance(cover, ended := probe, 0, steps)
        if outcome == PAUSED:
            outcome, level = advance(cover, ended := descent, level, _TURN * steps)
        if outcome == SOLVED:
            found = board.columns.copy()
            found[squares.rows[ended.queens]] = squares.columns[ended.queens]
            return found
        if outcome != PAUSED:
            break
        base = cover.failures.sum() // 512 + 1
        cover.ease[:] = MOST_EASE * base // (cover.failures + base)
        yield max(0, 1 - descent.shares[: level + 1].sum())
    return None


def _free_squares(board: Partial) -> _Squares:
    placed = np.flatnonzero(board.columns != OPEN)
    rows, columns = board.open_rows[:, None], board.open_columns
    is_closed = np.isin(rows * len(board.columns) + columns, board.blocks)
    for sign in (1, -1):
        is_closed |= np.isin(rows + sign * columns, placed + sign * board.columns[placed])
    down, across = np.nonzero(~is_closed)
    bits = np.array([np.cumsum(~is_closed, axis)[down, across] for axis in (1, 0)])
    return _Squares(board.open_rows[down], columns[across], np.array([down, len(columns) + across]), bits)


def _cover(squares: _Squares, size: int, seed: int) -> tuple[Cover, Array]:
    """Return the tables for a board with `size` open rows, and its first masks."""
    planes, lines = squares.bits.max(initial=0) // 32 + 1, (2 * size // _LINES_AT_ONCE + 1) * _LINES_AT_ONCE
    lines = min(lines, 2 * MOST_OPEN_ROWS)
    every = np.arange(len(squares.rows))
    numbers, own = np.zeros((lines, 32 * planes), np.int64), np.zeros((len(every), planes, lines), np.uint32)
    numbers[squares.lines, squares.bits] = every
    own[every, squares.bits // 32, squares.lines] = 1 << squares.bits % 32
    start, attacked = np.bitwise_or.reduce(own), np.zeros_like(own)
    start[0, : 2 * size] |= 1
    attacked[every, 0, squares.lines] = 1
    for keys in (squares.rows, *_crossing(squares)):
        for key in np.unique(keys):
            attacked[keys == key] |= np.bitwise_or.reduce(own[keys == key])
    ease, failures = np.full(lines, MOST_EASE, np.uint32), np.zeros(lines, np.int64)
    kept = ~np.stack([attacked, own], axis=1)
    return Cover(
        numbers, squares.lines[0], kept, ease, failures, np.arange(lines, dtype=np.uint32), new_state(seed)
    ), start


def _descent(start: Array, size: int) -> Descent:
    masks = np.empty((size + 1, *start.shape), np.uint32)
    masks[0] = start
    return Descent(masks, np.empty(size + 1, np.int64), np.ones(size + 1), np.empty(size, np.int64))


def _crossing(squares: _Squares) -> tuple[Array, ...]:
    """Return the column of each square, and each of its diagonals."""
    return squares.columns, squares.rows + squares.columns, squares.rows - squares.columns


def _has_room(squares: _Squares, masks: Array) -> bool:
    """Return whether the free squares in `masks` can give each row its own column, and also its own diagonals."""
    is_free = masks[squares.bits[0] // 32, squares.lines[0]] >> squares.bits[0] % 32 & 1 == 1
    rows = squares.rows[is_free]
    return all(
        has_matching([keys[is_free][rows == row].tolist() for row in np.unique(rows)]) for keys in _crossing(squares)
    )
