"""Fill a team's table by counting, in bulk, the pairs of an even-column and an odd-column placement that fit together.

A pair fits if it shares no diagonal. Each odd-column placement is one bit in a set of bitmaps, which are processed a
chunk (CHUNK bytes) at a time. Odd-column placements that share their first queens form a batch. An even-column
placement that attacks a shared queen is sifted out for the whole batch, which saves about two thirds of the pairs for
each shared queen. Pairs are counted in a tile, which has a chunk of byte-sized counts for each of SEGMENT (16) slots.
"""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels.placements import IN_WORD, Listed, held_diagonals
from queens_core.colour_split.kernels.tables import FALLING, RISING, ROW, SQUARES
from queens_core.simd.compiling import helper, subroutine
from queens_core.simd.stacks import aligned
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import (
    CHUNK,
    SEGMENT,
    Array,
    Lanes,
    add_segment,
    any_lane,
    compress,
    interleave,
    lane_index,
    least,
    load,
    mask_bits,
    ones,
    saturated_sum,
    store,
    zero_chunk,
)

RUN = 31  # a byte has at most 8 bits set, so the sum of this many bit counts still fits in a byte
SLOTS_IN_PASS = 128  # slots of even columns, few enough that their cells in all table rows stay in the L2 cache
MOST_QUEENS = IN_WORD
MOST_SHARED = 3
FIRST_CHUNK, _RISING, _FALLING = range(3)  # a batch's fields: its first chunk, and its shared queens' diagonals

# The bytes of one lookup table of `pair_rows`. Each has unused gaps, and the 4 moves them to different cache sets.
_PAIRS = (256 + 4) * CHUNK
_TILE = SEGMENT * CHUNK  # the bytes of one tile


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
    diagonals: Array  # masks of the rising diagonals, and of the falling diagonals, of each even-column placement
    sifted: Array  # see `sift`
    bounds: Array  # see `sift`
    paired: Array  # see `pair_rows`
    tiles: Array  # two tiles: one for the counts, and a spare one for `_transpose`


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


def new_scratch(n: int, chunks: int, even_room: int) -> Scratch:
    """Allocate working memory for `chunks` chunks, and for `even_room` even-column placements (including padding)."""
    return Scratch(
        n - n // 2,
        np.empty(16**MOST_SHARED, np.int64),
        np.empty((chunks, 2 * n + 1, CHUNK), np.uint8),
        np.empty((2, even_room), np.uint32),
        np.empty(even_room, np.uint32),
        np.empty(SLOTS_IN_PASS + 1, np.int64),
        aligned(MOST_QUEENS // 2 * _PAIRS, np.uint8),
        aligned(2 * _TILE, np.uint8),
    )


@helper
def sliced_at(several: Sliced, entry: int) -> Sliced:
    bitmaps, used, table_rows, members, batches, batch_count = several
    return Sliced(bitmaps[entry], used[entry], table_rows[entry], members[entry], batches[entry], batch_count[entry])


@helper
def _byte_end(paths: Array, member: int, stop: int, shared_bits: int) -> int:
    """Return the index in `paths` just past the placements that go in one byte of a bitmap, from index `member` on.

    The byte ends after 8 placements, at `stop`, or where the `shared_bits` of the paths change and a new batch begins.
    """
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
        batch[FIRST_CHUNK], batch[_RISING], batch[_FALLING] = chunk, 0, 0
        for level in range(len(rows)):
            queen = 1 << (columns >> 4 * level & 15)
            batch[_RISING] |= queen << rows[level, RISING]
            batch[_FALLING] |= queen << rows[level, FALLING]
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
            columns, end = (
                (paths[member] & shared_bits) >> 4 * first,
                _byte_end(paths, member, starts[table_row + 1], shared_bits),
            )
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
    """Record in `marks[:, byte]` which diagonals up to eight odd-column placements hold, with bit i for `paths[i]`.

    `rows` are the paths' board rows. `marks` has a bitmap for each diagonal, and a last one for the bits in use.
    """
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
    """Fill one chunk's `bitmaps`: for each square of `rows`, the placements that `marks` shows not to attack it.

    `marks` has the diagonals that `_mark` recorded for this chunk, and `width` is the number of even columns.
    """
    n = len(marks) // 2
    for row in range(len(rows)):
        for column in range(width):
            rising, falling = rows[row, RISING] + column, n + rows[row, FALLING] + column
            attacked = load(marks, rising * CHUNK) | load(marks, falling * CHUNK)
            store(bitmaps, (rows[row, ROW] * width + column) * CHUNK, load(marks, 2 * n * CHUNK) ^ attacked)


@helper
def find_diagonals(rows: Array, listed: Listed, scratch: Scratch) -> None:
    """Store the diagonals of each listed even-column placement in `scratch.diagonals`, for `sift` to use."""
    for at in range(0, listed.starts[-1], WIDTH):
        rising, falling = held_diagonals(rows, listed.paths, at)
        store(scratch.diagonals[0], at, rising)
        store(scratch.diagonals[1], at, falling)


@helper
def sift(paths: Array, starts: Array, batch: Array, scratch: Scratch) -> None:
    """Copy to `scratch.sifted` the even-column paths that attack none of the batch's shared queens.

    `starts` gives where each slot begins in `paths`, and `scratch.bounds` gets where each slot begins in the copy.
    `batch` is one element of `Sliced.batches`. `find_diagonals` must have been called for these paths.
    """
    rising, falling, kept = scratch.diagonals[0], scratch.diagonals[1], 0
    taken_rising, taken_falling = batch[_RISING], batch[_FALLING]
    for slot in range(len(starts) - 1):
        scratch.bounds[slot], stop = kept, starts[slot + 1]
        for at in range(starts[slot], stop, WIDTH):
            clashes = load(rising, at) & taken_rising | load(falling, at) & taken_falling
            keep = (clashes == 0) & (lane_index() < stop - at)
            store(scratch.sifted, kept, compress(load(paths, at), keep))
            kept += ones(mask_bits(keep))
    scratch.bounds[len(starts) - 1 :] = kept


@helper
def pair_rows(rows: Array, bitmaps: Array, scratch: Scratch) -> None:
    """Fill `scratch.paired` with a lookup table for each two rows of the even quarter, from one chunk's bitmaps.

    The index is a byte of a path (two queens), and the value is a bitmap of the placements that neither queen attacks.
    """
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
    """Return a bitmap of the chunk's odd-column placements that fit this even-column path of `queens` queens.

    `paired` has the lookup tables that `pair_rows` made for the chunk. An odd `queens` may be rounded up to even.
    """
    columns = np.int64(path)
    found = load(paired, (columns & 255) * CHUNK)
    for byte in range(1, MOST_QUEENS // 2):  # unrolled, since the bound is a constant
        if 2 * byte >= queens:
            break
        found = found & load(paired, byte * _PAIRS + (columns >> 8 * byte & 255) * CHUNK)
    return found


@subroutine
def fill_table_rows(
    listed: Listed,
    rows: Array,
    sliced: Sliced,
    even_columns: Array,
    table: Array,
    whole_rows: int,
    wanted_rows: int,
    scratch: Scratch,
) -> None:
    """Overwrite `table` with the number of even-column and odd-column placement pairs that share no diagonal.

    `listed` has the even-column placements, `rows` their board rows, and `sliced` the odd-column placements. `table` is
    indexed by table row (a set of odd columns) and slot (a set of even columns, whose bits are `even_columns[slot]`).
    The first `whole_rows` table rows are complete. In later ones, a cell whose slot lacks column 0 may be too low.
    Any cell may be too low after the first `wanted_rows`.
    """
    table[:] = 0  # a cell cannot overflow, because it counts at most 8! x 8! pairs
    find_diagonals(rows, listed, scratch)
    for first in range(0, len(listed.starts) - 1, SLOTS_IN_PASS):
        starts = listed.starts[first : first + SLOTS_IN_PASS + 1]
        with_column_0 = 0  # a bit for each segment of the pass
        for slot in range(len(starts) - 1):
            with_column_0 |= (even_columns[first + slot] & 1) << slot // SEGMENT
        for batch in range(sliced.batch_count[0]):
            sift(listed.paths[0], starts, sliced.batches[batch], scratch)
            for chunk in range(sliced.batches[batch, FIRST_CHUNK], sliced.batches[batch + 1, FIRST_CHUNK]):
                table_rows = sliced.table_rows[chunk * CHUNK : chunk * CHUNK + sliced.used[chunk]]
                segments = -1 if table_rows[0] < whole_rows else with_column_0  # a batch's table rows rise
                if segments == 0 or table_rows[0] >= wanted_rows:
                    break
                pair_rows(rows, sliced.bitmaps[chunk], scratch)
                for slot in range(0, len(starts) - 1, SEGMENT):
                    if segments >> slot // SEGMENT & 1:
                        _add_tile(len(rows), scratch.bounds[slot:], table_rows, table, first + slot, scratch)


@helper
def _add_tile(queens: int, bounds: Array, table_rows: Array, table: Array, first_slot: int, scratch: Scratch) -> None:
    """Add to the table the pairs that the current chunk makes with the sifted placements of SEGMENT slots.

    `table_rows` has the table row of each byte of the chunk. The even-column placements of slot `first_slot + i` have
    `queens` queens each, and are `scratch.sifted[bounds[i] : bounds[i + 1]]`.
    """
    longest = 0
    for slot in range(SEGMENT):
        longest = max(longest, bounds[slot + 1] - bounds[slot])
    done, at_once = 0, longest
    while done < longest:
        if queens <= 2:  # with a constant number of queens, `partners` compiles without a branch
            fits = _count_pairs(2, bounds, done, at_once, scratch)
        elif queens <= 4:
            fits = _count_pairs(4, bounds, done, at_once, scratch)
        elif queens <= 6:
            fits = _count_pairs(6, bounds, done, at_once, scratch)
        else:
            fits = _count_pairs(8, bounds, done, at_once, scratch)
        if not fits:
            at_once = RUN  # a count overflowed its byte, so try again with so few placements that none can
            continue
        _transpose(scratch.tiles)
        for byte in range(np.uint64(len(table_rows))):
            counts = np.int64(byte) % SEGMENT * CHUNK + np.int64(byte) // SEGMENT * SEGMENT
            add_segment(table, np.int64(table_rows[byte]) * table.shape[1] + first_slot, scratch.tiles, counts)
        done += at_once


@helper
def _count_pairs(queens: int, bounds: Array, done: int, at_once: int, scratch: Scratch) -> bool:
    """Write to `scratch.tiles` the number of fitting pairs for each of SEGMENT slots and each byte of the chunk.

    Slot i begins at `scratch.sifted[bounds[i]]`. Skip `done` of its placements and take up to `at_once`. A carry-save
    adder halves the population counts. A count stops at 255 and may then be too low, so return False if any is 255.
    `queens` is the number of queens in a sifted placement, rounded up to an even number.
    """
    paths, paired, spare = scratch.sifted, scratch.paired, zero_chunk() ^ 255
    for slot in range(SEGMENT):
        member = bounds[slot] + done
        stop, twos, units = min(member + at_once, bounds[slot + 1]), zero_chunk(), zero_chunk()
        if member < stop and (stop - member) % 2:
            units = partners(paths[np.uint64(member)], queens, paired)
            member += 1
        for first in range(member, stop, 2):
            one = partners(paths[np.uint64(first)], queens, paired)
            other = partners(paths[np.uint64(first + 1)], queens, paired)
            twos = saturated_sum(twos, ones(units & one | (units ^ one) & other))
            units = units ^ one ^ other
        pairs = saturated_sum(saturated_sum(twos, twos), ones(units))
        store(scratch.tiles, slot * CHUNK, pairs)
        spare = least(spare, pairs ^ 255)
    return not any_lane(spare == 0)


@helper
def _transpose(tiles: Array) -> None:
    """Transpose the first tile by four perfect shuffles, so that the counts for one byte lie next to each other.

    Afterwards, segment p (SEGMENT bytes) of chunk i holds what was byte SEGMENT * p + i of every chunk.
    """
    for shuffle in range(4):
        source, target = shuffle % 2 * _TILE, (1 - shuffle % 2) * _TILE
        for chunk in range(SEGMENT // 2):
            at = source + chunk * CHUNK
            lower, upper = interleave(load(tiles, at), load(tiles, at + _TILE // 2))
            store(tiles, target + 2 * chunk * CHUNK, lower)
            store(tiles, target + (2 * chunk + 1) * CHUNK, upper)
