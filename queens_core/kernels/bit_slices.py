"""Colour split: fill a colour's table by matching its odd-column placements with its even-column ones in bulk."""

from math import factorial
from typing import NamedTuple

import numpy as np

from queens_core.kernels.compiling import helper
from queens_core.kernels.stacks import aligned
from queens_core.kernels.tally import FALLING, RISING, ROW, SQUARES
from queens_core.kernels.vectors import CHUNK, PIECE, Array, Lanes, add_piece, load, lowest_bit, ones, store, zero_chunk

RUN = 31  # this many bytes' bit counts, of 8 at most, add up within a byte
MOST_QUEENS = 8  # in a path
_MOST_LAYERS = factorial(MOST_QUEENS) // 8
_COLUMNS, _LEFT, _RIGHT, _UNTRIED, _PATH = range(5)


class Listed(NamedTuple):
    """Placements on some rows, grouped by the slot of their columns. A path has a byte for each queen's square."""

    paths: Array
    starts: Array  # of each slot, and then the end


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
    width: int  # a square's byte in a path is its row in the half, times this, plus its column in the half
    walk: Array
    paths: Array  # before they are sorted
    slots: Array
    layer_sizes: Array
    diagonals: Array  # for each chunk: n rising diagonals, n falling ones, and a bitmap of the bits in use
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


def new_scratch(n: int, room: int, chunks: int) -> Scratch:
    return Scratch(
        n - n // 2,
        np.empty((MOST_QUEENS, 5), np.int64),
        np.empty(room, np.uint64),
        np.empty(room, np.int32),
        np.empty(_MOST_LAYERS + 2, np.int64),
        np.empty((chunks, 2 * n + 1, CHUNK), np.uint8),
        aligned(CHUNK, np.uint8),
    )


@helper
def listed_at(several: Listed, place: int) -> Listed:
    return Listed(several.paths[place], several.starts[place])


@helper
def sliced_at(several: Sliced, place: int) -> Sliced:
    bitmaps, chunks, targets, positions, layer_starts = several
    return Sliced(bitmaps[place], chunks[place], targets[place], positions[place], layer_starts[place])


@helper
def list_placements(rows: Array, slot_of: Array, listed: Listed, scratch: Scratch) -> bool:
    """List the placements on one to eight `rows` whose slot is kept. False if they do not fit."""
    walk, found, found_slots = scratch.walk, scratch.paths, scratch.slots
    paths, starts = listed
    kept, last = len(starts) - 1, len(rows) - 1
    count = level = 0
    walk[0, :] = 0
    walk[0, _UNTRIED] = rows[0, SQUARES]
    while level >= 0:
        columns, untried, path = walk[level, _COLUMNS], walk[level, _UNTRIED], walk[level, _PATH] << 8
        first_square = rows[level, ROW] * scratch.width
        if level == last and count + ones(untried) > len(paths):
            return False
        while level == last and untried:
            queen = untried & -untried
            untried ^= queen
            slot = slot_of[np.uint64(columns | queen)]
            found[np.uint64(count)], found_slots[np.uint64(count)] = path | first_square + lowest_bit(queen), slot
            count += 1 if slot < kept else 0
        if untried == 0:
            level -= 1
            continue
        queen = untried & -untried
        walk[level, _UNTRIED], columns = untried ^ queen, columns | queen
        left = walk[level, _LEFT] | queen << rows[level, RISING]
        right = walk[level, _RIGHT] | queen << rows[level, FALLING]
        level += 1
        walk[level, _COLUMNS], walk[level, _LEFT], walk[level, _RIGHT] = columns, left, right
        walk[level, _PATH] = path | first_square + lowest_bit(queen)
        attacked = columns | left >> rows[level, RISING] | right >> rows[level, FALLING]
        walk[level, _UNTRIED] = rows[level, SQUARES] & ~attacked
    starts[:] = 0
    for i in range(np.uint64(count)):
        starts[np.uint64(found_slots[i])] += 1
    for slot in range(kept):
        starts[slot + 1] += starts[slot]
    for i in range(np.uint64(count)):
        group = np.uint64(found_slots[i])
        starts[group] -= 1
        paths[np.uint64(starts[group])] = found[i]
    return True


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
    paths, starts = listed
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
            path = np.int64(paths[starts[slot] + member])
            for level in range(len(rows) - 1, -1, -1):
                column, path = (path & 255) - rows[level, ROW] * width, path >> 8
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
def partners(path: np.uint64, queens: int, free: Array) -> Lanes:
    """The placements of one chunk that share no diagonal with this one."""
    squares = np.int64(path)
    found = load(free, (squares & 255) * CHUNK)
    for queen in range(1, MOST_QUEENS):  # unrolled, since the bound is a constant
        if queen == queens:
            break
        found = found & load(free, (squares >> 8 * queen & 255) * CHUNK)
    return found


@helper
def tally(listed: Listed, queens: int, sliced: Sliced, table: Array, scratch: Scratch) -> None:
    """Count the pairs that share no diagonal. A cell cannot overflow: it holds at most 8! x 8! pairs."""
    paths, starts = listed
    table[:] = 0
    for chunk in range(sliced.chunks[0]):
        free, targets = sliced.bitmaps[chunk], sliced.targets[chunk * (CHUNK // PIECE) :]
        for slot in range(len(table)):
            for start in range(starts[slot], starts[slot + 1], RUN):
                pairs = zero_chunk()
                for member in range(np.uint64(start), np.uint64(min(start + RUN, starts[slot + 1]))):
                    pairs = pairs + ones(partners(paths[member], queens, free))
                store(scratch.counts, 0, pairs)
                for piece in range(CHUNK // PIECE):
                    add_piece(table[slot], targets[piece], scratch.counts, piece * PIECE)
