"""Count the solutions that have a queen on each square, once both teams' tables are filled for a row set.

A placement of one team is part of as many solutions as it has partners, that is, placements of the other team on the
remaining columns. That number, times the symmetry weights, is the placement's weight. Each placement is visited once
more, in the way that filled its table, and its weight is added ("credited") to the square of each of its queens.
"""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels import bit_slices, colour_search
from queens_core.colour_split.kernels.bit_slices import (
    RUN,
    SLOTS_IN_PASS,
    find_diagonals,
    pair_rows,
    partners,
    sift,
)
from queens_core.colour_split.kernels.bitmaps import FIRST_CHUNK, Sliced
from queens_core.colour_split.kernels.colour_search import LEVEL, MEMBER, new_stacks
from queens_core.colour_split.kernels.placements import IN_WORD, Listed, path_at
from queens_core.colour_split.kernels.tables import HALF, ROW, Cut, Rows, Table
from queens_core.problem import EVEN, ODD
from queens_core.simd.compiling import helper
from queens_core.simd.stacks import CAPACITY, aligned, next_level
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import (
    CHUNK,
    STRIP,
    Array,
    add_by_bits,
    load,
    lowest_bit,
    mask_bits,
    ones,
    spread,
    store,
    where,
)

_AT_ONCE = 4  # `_list_hits` lists this many bytes at a time, so that its loop seldom branches


class SquareCounts(NamedTuple):
    squares: Array  # the result, indexed by row and column
    weights: Array  # shaped like a table: the weight of one placement in each cell
    quarters: Array  # one team's counts, indexed by column % 2, row // 2 and column // 2
    histories: Array  # see `colour_search.step`
    leaves: Array  # the stack positions of the finished placements of weight above 0, and their weights
    of_bytes: Array  # the summed weights for each value of each byte (two queens) of an even-column path
    of_listed: Array  # the summed weights for each odd-column placement (search) or sifted placement (bit slices)
    of_sliced: Array  # the summed weights for each bit of the bitmaps, that is, for each odd-column placement
    found: Array  # for each even-column placement in hand (at most RUN), a bitmap of those in the chunk that fit it
    found_strips: Array  # the memory of `found` as int8, from which `load` reads STRIP bytes at a time
    hits: Array  # the indices of the bytes of `found` that are not zero
    chunk_weights: Array  # the weight for each byte of the current chunk, in the current slot
    weighted: Array  # a chunk that is 255 where `chunk_weights` is not zero, and 0 elsewhere


def new_square_counts(n: int, table_shape: tuple[int, int], room: int, chunks: int) -> SquareCounts:
    found = aligned(RUN * CHUNK, np.uint8)
    return SquareCounts(
        squares=np.zeros((n, n), np.int64),
        weights=np.zeros(table_shape, np.uint32),
        quarters=np.zeros((2, HALF, HALF), np.int64),
        histories=new_stacks(),
        leaves=np.zeros((2, CAPACITY), np.uint32),
        of_bytes=np.zeros((HALF // 2, 256), np.int64),
        of_listed=np.zeros(room, np.int64),
        of_sliced=aligned(chunks * CHUNK * 8, np.int64),
        found=found,
        found_strips=found.view(np.int8),
        hits=np.zeros(len(found) + _AT_ONCE, np.uint16),
        chunk_weights=aligned(CHUNK, np.uint32),
        weighted=aligned(CHUNK, np.uint8),
    )


@helper
def weigh(other: Table, mirrors: Array, cut: Cut, weights: Array) -> None:
    """Set each cell of `weights` to the other team's cell, times the weight that `tables.join` gives to that cell."""
    weights[:] = 0
    for odd in range(cut.odd_kept):
        table_row, others, mirror = weights[odd], other.cells[other.table_rows[odd]], mirrors[odd]
        doubled = cut.even_above if odd < cut.odd_above else 0
        for even in range(np.uint64(cut.even_kept)):
            weight = 2 * mirror if np.int64(even) < doubled else mirror
            table_row[even] = weight * others[even]


@helper
def add_quarters(colour: int, row_weight: int, out: SquareCounts) -> None:
    """Add one team's counts from `out.quarters` to `out.squares`, multiplied by the weight of the row set."""
    n = len(out.squares)
    for row in range(n):
        for column in range((row + colour) % 2, n, 2):
            out.squares[row, column] += row_weight * out.quarters[column % 2, row // 2, column // 2]


@helper
def by_search(
    rows: Rows, listed: Listed, even_columns: Array, weights: Array, scratch: colour_search.Scratch, out: SquareCounts
) -> None:
    """Search a few table rows, whose odd-column placements are `listed`, and credit the weight of each placement.

    The weights of queens in odd columns are added to `out.quarters`. Those of queens in even columns are summed in
    `out.of_bytes`, two queens at a time. After the last call, `credit_bytes` must add them to `out.quarters`.
    """
    paths, starts = listed
    colour_search.begin(rows.even, starts, scratch)
    scratch.cells[: len(weights) << scratch.width] = 0
    for table_row in range(len(weights)):
        cells, row_weights = scratch.cells[table_row << scratch.width :], weights[table_row]
        for slot in range(np.uint64(len(even_columns))):
            cells[even_columns[slot]] = row_weights[slot]
    out.of_listed[starts[0] : starts[-1]] = 0
    level, top, last = 0, 0, len(rows.even)
    while top <= last:
        if level == 0:
            colour_search.load_listed(rows, paths, starts, scratch, out.histories)
        else:
            colour_search.step(scratch, level, last - level, out.histories)
            _credit_leaves(last, scratch, out)
        level, top = next_level(scratch.sizes, level, top, last + 1)
    for member in range(starts[0], starts[-1]):
        _credit(rows.odd, path_at(listed, member), out.of_listed[member], out.quarters[ODD])


@helper
def _credit_leaves(queens: int, scratch: colour_search.Scratch, out: SquareCounts) -> None:
    """Take the finished placements off the stacks, and add their weights to `out.of_listed` and `out.of_bytes`.

    `queens` is the size of the even quarter. About half of the placements have weight 0, and are filtered out first.
    """
    first, found = (queens + 1) * LEVEL, 0
    for leaf in range(np.uint64(first), np.uint64(first + scratch.sizes[queens + 1])):
        weight = scratch.cells[np.uint64(scratch.stacks[leaf] >> HALF)]
        out.leaves[0, np.uint64(found)], out.leaves[1, np.uint64(found)] = leaf, weight
        found += 1 if weight else 0
    scratch.sizes[queens + 1] = 0
    members = out.histories[MEMBER:]
    for index in range(np.uint64(found)):
        out.of_listed[members[out.leaves[0, index]]] += out.leaves[1, index]
    for word in range((queens + IN_WORD - 1) // IN_WORD):
        paths, of_bytes = out.histories[word * CAPACITY :], out.of_bytes[4 * word :]
        for index in range(np.uint64(found)):
            path, weight = np.int64(paths[out.leaves[0, index]]), out.leaves[1, index]
            for byte in range(4):
                of_bytes[byte, np.uint64(path >> 8 * byte & 255)] += weight


@helper
def credit_bytes(even_rows: Array, out: SquareCounts) -> None:
    """Add the sums in `out.of_bytes` to their squares in `out.quarters`. Call this once, after the last pass."""
    width = len(out.squares) - len(out.squares) // 2
    for level in range(len(even_rows)):
        counts = out.quarters[EVEN, even_rows[level, ROW]]
        for column in range(width):
            for other in range(width):
                byte = other << 4 | column if level % 2 == 0 else column << 4 | other
                counts[column] += out.of_bytes[level // 2, byte]


@helper
def by_slices(
    rows: Rows,
    lists: tuple[Listed, Listed],
    sliced: Sliced,
    weights: Array,
    scratch: bit_slices.Scratch,
    out: SquareCounts,
) -> None:
    """Credit the weight of each of a team's placements to its squares in `out.quarters`, using bit slices.

    Few pairs of an even-column and an odd-column placement fit together, so each pair that fits is visited.
    """
    even, odd = lists
    chunks = sliced.batches[sliced.batch_count[0], FIRST_CHUNK]
    out.of_sliced[: chunks * CHUNK * 8] = 0
    find_diagonals(rows.even, even, scratch)
    for first in range(0, len(even.starts) - 1, SLOTS_IN_PASS):
        starts = even.starts[first : first + SLOTS_IN_PASS + 1]
        for batch in range(sliced.batch_count[0]):
            sift(even.paths[0], starts, sliced.batches[batch], scratch)
            out.of_listed[: scratch.bounds[-1]] = 0
            for chunk in range(sliced.batches[batch, FIRST_CHUNK], sliced.batches[batch + 1, FIRST_CHUNK]):
                pair_rows(rows.even, sliced.bitmaps[chunk], scratch)
                table_rows = sliced.table_rows[chunk * CHUNK : chunk * CHUNK + sliced.used[chunk]]
                for slot in range(len(starts) - 1):
                    for byte in range(np.uint64(len(table_rows))):
                        out.chunk_weights[byte] = weights[table_rows[byte], np.uint64(first + slot)]
                    _match_slot(len(rows.even), slot, out.of_sliced[chunk * CHUNK * 8 :], scratch, out)
            for member in range(scratch.bounds[-1]):
                _credit(rows.even, np.int64(scratch.sifted[member]), out.of_listed[member], out.quarters[EVEN])
    for bit in range(chunks * CHUNK * 8):
        if out.of_sliced[bit]:  # only a bit that stands for a placement can have a sum
            path = path_at(odd, sliced.members[bit >> 3] + (bit & 7))
            _credit(rows.odd, path, out.of_sliced[bit], out.quarters[ODD])


@helper
def _match_slot(queens: int, slot: int, of_chunk: Array, scratch: bit_slices.Scratch, out: SquareCounts) -> None:
    """Match one slot's sifted placements against the current chunk, and credit both sides of each pair that fits.

    `out.chunk_weights` must be filled. About half of those weights are 0, so their bytes are masked out first.
    """
    for byte in range(0, CHUNK, WIDTH):
        some = load(out.chunk_weights, byte)
        store(out.weighted, byte, where(some != 0, spread(255), some))
    weighted, stop = load(out.weighted, 0), scratch.bounds[slot + 1]
    for start in range(scratch.bounds[slot], stop, RUN):
        members = min(RUN, stop - start)
        for member in range(members):
            found = partners(scratch.sifted[np.uint64(start + member)], queens, scratch.paired)
            store(out.found, member * CHUNK, found & weighted)
        _visit_pairs(_list_hits(members, out), out.of_listed[start:], of_chunk, out)


@helper
def _list_hits(members: int, out: SquareCounts) -> int:
    """Write to `out.hits` the indices of the nonzero bytes in `members` chunks of `out.found`. Return their number."""
    hits = 0
    for first in range(0, members * CHUNK, STRIP):
        bytes_left = mask_bits(load(out.found_strips, first) != 0)
        at, hits = np.uint64(hits), hits + ones(bytes_left)
        while True:
            for ahead in range(_AT_ONCE):
                out.hits[at + np.uint64(ahead)] = first + lowest_bit(bytes_left)
                bytes_left &= bytes_left - 1
            if bytes_left == 0:
                break
            at += np.uint64(_AT_ONCE)
    return hits


@helper
def _visit_pairs(hits: int, of_members: Array, of_chunk: Array, out: SquareCounts) -> None:
    """Add the weight of each fitting pair to the sums of both its placements.

    A set bit i in byte b of chunk m of `out.found` adds to both `of_members[m]` and `of_chunk[8 * b + i]`.
    """
    for index in range(np.uint64(hits)):
        hit = np.uint64(out.hits[index])
        bits, byte = np.int64(out.found[hit]), hit % np.uint64(CHUNK)
        weight = np.int64(out.chunk_weights[byte])
        of_members[hit // np.uint64(CHUNK)] += weight * ones(bits)
        add_by_bits(of_chunk, byte * np.uint64(8), bits, weight)


@helper
def _credit(rows: Array, path: np.int64, count: int, quarter: Array) -> None:
    """Add `count` to `quarter[row // 2, column // 2]` for each queen of one placement on these rows."""
    for level in range(len(rows)):
        quarter[np.uint64(rows[level, ROW]), np.uint64(path & 15)] += count
        path >>= 4
