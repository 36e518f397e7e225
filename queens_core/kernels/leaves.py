"""From the paths that a tail yields to sorted boards: sort, replay, and keep the least of each class."""

import numpy as np

from queens_core.kernels.compiling import helper
from queens_core.kernels.tier import WIDTH
from queens_core.kernels.vectors import (
    Array,
    Lanes,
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
from queens_core.puzzle import MAX_N

# Scratch for one vector of boards: a vector for each row, one for the orbits, then one board's transpose.
_TRANSPOSE = (MAX_N + 1) * WIDTH
BOARDS_CELLS = _TRANSPOSE + MAX_N
_FEW = 24  # fewer paths than this do not repay a radix sort's buckets


@helper
def _radix_pass(source: Array, target: Array, count: int, shift: int, buckets: Array) -> None:
    buckets[:] = 0
    for i in range(count):
        buckets[np.uint8(source[i] >> shift)] += 1
    before = 0
    for digit in range(256):
        buckets[digit], before = before, before + buckets[digit]
    for i in range(count):
        bucket = np.uint8(source[i] >> shift)
        target[buckets[bucket]] = source[i]
        buckets[bucket] += 1


@helper
def sort_paths(paths: Array, spare: Array, count: int, span: int, buckets: Array) -> None:
    """Paths lie below `span`, and their top 16 bits tell most apart: sort by those, and finish by insertion."""
    if count >= _FEW:
        shift = 0
        while span >> shift > 0xFFFF:
            shift += 1
        _radix_pass(paths, spare, count, shift, buckets)
        _radix_pass(spare, paths, count, shift + 8, buckets)
    for i in range(1, count):
        path, at = paths[i], i
        while at and paths[at - 1] > path:
            paths[at] = paths[at - 1]
            at -= 1
        paths[at] = path


@helper
def _orbit_if_least(boards: Array, lane: int, n: int) -> int:
    """Compare one board with its seven other images, numbered as in `symmetry.images`."""
    for row in range(n):
        boards[np.uint64(_TRANSPOSE + boards[np.uint64(row * WIDTH + lane)])] = row
    equal = 1
    for image in range(1, 8):
        difference = np.int64(0)
        for row in range(n):
            source = n - 1 - row if image & 1 else row
            column = np.int64(boards[np.uint64(_TRANSPOSE + source if image & 4 else source * WIDTH + lane)])
            difference = (n - 1 - column if image & 2 else column) - np.int64(boards[np.uint64(row * WIDTH + lane)])
            if difference:
                break
        if difference < 0:
            return 0
        equal += difference == 0
    return 8 >> ones(equal - 1)


@helper
def _replay(boards: Array, depth: int, n: int, squares: Array, units: Array, path: Lanes) -> None:
    """Write the columns of a vector of paths into `boards`, from row `depth` on."""
    columns = left = right = spread(0)
    for level in range(n - depth):
        free = ((columns | left | right) ^ -1) & squares[level]
        for _ in range(min(ones(squares[level]), n - depth - level) - 1):
            rest = least(path, path - units[level])  # wraps round, and so changes nothing, once the digit is spent
            free, path = where(rest != path, free & (free - 1), free), rest
        queen = free ^ (free & (free - 1))
        store(boards, (depth + level) * WIDTH, ones(queen - 1))
        columns, left, right = columns | queen, (left | queen) << 1, (right | queen) >> 1


@helper
def _least_opening(first: Lanes, second: Lanes, n: int) -> Lanes:
    """The first two entries of an image, or of its left-right mirror if those are less, as one number."""
    opening = first << 8 | second
    return least(opening, spread((n - 1) * 0x101) - opening)


@helper
def _settle_orbits(boards: Array, n: int, live: Lanes) -> None:
    """Fill in row n of `boards`. The first two entries of the eight images decide all but a few boards."""
    last, second = n - 1, min(1, n - 1)
    left = next_to_left = right = next_to_right = spread(0)  # the row of the queen in each of these columns
    for row in range(n):
        column, here = load(boards, row * WIDTH), spread(row)
        left, next_to_left = where(column == 0, here, left), where(column == second, here, next_to_left)
        right, next_to_right = where(column == last, here, right), where(column == last - second, here, next_to_right)
    own = load(boards, 0) << 8 | load(boards, second * WIDTH)
    rival = _least_opening(load(boards, last * WIDTH), load(boards, (last - second) * WIDTH), n)
    rival = least(rival, spread(last * 0x101) - own)
    rival = least(rival, least(_least_opening(left, next_to_left, n), _least_opening(right, next_to_right, n)))
    store(boards, n * WIDTH, where(own < rival, spread(8), spread(0)))
    ties = mask_bits((own == rival) & live)
    while ties:
        lane = ones((ties & -ties) - 1)
        ties &= ties - 1
        boards[n * WIDTH + lane] = _orbit_if_least(boards, lane, n)


@helper
def emit_boards(
    prefix: Array,
    squares: Array,
    units: Array,
    paths: Array,
    count: int,
    unique: bool,
    boards: Array,
    out: Array,
    at: int,
) -> int:
    """Append the boards of the sorted `paths` to the block `out` from position `at`, and return its new end."""
    n, stride = out.shape[0] - 1, out.shape[1]
    for row in range(len(prefix)):
        store(boards, row * WIDTH, spread(prefix[row]))
    for start in range(0, count, WIDTH):
        keep = lane_index() < count - start
        _replay(boards, len(prefix), n, squares, units, load(paths, start))
        if unique:
            _settle_orbits(boards, n, keep)
            keep = keep & (load(boards, n * WIDTH) != 0)
        for row in range(n + 1):
            store(out, row * stride + at, compress(load(boards, row * WIDTH), keep))
        at += ones(mask_bits(keep))
    return at
