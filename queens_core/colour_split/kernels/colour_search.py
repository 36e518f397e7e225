"""Fill a team's table by search: extend each odd-column placement into the even columns, many boards at once in lanes.

A partial board holds the free squares of every row that is still empty, so it is dropped as soon as any row has none.
With w even columns, a board consists of these 32-bit words:

               31        16 + w           16               0
    head       | table row in | even columns | untried squares |    The upper 16 bits tell which cell of the pass
               | the pass     | taken        | of this row     |    the board counts for.
    word 1     | free squares of the row     | free squares of |    Later words hold the rows before these two,
               | before the last             | the last row    |    two rows to a word.

The search keeps a stack of boards for each level. Level 0 stands for the listed placements that are not yet loaded as
boards. The boards at level i are about to place a queen in row i - 1 of `Rows.even`. A batch is the boards that are
taken from the top of one stack at a time.

The table is filled in passes. A pass searches only a few table rows, so that their cells stay in the cache. From n=26,
a search of all table rows at once would miss the cache at nearly every leaf, and take several times as long.
A cell's index omits the bit of column 0, which halves the memory that the cells are spread over. No two cells collide,
because all finished placements take the same number of columns.
"""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels.placements import IN_WORD, Listed, held_diagonals
from queens_core.colour_split.kernels.tables import FALLING, FIELDS, HALF, RISING, ROW, SQUARES, Rows
from queens_core.simd.compiling import helper, subroutine
from queens_core.simd.stacks import BATCH, CAPACITY, aligned, batch_start, next_level
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import (
    Array,
    Lanes,
    bit_index,
    compress,
    lane_index,
    least_halves,
    load,
    mask_bits,
    multiply_halves,
    multiply_halves_high,
    ones,
    spread,
    store,
    zero_halves,
)

LEVEL = (1 + HALF // 2) * CAPACITY  # the length of one level's stack: CAPACITY values for each word of a board
MEMBER = HALF // IN_WORD * CAPACITY  # where a history has its index in the list: after the words of its path
CELL_BITS = 32  # a pass already fits the cache, so narrower cells with a carry were measured to be slower
# With 14 bits, the cells of a pass fit the first cache. Sixteen lanes gain more from the fuller batches of a long pass.
_PASS_BITS = HALF if WIDTH == 16 else 14
_LOW = (1 << HALF) - 1
_HIGH = _LOW << HALF


class Scratch(NamedTuple):
    width: int  # the number of even columns
    stacks: Array  # the boards of every level, indexed by level * LEVEL + word * CAPACITY + place on the stack
    sizes: Array  # the number of boards at each level
    attacks: Array  # for each level, the factors that give the squares that a new queen attacks; see `find_attacks`
    root: Array  # holds the words of a vector of new boards, until it is known which of the boards are kept
    reordered: Array  # a copy of the even quarter's rows, in which the row that takes column 0 comes first
    leaves: Array  # for each finished placement of a batch, the index of its cell
    cells: Array  # the counts of one pass, indexed by the upper 15 bits of a head; `square_counts` uses all 16
    most_leaves: int  # no cell can overflow in a pass that finds at most this many placements


def new_stacks() -> Array:
    return aligned((HALF + 2) * LEVEL, np.uint32)


def new_scratch(n: int) -> Scratch:
    return Scratch(
        width=n - n // 2,
        stacks=new_stacks(),
        sizes=np.zeros(HALF + 2, np.int64),
        attacks=aligned((HALF + 1) * HALF * WIDTH, np.uint32).reshape(HALF + 1, -1),
        root=aligned(HALF // 2 * WIDTH, np.uint32),
        reordered=np.empty((HALF, FIELDS), np.int64),
        leaves=aligned((HALF + 1) * (BATCH + WIDTH), np.uint32),  # a row has at most HALF squares
        cells=aligned(1 << HALF, np.uint32),
        most_leaves=(1 << CELL_BITS) - 1,
    )


@helper
def find_attacks(rows: Array, scratch: Scratch) -> None:
    """Fill `scratch.attacks` with what `_left_free` needs to find the squares that a new queen attacks in later rows.

    Each level and word gets two vectors, with 16 bits for each of the word's two rows. For a row at distance d from the
    queen's row, counted within the half, the first vector has the factor 1 | 1 << d and the second has 1 << 16 - d.
    Multiplied by the queen's bit, the first gives its column and one diagonal, and the upper 16 bits of the second give
    the other diagonal. `rows` are the even quarter's board rows, in the order of the search.

    The last word may still contain the queen's own row. That row gets the factor 0 in both, so the queen's square stays
    free and the board is not dropped on account of that row.
    """
    last = len(rows) - 1
    for row in range(last):
        for word in range((last - row + 1) // 2):
            factors = left_factors = 0
            for half in range(2):
                distance = abs(rows[row, ROW] - rows[last - 2 * word - half, ROW])
                if distance:
                    factors |= (1 | 1 << distance) << HALF * half
                    left_factors |= 1 << HALF - distance << HALF * half
            store(scratch.attacks[row + 1], 2 * word * WIDTH, spread(factors))
            store(scratch.attacks[row + 1], (2 * word + 1) * WIDTH, spread(left_factors))


@helper
def table_rows_in_pass(scratch: Scratch) -> int:
    return int(1 << max(0, _PASS_BITS - scratch.width))


@helper
def begin(rows: Array, starts: Array, scratch: Scratch) -> None:
    """Prepare the stacks and the attacks for a search of these even-column rows. `starts` is as in `load_listed`."""
    scratch.sizes[:] = 0
    scratch.sizes[0] = starts[-1] - starts[0]
    find_attacks(rows, scratch)


@helper
def _all_open(fewest: Lanes) -> Lanes:
    """Return a mask of the boards that have a free square in every row, given `least_halves` of all their words."""
    return zero_halves(fewest) == 0


@helper
def _free(rows: Array, row: int, left: Lanes, right: Lanes) -> Lanes:
    """Return the open squares of `rows[row]` that lie on none of the rising (`left`) or falling (`right`) diagonals."""
    return ((left >> rows[row, RISING] | right >> rows[row, FALLING]) ^ -1) & rows[row, SQUARES]


@helper
def load_listed(rows: Rows, paths: Array, starts: Array, scratch: Scratch, histories: Array | None) -> None:
    """Turn one batch of listed odd-column placements (level 0) into boards on the stack of level 1.

    `starts` has the index in `paths` at which each table row of the pass begins, and then the last one's end.
    """
    stacks, sizes, last = scratch.stacks, scratch.sizes, len(rows.even) - 1
    words, end, to = (last + 1) // 2, starts[0] + sizes[0], LEVEL + sizes[1]
    sizes[0] = max(0, sizes[0] - BATCH)
    for table_row in range(len(starts) - 1):
        stop = min(end, starts[table_row + 1])
        for at in range(max(starts[0] + sizes[0], starts[table_row]), stop, WIDTH):
            left, right = held_diagonals(rows.odd, paths, at)
            first, fewest = _free(rows.even, 0, left, right), spread(-1)
            for word in range(words):
                lower, upper = last - 2 * word, last - 2 * word - 1
                both = _free(rows.even, lower, left, right) | _free(rows.even, upper, left, right) << HALF
                store(scratch.root, word * WIDTH, both)
                fewest = least_halves(fewest, both)
            keep = _all_open(fewest) & (first != 0) & (lane_index() < stop - at)
            store(stacks, to, compress(first | table_row << scratch.width + HALF, keep))
            for word in range(words):
                store(stacks, to + (1 + word) * CAPACITY, compress(load(scratch.root, word * WIDTH), keep))
            if histories is not None:
                store(histories, to + MEMBER, compress(lane_index() + at, keep))
            to += ones(mask_bits(keep))
    sizes[1] = to - LEVEL


@helper
def _left_free(rows: Lanes, queens: Lanes, attacks: Array, word: int) -> Lanes:
    """Return the free squares `rows`, which are word `word` of the boards, without those that the new queens attack.

    The words count from 0, after the head. `queens` has each new queen's bit in both the lower and the upper 16 bits.
    """
    below_and_right = multiply_halves(queens, load(attacks, 2 * word * WIDTH))
    left = multiply_halves_high(queens, load(attacks, (2 * word + 1) * WIDTH))
    return rows & ((below_and_right | left) ^ -1)


@helper
def _move_histories(
    histories: Array, row: int, queen: Lanes, at: int, stay: int, stays: Lanes, descend: int, descends: Lanes
) -> None:
    """Move the histories at `at` to their boards' new places, and add `queen`, in row `row`, to each child's path."""
    for offset in range(0, MEMBER + 1, CAPACITY):
        if row // IN_WORD * CAPACITY < offset < MEMBER:
            continue
        word = load(histories, at + offset)
        store(histories, stay + offset, compress(word, stays))
        if offset == row // IN_WORD * CAPACITY:
            word = word & (1 << row % IN_WORD * 4) - 1 | bit_index(queen) << row % IN_WORD * 4
        store(histories, descend + offset, compress(word, descends))


@helper
def step(scratch: Scratch, level: int, later: int, histories: Array | None) -> None:
    """Advance one batch of the boards at this level, by placing a queen on the lowest untried square of each.

    `later` is the number of rows after the current one. `histories`, if given, has the same layout as the stacks. It
    holds each board's path in the even columns, and the list index of the odd-column placement that it came from.
    """
    stacks, sizes, words = scratch.stacks, scratch.sizes, (later + 1) // 2
    here, below = level * LEVEL, (level + 1) * LEVEL
    end = here + sizes[level]
    stay, descend = here + batch_start(0, sizes[level]), below + sizes[level + 1]
    attacks = scratch.attacks[level]
    store(stacks, end, spread(0))  # the spare lanes of the last vector get no queen, so they neither stay nor descend
    for at in range(stay, end, WIDTH):
        head = load(stacks, at)
        rest = head & (head - 1)
        queen, stays = head ^ rest, (rest << HALF) != 0
        free = fewest = queens = queen | queen << HALF
        for word in range(words):
            free = _left_free(load(stacks, at + (1 + word) * CAPACITY), queens, attacks, word)
            if word < later // 2:
                store(scratch.root, word * WIDTH, free)
            fewest = least_halves(fewest, free)
        descends = _all_open(fewest)
        next_row = free & _LOW if later % 2 else free >> HALF
        for word in range(words):
            offset = (1 + word) * CAPACITY
            rows = load(stacks, at + offset)
            store(stacks, stay + offset, compress(rows, stays))
            if word < later // 2:
                store(stacks, descend + offset, compress(load(scratch.root, word * WIDTH), descends))
        store(stacks, stay, compress(rest, stays))
        store(stacks, descend, compress(head & _HIGH | queen << HALF | next_row, descends))
        if histories is not None:
            _move_histories(histories, level - 1, queen, at, stay, stays, descend, descends)
        stay, descend = stay + ones(mask_bits(stays)), descend + ones(mask_bits(descends))
    sizes[level], sizes[level + 1] = stay - here, descend - below


@helper
def _count_last_row(scratch: Scratch, level: int) -> int:
    """Finish one batch of boards in the last row: add 1 to a cell for each free square. Return the number added."""
    stacks, leaves, cells, size = scratch.stacks, scratch.leaves, scratch.cells, scratch.sizes[level]
    scratch.sizes[level] = batch_start(0, size)
    start, end, found = level * LEVEL + scratch.sizes[level], level * LEVEL + size, 0
    while start < end:
        stay = start
        store(stacks, end, spread(0))  # so that the spare lanes of the last vector do not stay
        for at in range(start, end, WIDTH):
            head = load(stacks, at)
            rest = head & (head - 1)
            store(leaves, found + at - start, (head >> HALF | (head ^ rest)) >> 1)
            keep = (rest << HALF) != 0
            store(stacks, stay, compress(rest, keep))
            stay += ones(mask_bits(keep))
        found, end = found + end - start, stay
    for leaf in range(np.uint64(found)):
        cells[leaves[leaf]] += 1
    return found


@helper
def _count_placements(rows: Rows, listed: Listed, scratch: Scratch) -> int:
    """Add 1 to `scratch.cells` for each extension of a listed placement into the even columns. Return their number."""
    paths, starts = listed
    begin(rows.even, starts, scratch)
    level, top, found, last = 0, 0, 0, len(rows.even)
    while top <= last:
        if level == 0:
            load_listed(rows, paths, starts, scratch, None)
        elif level == last:
            found += _count_last_row(scratch, level)
        elif level == last - 1:  # most boards are at these levels, and a constant unrolls the loops over their words
            step(scratch, level, 1, None)
        elif level == last - 2:
            step(scratch, level, 2, None)
        elif level == last - 3:
            step(scratch, level, 3, None)
        elif level == last - 4:
            step(scratch, level, 4, None)
        elif level == last - 5:
            step(scratch, level, 5, None)
        elif level == last - 6:
            step(scratch, level, 6, None)
        else:
            step(scratch, level, last - level, None)
        level, top = next_level(scratch.sizes, level, top, last + 1)
    return found


@helper
def _freedom(rows: Rows, row: int) -> int:
    """Return a number that is low for a row with few open squares, and next for one that is near the team's others."""
    own, distances = rows.even[row, RISING] - rows.even[row, FALLING], 0
    for quarter in (rows.even, rows.odd):
        for other in range(len(quarter)):
            distances += abs(own - quarter[other, RISING] + quarter[other, FALLING])
    return int(ones(rows.even[row, SQUARES]) << HALF | distances)


@helper
def order_rows(rows: Rows) -> None:
    """Sort `rows.even` in place, so that the search begins with the rows in which most squares will be attacked."""
    even = rows.even
    for row in range(1, len(even)):
        while row and _freedom(rows, row) < _freedom(rows, row - 1):
            for field in range(FIELDS):
                even[row, field], even[row - 1, field] = even[row - 1, field], even[row, field]
            row -= 1


@helper
def _begin_in_column_0(rows: Array, chosen: int, reordered: Array) -> None:
    """Copy `rows` to `reordered`, but with the chosen row first, and with every column but 0 closed in it."""
    for row in range(len(rows)):
        source = chosen if row == 0 else row - 1 if row <= chosen else row
        for field in range(FIELDS):
            reordered[row, field] = rows[source, field]
    reordered[0, SQUARES] &= 1


@subroutine
def fill_table_rows(
    rows: Rows, listed: Listed, even_columns: Array, table_rows: Array, needs_column_0: bool, scratch: Scratch
) -> bool:
    """Fill `table_rows`, whose odd-column placements are `listed`, in one pass. Return False if a cell may overflow.

    With `needs_column_0`, only the cells that have column 0 are counted, and the others are set to 0. That takes one
    search for each board row that might hold the queen of column 0.
    """
    scratch.cells[: len(table_rows) << scratch.width - 1] = 0
    found = 0
    for chosen in range(len(rows.even) if needs_column_0 else 1):
        even_rows = rows.even
        if needs_column_0:
            even_rows = scratch.reordered[: len(rows.even)]
            _begin_in_column_0(rows.even, chosen, even_rows)
        found += _count_placements(Rows(even_rows, rows.odd), listed, scratch)
    for table_row in range(len(table_rows)):
        counted, cells = scratch.cells[table_row << scratch.width - 1 :], table_rows[table_row]
        for slot in range(np.uint64(len(even_columns))):
            cells[slot] = counted[even_columns[slot] >> 1]
    return found <= scratch.most_leaves
