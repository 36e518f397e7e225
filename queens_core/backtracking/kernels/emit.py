"""From the paths that a subtree yields to sorted boards: sort, unpack, and keep the least of each class."""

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

TILE = 8 * WIDTH  # boards unpacked side by side, so that the CPU can overlap their long chains of steps
_COLUMNS, _LEFT, _RIGHT = (word * TILE for word in range(3))
_FEW = 24  # fewer paths than this do not repay a radix sort's buckets
_DIGIT_BITS = 8


class EmitScratch(NamedTuple):
    """Working memory."""

    paths: Array
    spare: Array
    buckets: Array
    attacks: Array  # the columns and diagonals that a tile's boards hold so far
    boards: Array  # a tile's columns for each row, and then its orbits
    transpose: Array  # of one board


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
    return np.uint64(path >> shift & (1 << _DIGIT_BITS) - 1)


@helper
def _distribute(source: Array, target: Array, count: int, shift: int, positions: Array) -> None:
    for i in range(np.uint64(count)):
        path = source[i]
        position = positions[_digit(path, shift)]
        target[position], positions[_digit(path, shift)] = path, position + 1


@helper
def sort_paths(scratch: EmitScratch, count: int, span: int) -> None:
    """Paths lie below `span`, and their top two digits tell most apart: sort by those, and finish by insertion."""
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
    """Replay `count` paths from `start`, which uses them up, and write their columns into `scratch.boards`."""
    attacks, paths = scratch.attacks, scratch.paths
    attacks[:] = 0
    for level in range(subtree.rows):
        unit, ahead = subtree.units[level], rows_ahead(subtree, level)
        radix = min(ones(subtree.squares[level]), subtree.rows - level)
        for at in range(0, count, WIDTH):
            columns, left, right = load(attacks, _COLUMNS + at), load(attacks, _LEFT + at), load(attacks, _RIGHT + at)
            free, path = choices(subtree, level, ahead, columns, left, right), load(paths, start + at)
            for _ in range(radix - 1):
                rest = least(path, path - unit)  # wraps round, and so changes nothing, once the digit is spent
                free, path = free & (free + where(rest == path, spread(0), spread(-1))), rest
            queen = free ^ (free & (free - 1))
            store(scratch.boards, (first_row + level) * TILE + at, bit_index(queen))
            store(paths, start + at, path)
            store(attacks, _COLUMNS + at, columns | queen)
            store(attacks, _LEFT + at, (left | queen) << 1)
            store(attacks, _RIGHT + at, (right | queen) >> 1)


@helper
def _orbit_if_least(boards: Array, board: int, n: int, transpose: Array) -> int:
    """Compare one board with its seven other images, numbered as in `symmetry.images`."""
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
    """The first two entries of an image, or of its left-right mirror if those are less, as one number."""
    opening = first << 8 | second
    return least(opening, spread((n - 1) * 0x101) - opening)


@helper
def settle_orbits(scratch: EmitScratch, n: int, count: int) -> None:
    """Fill in a tile's orbits: 0 for a board that is not the least. Two entries of each image decide all but a few."""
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
    """Append the wanted boards' rows from `first_row` on to the array `out`, and return its new end."""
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
    """Append the boards of the sorted paths to the array `out` at `start`, and return its new end."""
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
