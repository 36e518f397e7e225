"""Converting the sorted paths of a subtree's solutions into boards, a *tile* of TILE boards at a time.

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
    TILE,
    Array,
    Tile,
    bit_index,
    compress,
    lane_index,
    least,
    load,
    load_tile,
    lowest_bit,
    mask_bits,
    ones,
    spread_like,
    store,
    where,
)


class EmitScratch(NamedTuple):
    paths: Array  # the path of each solution of the subtree
    boards: Array  # one tile
    transpose: Array  # room for the transpose of one board


def new_emit_scratch() -> EmitScratch:
    return EmitScratch(
        paths=aligned(LEAF_CAPACITY, np.uint32),
        boards=aligned((MAX_N + 1) * TILE, np.uint32),
        transpose=np.empty(MAX_N, np.uint32),
    )


@helper
def unpack_tile(subtree: Subtree, paths: Tile, first_row: int, boards: Array) -> None:
    """Rebuild a tile of boards from their paths, and write the subtree's rows, from `first_row` on, to `boards`.

    A number that is not the path of a solution gives arbitrary columns.
    """
    columns = left = right = spread_like(paths, 0)
    for level in range(subtree.rows):
        unit, radix = subtree.units[level], min(ones(subtree.squares[level]), subtree.rows - level)
        free = choices(subtree, level, rows_ahead(subtree, level), columns, left, right)[0]
        # Count this row's digit down to 0, and drop the lowest free square each time.
        for _ in range(radix - 1):
            # Once the digit is 0, the subtraction wraps round, and so `least` keeps the path unchanged.
            rest = least(paths, paths - unit)
            free, paths = free & (free + where(rest == paths, 0, -1)), rest
        queen = free ^ (free & (free - 1))
        store(boards, (first_row + level) * TILE, bit_index(queen))
        columns, left, right = columns | queen, (left | queen) << 1, (right | queen) >> 1


@helper
def _orbit_if_least(boards: Array, board: int, n: int, transpose: Array) -> int:
    """Return the class size of the tile's board number `board` if it is the smallest in its class, and otherwise 0."""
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
def _reflected(opening: Tile, n: int) -> Tile:
    """Return the openings of the n x n boards after a left-right reflection, which turns column c into n - 1 - c."""
    return spread_like(opening, (n - 1) * 0x101) - opening


@helper
def _least_opening(first: Tile, second: Tile, n: int) -> Tile:
    """Return, for each n x n board of a tile, the smaller of its opening and that of its left-right reflection.

    The *opening* is `first << 8 | second`, the columns of the first two queens. It compares as that pair does.
    """
    opening = first << 8 | second
    return least(opening, _reflected(opening, n))


@helper
def settle_orbits(scratch: EmitScratch, n: int, count: int) -> None:
    """Write the class size of each board in the tile, or 0 if the board is not the smallest in its symmetry class.

    The tile is the first `count` boards of `scratch.boards`, and the sizes go to its row n. Comparing the first two
    queens of the eight rotations and reflections decides almost every board. The few ties get a full comparison.
    """
    boards, last, second = scratch.boards, n - 1, min(1, n - 1)
    own = load_tile(boards, 0) << 8 | load_tile(boards, second * TILE)
    left = next_to_left = right = next_to_right = spread_like(own, 0)  # the row of the queen in each such column
    for row in range(n):
        column = load_tile(boards, row * TILE)
        left = where(column == 0, row, left)
        next_to_left = where(column == second, row, next_to_left)
        right = where(column == last, row, right)
        next_to_right = where(column == last - second, row, next_to_right)
    rival = _least_opening(load_tile(boards, last * TILE), load_tile(boards, (last - second) * TILE), n)
    rival = least(rival, _reflected(own, n))
    rival = least(rival, least(_least_opening(left, next_to_left, n), _least_opening(right, next_to_right, n)))
    store(boards, n * TILE, where(own < rival, 8, 0))
    ties = mask_bits(own == rival)
    while lowest_bit(ties) < count:
        board = lowest_bit(ties)
        boards[n * TILE + board] = _orbit_if_least(boards, board, n, scratch.transpose)
        ties &= ties - 1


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
    """Convert the first `found` of `scratch.paths` to boards, write them to `out` from `start`, and return the end.

    `prefix` holds the columns of the queens above the subtree.
    """
    first_row, end = len(prefix), start
    for row in range(first_row):
        scratch.boards[row * TILE : (row + 1) * TILE] = prefix[row]
    for first in range(0, found, TILE):
        count = min(TILE, found - first)
        unpack_tile(subtree, load_tile(scratch.paths, first), first_row, scratch.boards)
        if unique:
            settle_orbits(scratch, first_row + subtree.rows, count)
        end = append_tile(scratch.boards, first_row, count, unique, out, end)
    for row in range(first_row):
        out[row, start:end] = prefix[row]
    return end
