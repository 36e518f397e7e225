"""The arrays that the kernels need for one band."""

from functools import lru_cache
from math import ceil

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split import model
from queens_core.colour_split.halves import column_halves
from queens_core.colour_split.split import Split, half_of
from queens_core.colour_split.units import Band
from queens_core.kernels import bit_slices, colour_search, placements, shares, tables
from queens_core.kernels.row_sets import Bench, Colour, Scratch, Side
from queens_core.kernels.stacks import aligned
from queens_core.kernels.vectors import CHUNK, PIECE
from queens_core.puzzle import BLACK, EVEN, ODD, WHITE
from queens_core.tightening import tightened

_FIRST_ROOM = 1.5  # for a list, in times its modelled length


def new_bench(split: Split, band: Band, growth: int = 1) -> Bench:
    """`growth` multiplies the room for lists, whose lengths are only estimated."""
    odds, evens = column_halves(split, band.k, ODD), column_halves(split, band.k, EVEN)
    cuts = [
        tables.Cut(odds.reaching(key), odds.above(key), evens.reaching(key), evens.above(key))
        for key in map(split.threshold, band.odd_rows)
    ]
    white, black = (_new_colour(split, band, colour, cuts[-1], growth) for colour in (WHITE, BLACK))
    room = max(side.listed.paths.shape[2] for side in (*white.sides, *black.sides))
    chunks = max(white.sliced.bitmaps.shape[1], black.sliced.bitmaps.shape[1])
    return Bench(
        np.array(band.odd_rows, np.int64),
        np.array(cuts, np.int64),
        _mirrors(split, band.k),
        (white, black),
        Scratch(
            placements.new_scratch(room), colour_search.new_scratch(split.n), bit_slices.new_scratch(split.n, chunks)
        ),
    )


def new_shares(n: int, bench: Bench) -> shares.Shares:
    room, chunks = len(bench.scratch.listing.paths), len(bench.scratch.slicing.diagonals)
    return shares.new_shares(n, bench.colours[WHITE].cells.shape, room, chunks)


def _new_colour(split: Split, band: Band, colour: int, widest: tables.Cut, growth: int) -> Colour:
    by_slices = model.cheapest_way(split, band.k, colour).by_slices

    def side(column_parity: int, kept: int) -> Side:
        quarter, row_parity = model.quarter(split, band.k, colour, column_parity), colour ^ column_parity
        assert not by_slices or 1 <= quarter.queens <= bit_slices.MOST_QUEENS  # the kernels check no bounds
        places = len(band.odd_rows) if row_parity == ODD else 1
        lists = model.lists(split, band.k, colour, column_parity, len(band.odd_rows))
        room = growth * int(_FIRST_ROOM * lists.length + 64)
        return Side(
            _geometry(split, row_parity, column_parity),
            *_slots(split, band.k, colour, column_parity),
            np.empty((places, quarter.queens, tables.FIELDS), np.int64),
            lists.are_whole,
            placements.new_listed(lists.number, quarter.queens, room, kept),
        )

    even, odd = side(EVEN, widest.even_kept), side(ODD, widest.odd_kept)
    places, room = len(even.rows), even.listed.paths.shape[2]
    chunks = growth + (room // 8 + 2 * widest.even_kept) // CHUNK if by_slices else 0
    line = ceil(len(column_halves(split, band.k, EVEN).members) / PIECE) * PIECE  # the slices add whole pieces
    cells = aligned(widest.odd_kept * line, np.uint32).reshape(-1, line)
    sliced = bit_slices.new_sliced(split.n, places, chunks, widest.even_kept)
    return Colour(colour, by_slices, (even, odd), sliced, cells)


@lru_cache(16)
def _mirrors(split: Split, k: int) -> NDArray[np.int64]:
    return np.array([split.odd_columns_weight(half) for half in column_halves(split, k, ODD).members], np.int64)


@lru_cache(16)
def _slots(split: Split, k: int, colour: int, parity: int) -> tuple[NDArray[np.uint16], NDArray[np.int32]]:
    """The sets of columns that the colour may hold, and the slot of every set. Black holds what white leaves."""
    whites, sets = np.array(column_halves(split, k, parity).members, np.uint16), 1 << split.width(parity)
    columns = whites if colour == WHITE else whites ^ np.uint16(sets - 1)
    slot_of = np.full(sets, len(columns), np.int32)
    slot_of[columns] = np.arange(len(columns))
    return columns, slot_of


@lru_cache(16)
def _geometry(split: Split, row_parity: int, column_parity: int) -> NDArray[np.int64]:
    """The rows of a half as kernels take them, in the order of search: the tightest first, and then the central.

    One colour has at most n diagonals each way, so they fit 32 bits.
    """
    n = split.n
    # Only here are the masks tightened, which changes no term. The numbering of units rests on them as they were given.
    squares = [half_of(mask, column_parity) for mask in tightened(split.masks)]
    rows = sorted(range(row_parity, n, 2), key=lambda row: (squares[row].bit_count(), abs(2 * row - n + 1)))
    fields = [(squares[row], (row + column_parity) // 2, (column_parity - row + n - 1) // 2, row // 2) for row in rows]
    return np.array(fields, np.int64).reshape(-1, tables.FIELDS)
