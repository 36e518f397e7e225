"""Recompute a term of a colour split or of rings by the "plain search", which takes no shortcuts.

The plain search fills each colour's whole table by ordinary backtracking, and applies the symmetry weights afterwards.
It shares no code with the fast counter: the weights are written out again from their definitions in docs/algorithms.md.

In this module, a `Board` has a mask of open columns for each row, `white_rows` is a row set, and `lines` is a bit mask
of rows or of columns. The "white columns" are the columns that the white queens occupy.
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
    """The number of solutions with one row set, for each set of columns that the white queens can occupy.

    Even at n=32 the cells add up to far less than 2^63, so int64 cannot overflow.
    """

    cells: Integers  # cells[i, j] is for the white columns with odd half odds[i] and even half evens[j]
    odds: Sequence[int]  # every odd half that the white columns can have
    evens: Sequence[int]  # every even half that they can have


def halves_of(n: int, lines: int) -> tuple[int, ...]:
    """Split rows or columns into (even half, odd half). For example, rows {0, 3, 4} give (0b101, 0b010)."""
    return tuple(sum((lines >> line & 1) << line // 2 for line in range(parity, n, 2)) for parity in (EVEN, ODD))


def column_sets(n: int, white_rows: int) -> tuple[list[int], ...]:
    """Return (all odd halves, all even halves) that the white queens' columns can have, given their rows.

    A white square's row and column have the same parity, so each half has as many columns as it has rows.
    """
    even_rows, odd_rows = halves_of(n, white_rows)
    return tuple(
        [sum(1 << bit for bit in bits) for bits in combinations(range(width), rows.bit_count())]
        for width, rows in ((n // 2, odd_rows), (n - n // 2, even_rows))
    )


@numba.njit(nogil=True)
def _packed(columns: int, parity: int) -> int:
    """Pack the even or the odd bits of the mask `columns`, as `parity` says, into a unique 16-bit index.

    The bits for columns 16 and up fill the gaps between the bits for the lower columns, so the index is not a half.
    """
    spaced = columns >> parity & _EVEN_LINES
    return (spaced | spaced >> 15) & 0xFFFF


@numba.njit(nogil=True)
def _add_placements(n: int, rows: Integers, squares: Integers, index_of: Integers, table: Integers) -> None:
    """Add 1 to a cell of `table` for each way to place non-attacking queens, one in each of the `rows`.

    `squares[i]` is the mask of the columns allowed in `rows[i]`. The occupied columns select the cell: `index_of[ODD]`
    maps the `_packed` odd columns to the first index, and `index_of[EVEN]` maps the even columns to the second.
    """
    columns, rising, falling, untried = np.zeros((4, len(rows)), np.int64)  # each is indexed by depth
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
    """Return a table that counts the ways to place the queens of one `colour`, for each set of white columns.

    Black queens take the rows and columns that the white ones leave. For either colour, the table is indexed by the odd
    half and then the even half of the white columns, in the order of `column_sets`.
    """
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
    # This order affects only the speed. Queens in odd columns come first, because they select the row of the table.
    # Within each group central rows come first, because their queens attack the most squares.
    rows.sort(key=lambda row: ((row + colour) % 2 == EVEN, abs(2 * row - n)))
    squares = [board[row] & _EVEN_LINES << (row + colour) % 2 for row in rows]
    table = np.zeros((len(odds), len(evens)), np.int64)
    # Python loops over the first two queens, so that a cancelled task can stop between the compiled calls.
    for first in until_cancelled(product(*map(_single_squares, squares[:2]))):
        _add_placements(n, np.array(rows), np.array([*first, *squares[2:]]), index_of, table)
    return table


def _single_squares(squares: int) -> list[int]:
    return [1 << column for column in range(squares.bit_length()) if squares >> column & 1]


def pair_counts(board: Board, white_rows: int) -> PairCounts:
    """Count the solutions whose white queens occupy exactly `white_rows`, for each set of white columns.

    Queens of different colours share no diagonal, so each count is the white table's cell times the black table's cell.
    """
    cells = colour_table(board, white_rows, WHITE)
    cells *= colour_table(board, white_rows, BLACK)
    return PairCounts(cells, *column_sets(len(board), white_rows))


def _weighted_sum(pairs: PairCounts, odd_keys: list[int], even_keys: list[int], row_key: int) -> int:
    """Sum the cells of `pairs`, with weight 2 if a cell's key is above `row_key`, 1 if equal, and 0 if below.

    The key of `pairs.cells[i, j]` is the lesser of `odd_keys[i]` and `even_keys[j]`.
    """
    return sum(
        int(line @ (1 + np.sign(np.minimum(key, even_keys) - row_key)))
        for line, key in zip(pairs.cells, odd_keys, strict=True)
    )


class _Symmetries(NamedTuple):
    """Which rotations and reflections leave a board's open squares unchanged."""

    upends: bool  # the top-bottom reflection, or the 180-degree rotation
    mirrors: bool  # the left-right reflection
    transposes: bool  # any rotation or reflection that swaps rows and columns
    only_anti_transposes: bool  # the reflection in the anti-diagonal, and no other symmetry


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
    """Return the key of an even or an odd half, as "Reductions" in docs/algorithms.md defines it.

    On an even board without the symmetry `upends`, an even half is above every key, and an odd half is its own key.
    """
    n = len(board)
    if n % 2 == 0 and _symmetries(board).upends:
        half = _reverse(n, half) if parity == ODD else half
        return min(half, half ^ (1 << n // 2) - 1)
    if parity == EVEN:
        return _ABOVE_EVERY_KEY
    return min(half, _reverse(n, half)) if n % 2 else half


def _column_key(board: Board, parity: int, half: int) -> int:
    """Return the key of a half of a column set: the key of the rows that these columns become on transposing."""
    if len(board) % 2 == 0 and _symmetries(board).only_anti_transposes:
        return _key(board, 1 - parity, _reverse(len(board), half))
    return _key(board, parity, half)


def row_weight(board: Board, white_rows: int) -> int:
    """Return how many row sets this one stands for under the board's reflections: 1, 2 or 4, or 0 if it is left out."""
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
    """Return the sum of the row set's solution counts `pairs`, weighted for transposition but not by `row_weight`."""
    if not _symmetries(board).transposes:
        return int(pairs.cells.sum())
    even, odd = halves_of(len(board), white_rows)
    odd_keys = [_column_key(board, ODD, half) for half in pairs.odds]
    even_keys = [_column_key(board, EVEN, half) for half in pairs.evens]
    return _weighted_sum(pairs, odd_keys, even_keys, min(_key(board, EVEN, even), _key(board, ODD, odd)))


def colour_split_term(board: Board, white_rows: int) -> int:
    """Compute the `total` term that a colour split stores for the row set `white_rows`, with all its weights."""
    return row_weight(board, white_rows) * transposed_sum(board, white_rows, pair_counts(board, white_rows))


def _ring_images(lines: int, width: int) -> set[frozenset[int]]:
    """Return the distinct rings of `lines`, of its reverse, of its complement, and of its reversed complement."""
    digits = f"{lines:0{width}b}"
    complement = digits.translate(str.maketrans("01", "10"))
    images = digits, digits[::-1], complement, complement[::-1]
    return {frozenset(int(image[turn:] + image[:turn], 2) for turn in range(width)) for image in images}


def ring_sum(n: int, white_rows: int, pairs: PairCounts) -> int:
    """Return the term of a row set in a count by rings, given its solution counts `pairs`. `n` must be even.

    Here the key of a set is the least value that either half takes under cyclic shifts, reversal and complement.
    """

    def keys(halves: Sequence[int]) -> list[int]:
        return [min(map(min, _ring_images(half, n // 2))) for half in halves]

    row_key = min(keys(halves_of(n, white_rows)))
    return len(_ring_images(white_rows, n)) * _weighted_sum(pairs, keys(pairs.odds), keys(pairs.evens), row_key)


def ring_term(board: Board, white_rows: int) -> int:
    """Compute the `total` term that a count by rings stores for the row set `white_rows`, with all its weights."""
    return ring_sum(len(board), white_rows, pair_counts(board, white_rows))


@numba.njit(nogil=True)
def _count_turned(
    first: Integers, queens: Integers, row: int, columns: int, rising: int, falling: int, quarter: bool
) -> int:
    """Count the solutions that a 180-degree rotation leaves unchanged, and whose first rows have the columns `first`.

    With `quarter`, count only those that a 90-degree rotation leaves unchanged too. Each queen is placed together with
    its rotated twin. `queens` has n entries, and for odd n the caller must put the centre's queen in it.
    """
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
        if column in (row, last - row, last - column):  # the queen would attack its rotated twin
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
    """Compute the `half_turn` term, or with `quarter` the `quarter_turn` term, for one choice of the first two queens.

    `opening` is q0 * n + q1, where q0 and q1 are the columns of the queens in rows 0 and 1.
    """
    queens, found = np.full(n, n // 2), 0  # on an odd board, the middle row's queen must be at the centre
    # On a large board Python loops over some more rows, so that a cancelled task can stop between the compiled calls.
    for more in until_cancelled(product(range(n), repeat=max(0, n // 2 - 12))):
        found += _count_turned(np.array([*divmod(opening, n), *more]), queens, 0, 0, 0, 0, quarter)
    return found if n == 1 else 2 * found  # the reflections begin in the right half, which has no terms of its own
