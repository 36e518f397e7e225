"""Lay out a list of odd-column placements as bitmaps, in batches, for `bit_slices`."""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels.placements import Listed
from queens_core.colour_split.kernels.tables import FALLING, RISING, ROW, SQUARES
from queens_core.simd.compiling import helper, subroutine
from queens_core.simd.stacks import aligned
from queens_core.simd.vectors import CHUNK, Array, load, ones, store

MOST_SHARED = 3
# The fields of a batch: its first chunk, and its shared queens' diagonals.
FIRST_CHUNK, SHARED_RISING, SHARED_FALLING = range(3)


class Sliced(NamedTuple):
    """Odd-column placements as bitmaps. Each even-column square has a bitmap of the placements that leave it free.

    A byte holds up to eight placements of one batch and one table row. Each batch starts a new chunk.

    chunk, for one square:  | byte 0: table row 3 | byte 1: table row 3 | byte 2: table row 4 | ... | unused |
    byte:                   bit i is 1 if its placement i leaves the square free; spare bits are 0
    """

    bitmaps: Array  # indexed by chunk, and within a chunk by square and then by byte
    used: Array  # for each chunk, how many of its leading bytes hold placements
    table_rows: Array  # the table row of each byte
    members: Array  # the index in the list of each byte's first placement
    batches: Array  # each batch's first chunk and shared diagonals. An extra batch marks where the last one ends.
    batch_count: Array  # one number


class Scratch(NamedTuple):
    width: int  # the number of even columns. The square (row, column) has the number row // 2 * width + column // 2.
    next_byte: Array  # each batch's next unused byte, indexed by the columns of its shared queens
    marks: Array  # for each chunk, a bitmap for each of n rising and n falling diagonals, and one of the bits in use


def new_scratch(n: int, chunks: int) -> Scratch:
    return Scratch(n - n // 2, np.empty(16**MOST_SHARED, np.int64), np.empty((chunks, 2 * n + 1, CHUNK), np.uint8))


def new_sliced(entries: int, chunks: int, squares: int) -> Sliced:
    """Allocate `entries` sets of bitmaps, each of `chunks` chunks for `squares` squares. `sliced_at` selects a set."""
    return Sliced(
        aligned(entries * chunks * squares * CHUNK, np.uint8).reshape(entries, chunks, squares * CHUNK),
        np.empty((entries, chunks), np.int64),
        np.empty((entries, chunks * CHUNK), np.uint32),
        np.empty((entries, chunks * CHUNK), np.uint32),
        np.empty((entries, chunks + 1, 3), np.int64),
        np.zeros((entries, 1), np.int64),
    )


@helper
def sliced_at(several: Sliced, entry: int) -> Sliced:
    bitmaps, used, table_rows, members, batches, batch_count = several
    return Sliced(bitmaps[entry], used[entry], table_rows[entry], members[entry], batches[entry], batch_count[entry])


@helper
def _byte_end(paths: Array, member: int, stop: int, shared_bits: int) -> int:
    """Return the end of the byte that begins at `member`: after 8 placements, at `stop`, or at the next batch."""
    end = min(stop, member + 8)  # within a table row, the placements of one batch are next to each other in the list
    while (paths[end - 1] ^ paths[member]) & shared_bits:
        end -= 1
    return end


@helper
def _lay_out_batches(rows: Array, sliced: Sliced, next_byte: Array) -> bool:
    """Assign chunks to each batch, and record its shared queens' diagonals. Return False if the chunks run out.

    `rows` are the shared queens' rows. `next_byte` has each batch's size in bytes on entry, and its first byte on exit.
    """
    count = chunk = 0
    for columns in range(1 << 4 * len(rows)):
        size = next_byte[columns]
        if size == 0:
            continue
        if chunk * CHUNK + size > len(sliced.table_rows):
            return False
        batch, next_byte[columns] = sliced.batches[count], chunk * CHUNK
        batch[FIRST_CHUNK], batch[SHARED_RISING], batch[SHARED_FALLING] = chunk, 0, 0
        for level in range(len(rows)):
            queen = 1 << (columns >> 4 * level & 15)
            batch[SHARED_RISING] |= queen << rows[level, RISING]
            batch[SHARED_FALLING] |= queen << rows[level, FALLING]
        for first in range(0, size, CHUNK):
            sliced.used[chunk] = min(CHUNK, size - first)
            chunk += 1
        count += 1
    sliced.batches[count, FIRST_CHUNK], sliced.batch_count[0] = chunk, count
    return True


@subroutine
def slice_placements(
    rows: Array, shared: int, even_rows: Array, listed: Listed, sliced: Sliced, scratch: Scratch
) -> bool:
    """Build in `sliced` the bitmaps of the listed odd-column placements. Return False if there is too little room.

    `rows` are the odd quarter's rows, and each square of `even_rows` gets a bitmap. The placements of a batch have the
    same queens in the first `shared` rows that have more than one open square.
    """
    paths, starts, next_byte = listed.paths[0], listed.starts, scratch.next_byte
    first = 0
    while first + shared < len(rows) and ones(rows[first, SQUARES]) == 1:
        first += 1
    shared_bits = (1 << 4 * shared) - 1 << 4 * first
    next_byte[: 1 << 4 * shared] = 0
    for table_row in range(len(starts) - 1):
        member = starts[table_row]
        while member < starts[table_row + 1]:
            next_byte[(paths[member] & shared_bits) >> 4 * first] += 1
            member = _byte_end(paths, member, starts[table_row + 1], shared_bits)
    if not _lay_out_batches(rows[first : first + shared], sliced, next_byte):
        return False
    marks = scratch.marks[: sliced.batches[sliced.batch_count[0], FIRST_CHUNK]]
    marks[:] = 0
    for table_row in range(len(starts) - 1):
        member = starts[table_row]
        while member < starts[table_row + 1]:
            columns = (paths[member] & shared_bits) >> 4 * first
            end = _byte_end(paths, member, starts[table_row + 1], shared_bits)
            byte = np.uint64(next_byte[columns])
            next_byte[columns] += 1
            sliced.table_rows[byte], sliced.members[byte] = table_row, member
            _mark(rows, paths[member:end], marks[byte // np.uint64(CHUNK)], byte % np.uint64(CHUNK))
            member = end
    for chunk in range(len(marks)):
        _free_squares(even_rows, marks[chunk], sliced.bitmaps[chunk], scratch.width)
    return True


@helper
def _mark(rows: Array, paths: Array, marks: Array, byte: np.uint64) -> None:
    """Record in `marks[:, byte]` which diagonals up to eight odd-column placements hold, with bit i for `paths[i]`."""
    n = len(marks) // 2
    marks[2 * n, byte] = (1 << len(paths)) - 1
    for level in range(len(rows)):
        rising, falling = marks[rows[level, RISING] :], marks[n + rows[level, FALLING] :]
        for bit in range(np.uint64(len(paths))):
            column = np.uint64(paths[bit] >> 4 * level & 15)
            rising[column, byte] |= np.uint8(1 << bit)
            falling[column, byte] |= np.uint8(1 << bit)


@helper
def _free_squares(rows: Array, marks: Array, bitmaps: Array, width: int) -> None:
    """Fill one chunk's `bitmaps`: for each square of `rows`, the placements that `marks` shows not to attack it."""
    n = len(marks) // 2
    for row in range(len(rows)):
        for column in range(width):
            rising, falling = rows[row, RISING] + column, n + rows[row, FALLING] + column
            attacked = load(marks, rising * CHUNK) | load(marks, falling * CHUNK)
            store(bitmaps, (rows[row, ROW] * width + column) * CHUNK, load(marks, 2 * n * CHUNK) ^ attacked)
