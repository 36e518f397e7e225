"""The terms of a colour split or of rings with no short cut: whole tables, by plain backtracking, weighted afterwards.

It shares no code with the counter. The weights are written out again from their definitions in docs/algorithms.md.
A board is a mask of open columns for each row.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from queens_jobs.running.worker import until_cancelled

Board = tuple[int, ...]
Integers = NDArray[np.int64]

WHITE, BLACK = EVEN, ODD = 0, 1
_EVEN_LINES = 0x55555555
_ABOVE_EVERY_KEY = 1 << 32


class PairCounts(NamedTuple):
    """The solutions of one row set, by white's columns. Even at n=32 they add up to far under 2^63."""

    cells: Integers  # by odd half and even half
    odds: Sequence[int]
    evens: Sequence[int]


def halves_of(n: int, lines: int) -> tuple[int, ...]:
    """The even and the odd half of a set of lines."""
    return tuple(sum((lines >> line & 1) << line // 2 for line in range(parity, n, 2)) for parity in (EVEN, ODD))


def column_sets(n: int, white_rows: int) -> tuple[list[int], ...]:
    """The odd halves and the even halves that white's columns can have."""
    even_rows, odd_rows = halves_of(n, white_rows)
    return tuple(
        [sum(1 << bit for bit in bits) for bits in combinations(range(width), rows.bit_count())]
        for width, rows in ((n // 2, odd_rows), (n - n // 2, even_rows))
    )


@numba.njit(nogil=True)
def _packed(columns: int, parity: int) -> int:
    """The columns of one parity in 16 bits: those from 16 on fill the gaps between the others."""
    spaced = columns >> parity & _EVEN_LINES
    return (spaced | spaced >> 15) & 0xFFFF


@numba.njit(nogil=True)
def _add_placements(n: int, rows: Integers, squares: Integers, index_of: Integers, table: Integers) -> None:
    """Count each way to put a queen on one of the `squares` of every row, in the cell of its columns."""
    columns, rising, falling, untried = np.zeros((4, len(rows)), np.int64)  # by depth
    depth, untried[0] = 0, squares[0]
    while depth >= 0:
        if untried[depth] == 0:
            depth -= 1
            continue
        queen = untried[depth] & -untried[depth]
        untried[depth] -= queen
        taken = columns[depth] | queen
        if depth == len(rows) - 1:
            table[index_of[ODD, _packed(taken, ODD)], index_of[EVEN, _packed(taken, EVEN)]] += 1
            continue
        up, down = rising[depth] | queen << rows[depth], falling[depth] | queen << n - 1 - rows[depth]
        depth += 1
        columns[depth], rising[depth], falling[depth] = taken, up, down
        untried[depth] = squares[depth] & ~(taken | up >> rows[depth] | down >> n - 1 - rows[depth])


def colour_table(board: Board, white_rows: int, colour: int) -> Integers:
    """One colour's placements, by white's odd columns and even columns in the order of `column_sets`."""
    n = len(board)
    odds, evens = column_sets(n, white_rows)
    rows = [row for row in range(n) if (white_rows >> row & 1) == (colour == WHITE)]
    if not rows:
        return np.ones((len(odds), len(evens)), np.int64)
    index_of = np.zeros((2, 1 << 16), np.int64)
    for parity, halves in ((ODD, odds), (EVEN, evens)):
        for index, half in enumerate(halves):
            held = sum(1 << line for line in range(parity, n, 2) if (half >> line // 2 & 1) == (colour == WHITE))
            index_of[parity, _packed(held, parity)] = index
    # Only for speed: the queens in odd columns choose a row of the table, and central rows attack the most.
    rows.sort(key=lambda row: ((row + colour) % 2 == EVEN, abs(2 * row - n)))
    squares = [board[row] & _EVEN_LINES << (row + colour) % 2 for row in rows]
    table = np.zeros((len(odds), len(evens)), np.int64)
    for first in until_cancelled(product(*map(_single_squares, squares[:2]))):
        _add_placements(n, np.array(rows), np.array([*first, *squares[2:]]), index_of, table)
    return table


def _single_squares(squares: int) -> list[int]:
    return [1 << column for column in range(squares.bit_length()) if squares >> column & 1]


def pair_counts(board: Board, white_rows: int) -> PairCounts:
    cells = colour_table(board, white_rows, WHITE)
    cells *= colour_table(board, white_rows, BLACK)
    return PairCounts(cells, *column_sets(len(board), white_rows))


def _weighted_sum(pairs: PairCounts, odd_keys: list[int], even_keys: list[int], row_key: int) -> int:
    """A cell weighs 2, 1 or 0 as the lesser key of its halves is above, at or below that of the rows."""
    return sum(
        int(line @ (1 + np.sign(np.minimum(key, even_keys) - row_key)))
        for line, key in zip(pairs.cells, odd_keys, strict=True)
    )


class _Symmetries(NamedTuple):
    upends: bool  # upside down, or the half turn
    mirrors: bool  # left to right
    transposes: bool  # any that swaps rows and columns
    only_anti_transposes: bool


@lru_cache(8)
def _symmetries(board: Board) -> _Symmetries:
    grid = np.array([[mask >> column & 1 for column in range(len(board))] for mask in board])
    upends = any(np.array_equal(grid, image) for image in (grid[::-1], grid[::-1, ::-1]))
    transposes = any(np.array_equal(grid, image) for image in (grid.T, np.rot90(grid)))
    anti_transposes = np.array_equal(grid, grid[::-1, ::-1].T)
    mirrors = np.array_equal(grid, grid[:, ::-1])
    return _Symmetries(upends, mirrors, transposes or anti_transposes, anti_transposes and not upends)


def _reverse(n: int, half: int) -> int:
    return int(f"{half:0{n // 2}b}"[::-1], 2)


def _key(board: Board, parity: int, half: int) -> int:
    n = len(board)
    if n % 2 == 0 and _symmetries(board).upends:
        half = _reverse(n, half) if parity == ODD else half
        return min(half, half ^ (1 << n // 2) - 1)
    if parity == EVEN:
        return _ABOVE_EVERY_KEY
    return min(half, _reverse(n, half)) if n % 2 else half


def _column_key(board: Board, parity: int, half: int) -> int:
    """That of the rows which transposing makes of these columns."""
    if len(board) % 2 == 0 and _symmetries(board).only_anti_transposes:
        return _key(board, 1 - parity, _reverse(len(board), half))
    return _key(board, parity, half)


def row_weight(board: Board, white_rows: int) -> int:
    n, symmetries, weight = len(board), _symmetries(board), 1
    even, odd = halves_of(n, white_rows)
    if symmetries.upends and n % 2:
        weight *= 1 + int(np.sign(_reverse(n, odd) - odd))
    elif symmetries.upends:
        weight *= 1 + int(np.sign(_key(board, EVEN, even) - _key(board, ODD, odd)))
    if symmetries.mirrors and n % 2 == 0:
        weight *= 0 if odd & 1 else 2
    return weight


def transposed_sum(board: Board, white_rows: int, pairs: PairCounts) -> int:
    """With the weights of the cells, and not yet that of the row set."""
    if not _symmetries(board).transposes:
        return int(pairs.cells.sum())
    even, odd = halves_of(len(board), white_rows)
    odd_keys = [_column_key(board, ODD, half) for half in pairs.odds]
    even_keys = [_column_key(board, EVEN, half) for half in pairs.evens]
    return _weighted_sum(pairs, odd_keys, even_keys, min(_key(board, EVEN, even), _key(board, ODD, odd)))


def colour_split_term(board: Board, white_rows: int) -> int:
    return row_weight(board, white_rows) * transposed_sum(board, white_rows, pair_counts(board, white_rows))


def _ring_images(lines: int, width: int) -> set[frozenset[int]]:
    """The ring of these lines, and those of their reverse, their complement, and both."""
    digits = f"{lines:0{width}b}"
    complement = digits.translate(str.maketrans("01", "10"))
    images = digits, digits[::-1], complement, complement[::-1]
    return {frozenset(int(image[turn:] + image[:turn], 2) for turn in range(width)) for image in images}


def ring_sum(n: int, white_rows: int, pairs: PairCounts) -> int:
    """With the weights of the cells, and that of the ring."""

    def keys(halves: Sequence[int]) -> list[int]:
        return [min(map(min, _ring_images(half, n // 2))) for half in halves]

    row_key = min(keys(halves_of(n, white_rows)))
    return len(_ring_images(white_rows, n)) * _weighted_sum(pairs, keys(pairs.odds), keys(pairs.evens), row_key)


def ring_term(board: Board, white_rows: int) -> int:
    return ring_sum(len(board), white_rows, pair_counts(board, white_rows))


@numba.njit(nogil=True)
def _count_turned(
    first: Integers, queens: Integers, row: int, columns: int, rising: int, falling: int, quarter: bool
) -> int:
    """The solutions that begin with the `first` columns, and that a half or a `quarter` turn leaves as they are."""
    last = len(queens) - 1
    if 2 * row >= last:
        for any_row in range(len(queens)):
            if quarter and queens[queens[any_row]] != last - any_row:
                return 0
        return 1
    found, attacked = 0, columns | rising >> row | falling >> last - row
    for column in range(len(queens)):
        if attacked >> column & 1 or (row < len(first) and column != first[row]):
            continue
        if column in (row, last - row, last - column):  # the queen would attack her twin
            continue
        queens[row], queens[last - row] = column, last - column
        up, down = row + column, column - row + last
        found += _count_turned(
            first,
            queens,
            row + 1,
            columns | 1 << column | 1 << last - column,
            rising | 1 << up | 1 << 2 * last - up,
            falling | 1 << down | 1 << 2 * last - down,
            quarter,
        )
    return found


def turn_term(n: int, opening: int, quarter: bool) -> int:
    """`half_turn` or `quarter_turn`, for the first two queens q0 and q1, where `opening` is q0 * n + q1."""
    queens, found = np.full(n, n // 2), 0  # on an odd board, one is at the centre
    for more in until_cancelled(product(range(n), repeat=max(0, n // 2 - 12))):
        found += _count_turned(np.array([*divmod(opening, n), *more]), queens, 0, 0, 0, 0, quarter)
    return found if n == 1 else 2 * found  # their mirror images begin in the right half
