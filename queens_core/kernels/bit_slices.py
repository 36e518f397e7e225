"""Colour split: fill a colour's table by matching its odd-column placements with its even-column ones in bulk."""

from math import factorial
from typing import NamedTuple

import numpy as np

from queens_core.kernels.compiling import helper
from queens_core.kernels.placements import IN_WORD, Listed, path_at
from queens_core.kernels.stacks import aligned
from queens_core.kernels.tables import FALLING, RISING, ROW
from queens_core.kernels.vectors import CHUNK, PIECE, Array, Lanes, add_piece, load, ones, store, zero_chunk

RUN = 31  # this many bytes' bit counts, of 8 at most, add up within a byte
MOST_QUEENS = IN_WORD
_MOST_LAYERS = factorial(MOST_QUEENS) // 8

_PAIRS = 256 * CHUNK


class Sliced(NamedTuple):
    """Even-column placements as bitmaps: for each odd-column square, a bit for each one that leaves it free.

    A byte holds up to eight placements with the same columns. Column sets lie side by side, largest first, in
    layers: a layer has the next byte of each set that needs one.
    """

    bitmaps: Array  # by chunk; in that by square, and then byte
    chunks: Array  # one number: how many are in use
    targets: Array  # the position in a table's line that each piece of a chunk adds to
    positions: Array  # of each slot, in a layer and in a table's line
    layer_starts: Array  # in bytes


class Scratch(NamedTuple):
    width: int  # a square's number is its row in the half, times this, plus its column in the half
    layer_sizes: Array
    diagonals: Array  # for each chunk: n rising diagonals, n falling ones, and a bitmap of the bits in use
    paired: Array  # see `pair_rows`
    counts: Array


def new_sliced(n: int, places: int, chunks: int, slots: int) -> Sliced:
    """Room for several; see `sliced_at`. Until it is filled, each slot's position is its own number."""
    chunk_bytes = (n - n // 2) ** 2 * CHUNK
    return Sliced(
        aligned(places * chunks * chunk_bytes, np.uint8).reshape(places, chunks, chunk_bytes),
        np.zeros((places, 1), np.int64),
        np.empty((places, chunks * CHUNK // PIECE), np.int64),
        np.tile(np.arange(slots), (places, 1)),
        np.empty((places, chunks * CHUNK // PIECE), np.int64),  # a layer has at least a piece
    )


def new_scratch(n: int, chunks: int) -> Scratch:
    return Scratch(
        n - n // 2,
        np.empty(_MOST_LAYERS + 2, np.int64),
        np.empty((chunks, 2 * n + 1, CHUNK), np.uint8),
        aligned(MOST_QUEENS // 2 * _PAIRS, np.uint8),
        aligned(CHUNK, np.uint8),
    )


@helper
def sliced_at(several: Sliced, place: int) -> Sliced:
    bitmaps, chunks, targets, positions, layer_starts = several
    return Sliced(bitmaps[place], chunks[place], targets[place], positions[place], layer_starts[place])


@helper
def _depth(starts: Array, slot: int) -> int:
    return (starts[slot + 1] - starts[slot] + 7) >> 3


@helper
def _lay_out(starts: Array, sliced: Sliced, sizes: Array) -> bool:
    """Give each slot its position, by a counting sort on its number of layers. False if the layers do not fit."""
    slots, layers = len(sliced.positions), 0
    for slot in range(slots):
        layers = max(layers, _depth(starts, slot))
    sizes[: layers + 1] = 0
    for slot in range(slots):
        if _depth(starts, slot):
            sizes[_depth(starts, slot) - 1] += 1
    for layer in range(layers - 1, -1, -1):
        sizes[layer] += sizes[layer + 1]
    pieces = 0
    for layer in range(layers):
        if pieces + (sizes[layer] + PIECE - 1) // PIECE > len(sliced.targets):
            return False
        sliced.layer_starts[layer] = pieces * PIECE
        for position in range(0, sizes[layer], PIECE):
            sliced.targets[pieces] = position
            pieces += 1
    sliced.targets[pieces:] = 0  # the padding adds nothing, to position 0
    sliced.chunks[0] = (pieces * PIECE + CHUNK - 1) // CHUNK
    for slot in range(slots):  # sizes[depth] is the number of deeper slots, which come before those of this depth
        sliced.positions[slot] = sizes[_depth(starts, slot)]
        sizes[_depth(starts, slot)] += 1
    return True


@helper
def byte_of(sliced: Sliced, slot: int, member: int) -> np.uint64:
    """The byte that has the bit of a slot's placement, counted over all chunks."""
    return np.uint64(sliced.layer_starts[np.uint64(member >> 3)] + sliced.positions[np.uint64(slot)])


@helper
def slice_placements(rows: Array, other_rows: Array, listed: Listed, sliced: Sliced, scratch: Scratch) -> bool:
    """Mark the diagonals that each placement holds, and from those which squares of `other_rows` it leaves free.

    False if the bitmaps do not fit.
    """
    starts = listed.starts
    if not _lay_out(starts, sliced, scratch.layer_sizes):
        return False
    diagonals, width = scratch.diagonals[: sliced.chunks[0]], scratch.width
    n = diagonals.shape[1] // 2
    diagonals[:] = 0
    for slot in range(len(sliced.positions)):
        for member in range(starts[slot + 1] - starts[slot]):
            byte = byte_of(sliced, slot, member)
            marks, at, bit = diagonals[byte // np.uint64(CHUNK)], byte % np.uint64(CHUNK), np.uint8(1 << (member & 7))
            marks[2 * n, at] |= bit
            path = path_at(listed, starts[slot] + member)
            for level in range(len(rows)):
                column, path = path & 15, path >> 4
                marks[np.uint64(rows[level, RISING] + column), at] |= bit
                marks[np.uint64(n + rows[level, FALLING] + column), at] |= bit
    for chunk in range(len(diagonals)):
        marks = diagonals[chunk]
        for row in range(len(other_rows)):
            for column in range(n // 2):
                rising, falling = other_rows[row, RISING] + column, n + other_rows[row, FALLING] + column
                attacked = load(marks, rising * CHUNK) | load(marks, falling * CHUNK)
                square = other_rows[row, ROW] * width + column
                store(sliced.bitmaps[chunk], square * CHUNK, load(marks, 2 * n * CHUNK) ^ attacked)
    return True


@helper
def pair_rows(rows: Array, bitmaps: Array, scratch: Scratch) -> None:
    """For each value of each byte of a path, the placements of this chunk that leave both its queens' squares free."""
    width = scratch.width
    for level in range(0, len(rows), 2):
        paired, lower = scratch.paired[level // 2 * _PAIRS :], rows[level, ROW] * width * CHUNK
        if level + 1 == len(rows):
            for column in range(width):
                store(paired, column * CHUNK, load(bitmaps, lower + column * CHUNK))
            break
        for upper in range(width):
            free = load(bitmaps, (rows[level + 1, ROW] * width + upper) * CHUNK)
            for column in range(width):
                store(paired, (upper << 4 | column) * CHUNK, free & load(bitmaps, lower + column * CHUNK))


@helper
def partners(path: np.uint32, queens: int, paired: Array) -> Lanes:
    """The placements of the paired chunk that share no diagonal with this one."""
    columns = np.int64(path)
    found = load(paired, (columns & 255) * CHUNK)
    for byte in range(1, MOST_QUEENS // 2):  # unrolled, since the bound is a constant
        if 2 * byte >= queens:
            break
        found = found & load(paired, byte * _PAIRS + (columns >> 8 * byte & 255) * CHUNK)
    return found


@helper
def tally(listed: Listed, rows: Array, sliced: Sliced, table: Array, scratch: Scratch) -> None:
    """Count the pairs that share no diagonal. A cell cannot overflow: it holds at most 8! x 8! pairs."""
    table[:] = 0
    for chunk in range(sliced.chunks[0]):
        pair_rows(rows, sliced.bitmaps[chunk], scratch)
        targets = sliced.targets[chunk * (CHUNK // PIECE) :]
        if len(rows) in (3, 4):  # most of the work is of these sizes, and a constant leaves `partners` no branch
            _add_chunk(listed, 4, targets, table, scratch)
        elif len(rows) in (5, 6):
            _add_chunk(listed, 6, targets, table, scratch)
        else:
            _add_chunk(listed, len(rows), targets, table, scratch)


@helper
def _add_chunk(listed: Listed, queens: int, targets: Array, table: Array, scratch: Scratch) -> None:
    paths, starts = listed.paths[0], listed.starts
    for slot in range(len(table)):
        for start in range(starts[slot], starts[slot + 1], RUN):
            pairs = zero_chunk()
            for member in range(np.uint64(start), np.uint64(min(start + RUN, starts[slot + 1]))):
                pairs = pairs + ones(partners(paths[member], queens, scratch.paired))
            store(scratch.counts, 0, pairs)
            for piece in range(CHUNK // PIECE):
                add_piece(table[slot], targets[piece], scratch.counts, piece * PIECE)
