"""Fill a team's table by counting, in bulk, the pairs of an even-column and an odd-column placement that fit together.

A pair fits if it shares no diagonal. An even-column placement that attacks a batch's shared queen is sifted out for the
whole batch, which saves about two thirds of the pairs for each shared queen. Pairs are counted in a tile, which has a
chunk of byte-sized counts for each of SEGMENT (16) slots.
"""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels.bitmaps import FIRST_CHUNK, SHARED_FALLING, SHARED_RISING, Sliced
from queens_core.colour_split.kernels.placements import IN_WORD, Listed, held_diagonals
from queens_core.colour_split.kernels.tables import ROW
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

# The bytes of one lookup table of `pair_rows`. Each has unused gaps, and the 4 moves them to different cache sets.
_PAIRS = (256 + 4) * CHUNK
_TILE = SEGMENT * CHUNK  # the bytes of one tile


class Scratch(NamedTuple):
    width: int  # the number of even columns
    diagonals: Array  # masks of the rising diagonals, and of the falling diagonals, of each even-column placement
    sifted: Array  # see `sift`
    bounds: Array  # see `sift`
    paired: Array  # see `pair_rows`
    tiles: Array  # two tiles: one for the counts, and a spare one for `_transpose`


def new_scratch(n: int, even_room: int) -> Scratch:
    """Allocate working memory for `even_room` even-column placements (including padding)."""
    return Scratch(
        n - n // 2,
        np.empty((2, even_room), np.uint32),
        np.empty(even_room, np.uint32),
        np.empty(SLOTS_IN_PASS + 1, np.int64),
        aligned(MOST_QUEENS // 2 * _PAIRS, np.uint8),
        aligned(2 * _TILE, np.uint8),
    )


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
    taken_rising, taken_falling = batch[SHARED_RISING], batch[SHARED_FALLING]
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
    """Return a bitmap of the chunk's placements that fit this even-column path. `queens` may be rounded up to even."""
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
    """Overwrite `table` with the number of pairs that fit, from the even quarter's `listed` and the odd one's `sliced`.

    `rows` are the even quarter's rows. After the first `whole_rows` table rows, a cell whose slot lacks column 0 may be
    too low. Any cell may be too low after the first `wanted_rows`.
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

    `table_rows` has the table row of each byte. Slot `first_slot + i` begins at `scratch.sifted[bounds[i]]`.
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

    Skip `done` of each slot's placements and take up to `at_once`. A carry-save adder halves the population counts. A
    count stops at 255 and may then be too low, so return False if any is 255.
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
