"""Converting the paths that `lane_search` found into sorted boards.

The paths are sorted, and then unpacked into columns a *tile* at a time. A tile is a group of TILE boards. If the search
uses symmetry, only the smallest board of each symmetry class is kept.

In a tile's array `boards`, `boards[row * TILE + i]` is the column of that row's queen on board i. In the output,
`out[row, i]` is the same. Both arrays have an extra row n, for the size of each board's symmetry class.
"""

from typing import NamedTuple

import numpy as np

from queens_core.backtracking.kernels.lane_search import LEAF_CAPACITY, Subtree, choices, rows_ahead
from queens_core.problem import MAX_N
from queens_core.simd.compiling import helper
from queens_core.simd.stacks import aligned
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import (
    Array,
    Lanes,
    bit_index,
    compress,
    lane_index,
    least,
    load,
    mask_bits,
    ones,
    spread,
    store,
    where,
)

TILE = 8 * WIDTH  # A tile is several vectors wide, so that the CPU can overlap their long chains of dependent steps.
_COLUMNS, _LEFT, _RIGHT = (word * TILE for word in range(3))
_FEW = 24  # With fewer paths than this, a radix sort is not worth the cost of its buckets.
_DIGIT_BITS = 8


class EmitScratch(NamedTuple):
    """The working memory for sorting and unpacking paths."""

    paths: Array  # the path of each solution of the subtree
    spare: Array  # holds the paths between the two passes of the radix sort
    buckets: Array  # buckets[pass, digit] is a count, and then a position, for the radix sort
    attacks: Array  # the columns and diagonals that are taken so far on each board of the tile
    boards: Array  # boards[row * TILE + i] is the column of that row's queen on board i; row n holds the class sizes
    transpose: Array  # room for the transpose of one board


def new_emit_scratch() -> EmitScratch:
    return EmitScratch(
        paths=aligned(LEAF_CAPACITY, np.uint32),
        spare=aligned(LEAF_CAPACITY, np.uint32),
        buckets=np.empty((2, 1 << _DIGIT_BITS), np.uint32),
        attacks=aligned(3 * TILE, np.uint32),
        boards=aligned((MAX_N + 1) * TILE, np.uint32),
        transpose=np.empty(MAX_N, np.uint32),
    )


@helper
def _digit(path: int, shift: int) -> np.uint64:
    """Return the 8 bits of a path that start at bit `shift`. This is a digit of the radix sort, not a row's choice."""
    return np.uint64(path >> shift & (1 << _DIGIT_BITS) - 1)


@helper
def _distribute(source: Array, target: Array, count: int, shift: int, positions: Array) -> None:
    """Do one pass of the radix sort: copy `count` paths to `target`, stably ordered by their digit at `shift`.

    `positions` holds the next free index in `target` for each value of the digit.
    """
    for i in range(np.uint64(count)):
        path = source[i]
        position = positions[_digit(path, shift)]
        target[position], positions[_digit(path, shift)] = path, position + 1


@helper
def sort_paths(scratch: EmitScratch, count: int, span: int) -> None:
    """Sort the first `count` paths of `scratch.paths` in place. Every path is less than `span`.

    The top 16 bits distinguish most paths, so a radix sort orders the paths by those bits, and an insertion sort
    finishes the job.
    """
    paths, low, high = scratch.paths, scratch.buckets[0], scratch.buckets[1]
    if count >= _FEW:
        shift = 0
        while span >> shift >> 2 * _DIGIT_BITS:
            shift += 1
        low[:] = high[:] = 0
        for i in range(np.uint64(count)):
            path = paths[i]
            low[_digit(path, shift)] += 1
            high[_digit(path, shift + _DIGIT_BITS)] += 1
        lows_before = highs_before = 0
        for digit in range(1 << _DIGIT_BITS):
            low[digit], lows_before = lows_before, lows_before + low[digit]
            high[digit], highs_before = highs_before, highs_before + high[digit]
        _distribute(paths, scratch.spare, count, shift, low)
        _distribute(scratch.spare, paths, count, shift + _DIGIT_BITS, high)
    for i in range(1, count):
        path, at = paths[i], i
        while at and paths[np.uint64(at - 1)] > path:
            paths[np.uint64(at)] = paths[np.uint64(at - 1)]
            at -= 1
        paths[np.uint64(at)] = path


@helper
def unpack_tile(subtree: Subtree, scratch: EmitScratch, first_row: int, start: int, count: int) -> None:
    """Rebuild `count` boards from the paths that begin at index `start`, and write their columns to `scratch.boards`.

    `start` is an index into `scratch.paths`, and those paths are overwritten. `first_row` is the board row at which the
    subtree begins, and only the rows from there on are written. `count` is at most TILE.
    """
    attacks, paths = scratch.attacks, scratch.paths
    attacks[:] = 0
    for level in range(subtree.rows):
        unit, ahead = subtree.units[level], rows_ahead(subtree, level)
        radix = min(ones(subtree.squares[level]), subtree.rows - level)
        for at in range(0, count, WIDTH):
            columns, left, right = load(attacks, _COLUMNS + at), load(attacks, _LEFT + at), load(attacks, _RIGHT + at)
            free, path = choices(subtree, level, ahead, columns, left, right), load(paths, start + at)
            for _ in range(radix - 1):
                # Once this row's digit is 0, the subtraction wraps round, and so `least` keeps the path unchanged.
                rest = least(path, path - unit)
                free, path = free & (free + where(rest == path, spread(0), spread(-1))), rest
            queen = free ^ (free & (free - 1))
            store(scratch.boards, (first_row + level) * TILE + at, bit_index(queen))
            store(paths, start + at, path)
            store(attacks, _COLUMNS + at, columns | queen)
            store(attacks, _LEFT + at, (left | queen) << 1)
            store(attacks, _RIGHT + at, (right | queen) >> 1)


@helper
def _orbit_if_least(boards: Array, board: int, n: int, transpose: Array) -> int:
    """Return the class size of one board of the tile if it is the smallest in its symmetry class, and otherwise 0.

    The board is compared with its seven other rotations and reflections, numbered as in `symmetry.one_board`.
    `board` is the board's index in the tile `boards`, and `transpose` is working memory for n numbers.
    """
    for row in range(n):
        transpose[boards[np.uint64(row * TILE + board)]] = row
    equal = 1
    for image in range(1, 8):
        difference = np.int64(0)
        for row in range(n):
            source = n - 1 - row if image & 1 else row
            column = np.int64(transpose[np.uint64(source)] if image & 4 else boards[np.uint64(source * TILE + board)])
            difference = (n - 1 - column if image & 2 else column) - np.int64(boards[np.uint64(row * TILE + board)])
            if difference:
                break
        if difference < 0:
            return 0
        if difference == 0:
            equal += 1
    return 8 // equal


@helper
def _least_opening(first: Lanes, second: Lanes, n: int) -> Lanes:
    """Return, for each lane, the smaller of the openings of an n x n board and of its left-right reflection.

    `first` and `second` are the columns of the queens in the board's first two rows. The opening is the number
    `first << 8 | second`, which compares as the pair of columns does.
    """
    opening = first << 8 | second
    return least(opening, spread((n - 1) * 0x101) - opening)


@helper
def settle_orbits(scratch: EmitScratch, n: int, count: int) -> None:
    """Write the class size of each board in the tile, or 0 if the board is not the smallest in its symmetry class.

    The tile is the first `count` boards of `scratch.boards`, and the sizes go to its row n. Comparing the first two
    queens of the eight rotations and reflections decides almost every board. The few ties get a full comparison.
    """
    boards, last, second = scratch.boards, n - 1, min(1, n - 1)
    for at in range(0, count, WIDTH):
        left = next_to_left = right = next_to_right = spread(0)  # the row of the queen in each of these columns
        for row in range(n):
            column, here = load(boards, row * TILE + at), spread(row)
            left = where(column == 0, here, left)
            next_to_left = where(column == second, here, next_to_left)
            right = where(column == last, here, right)
            next_to_right = where(column == last - second, here, next_to_right)
        own = load(boards, at) << 8 | load(boards, second * TILE + at)
        rival = _least_opening(load(boards, last * TILE + at), load(boards, (last - second) * TILE + at), n)
        rival = least(rival, spread(last * 0x101) - own)
        rival = least(rival, least(_least_opening(left, next_to_left, n), _least_opening(right, next_to_right, n)))
        store(boards, n * TILE + at, where(own < rival, spread(8), spread(0)))
        ties = mask_bits((own == rival) & (lane_index() < count - at))
        while ties:
            board = at + ones((ties & -ties) - 1)
            ties &= ties - 1
            boards[n * TILE + board] = _orbit_if_least(boards, board, n, scratch.transpose)


@helper
def append_tile(boards: Array, first_row: int, count: int, unique: bool, out: Array, end: int) -> int:
    """Copy the tile's first `count` boards to `out` after the `end` boards it holds, and return the new total.

    Only the rows from `first_row` on, and the class sizes, are copied. With `unique`, boards whose class size is 0 are
    skipped. Whole vectors are stored, so each row of `out` needs WIDTH spare entries after the new total.
    """
    n, stride = out.shape[0] - 1, out.shape[1]
    for at in range(0, count, WIDTH):
        keep = lane_index() < count - at
        if unique:
            keep = keep & (load(boards, n * TILE + at) != 0)
        for row in range(first_row, n + 1):
            store(out, row * stride + end, compress(load(boards, row * TILE + at), keep))
        end += ones(mask_bits(keep))
    return end


@helper
def emit_boards(
    prefix: Array, subtree: Subtree, scratch: EmitScratch, found: int, unique: bool, out: Array, start: int
) -> int:
    """Convert the `found` sorted paths to boards, write them to `out` from index `start`, and return the end index.

    The paths are the first `found` entries of `scratch.paths`. `prefix` holds the columns of the queens above the
    subtree. With `unique`, only the smallest board of each symmetry class is written, with the size of its class.
    """
    first_row, end = len(prefix), start
    for row in range(first_row):
        scratch.boards[row * TILE : (row + 1) * TILE] = prefix[row]
    for first in range(0, found, TILE):
        count = min(TILE, found - first)
        unpack_tile(subtree, scratch, first_row, first, count)
        if unique:
            settle_orbits(scratch, first_row + subtree.rows, count)
        end = append_tile(scratch.boards, first_row, count, unique, out, end)
    for row in range(first_row):
        out[row, start:end] = prefix[row]
    return end
