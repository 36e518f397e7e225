"""Allocate the workspace for one band: all the arrays that the kernels work in, since kernels allocate nothing.

The lengths of the lists of placements are only estimated, and `growth` multiplies the room for lists and bitmaps.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split import cost_model
from queens_core.colour_split.halves import column_halves
from queens_core.colour_split.kernels import bit_slices, bitmaps, colour_search, placements, square_counts, tables
from queens_core.colour_split.kernels.row_sets import Workspace
from queens_core.colour_split.kernels.teams import Quarter, Scratch, Team
from queens_core.colour_split.quarters import quarter_size
from queens_core.colour_split.split import Split, half_of
from queens_core.colour_split.units import Band
from queens_core.problem import BLACK, EVEN, ODD, WHITE, Masks
from queens_core.simd.stacks import aligned
from queens_core.simd.vectors import SEGMENT
from queens_core.tightening import tightened


class QuarterShape(NamedTuple):
    geometry: NDArray[np.int64]  # every row that the quarter may hold, as the function `geometry` describes them
    columns: Sequence[int] | NDArray[np.int64]  # for each slot, the half of columns whose placements are wanted
    entries: int  # for how many halves of rows the quarter can be prepared at the same time


def new_workspace(split: Split, band: Band, growth: int = 1) -> Workspace:
    odds, evens = column_halves(split, band.k, ODD), column_halves(split, band.k, EVEN)
    cuts = [
        tables.Cut(odds.reaching(key), odds.above(key), evens.reaching(key), evens.above(key))
        for key in map(split.threshold, band.odd_rows)
    ]
    # Closing the squares that no solution can use changes no term. It is done only here, because the numbering of
    # units depends on the masks as they were given.
    open_rows = tightened(split.masks)

    def team(colour: int) -> Team:
        entries = cost_model.band_entries(split, band.k, colour, len(band.odd_rows))
        return band_team(split, band, colour, open_rows, colour, entries, growth)

    teams, odd_rows = (team(WHITE), team(BLACK)), np.array(band.odd_rows, np.int64)
    return Workspace(odd_rows, np.array(cuts, np.int64), mirrors(split, band.k), teams, new_scratch(split.n, teams))


def band_team(
    split: Split, band: Band, colour: int, open_rows: Masks, stands_on: int, entries: tuple[int, int], growth: int
) -> Team:
    """Allocate a team for the band's widest cut. It stands on the squares of colour `stands_on` in `open_rows`."""
    key = split.threshold(band.odd_rows[-1])
    even, odd = (
        QuarterShape(
            geometry(open_rows, stands_on ^ parity, parity),
            _columns(split, band.k, colour, parity)[: column_halves(split, band.k, parity).reaching(key)],
            entries[parity],
        )
        for parity in (EVEN, ODD)
    )
    return new_team(split, band.k, colour, (even, odd), range(len(odd.columns)), growth)


def new_scratch(n: int, teams: Sequence[Team]) -> Scratch:
    """Allocate the temporary arrays that the teams share, large enough for the longest list of any of them."""
    room = max(quarter.listed.paths.shape[2] for team in teams for quarter in team.quarters)
    even_room = max(team.quarters[EVEN].listed.paths.shape[2] for team in teams)
    chunks = max(team.sliced.bitmaps.shape[1] for team in teams)
    return Scratch(
        placements.new_scratch(room),
        colour_search.new_scratch(n),
        bitmaps.new_scratch(n, chunks),
        bit_slices.new_scratch(n, even_room),
    )


def new_square_counts(n: int, workspace: Workspace) -> square_counts.SquareCounts:
    room, chunks = len(workspace.scratch.listing.paths), len(workspace.scratch.mapping.marks)
    return square_counts.new_square_counts(n, workspace.teams[WHITE].table.cells.shape, room, chunks)


def new_team(
    split: Split, k: int, colour: int, shapes: tuple[QuarterShape, QuarterShape], table_rows: Sequence[int], growth: int
) -> Team:
    """Allocate a team for the fastest way of filling its table. `table_rows` becomes `Table.table_rows`."""
    way = cost_model.cheapest_way(split, k, colour)

    def quarter(parity: int) -> Quarter:
        queens, lists = quarter_size(split, k, colour, parity).queens, cost_model.lists(split, k, colour, parity)
        assert not way.by_slices or way.shared_queens <= queens <= bit_slices.MOST_QUEENS  # the kernels check no bounds
        all_rows, columns, entries = shapes[parity]
        return Quarter(
            all_rows,
            np.array(columns, np.uint16),
            placements.new_wanted(split.width(parity), np.array(columns, np.int64)),
            np.empty((entries, queens, tables.FIELDS), np.int64),
            lists.are_whole,
            placements.new_listed(entries if lists.are_whole else 1, queens, growth * lists.room, len(columns)),
        )

    even, odd = quarter(EVEN), quarter(ODD)
    chunks = growth * cost_model.chunk_room(split, k, colour)
    sliced = bitmaps.new_sliced(len(odd.rows), chunks, len(even.geometry) * split.width(EVEN))
    row_length = max(1, ceil(len(even.columns) / SEGMENT)) * SEGMENT  # bit slices add SEGMENT cells at a time
    table = tables.Table(
        aligned(len(table_rows) * row_length, np.uint32).reshape(-1, row_length), np.array(table_rows, np.int64)
    )
    return Team(way.by_slices, way.shared_queens, (even, odd), sliced, table, len(table_rows))


@lru_cache(16)
def mirrors(split: Split, k: int) -> NDArray[np.int64]:
    """Return for each slot of odd columns 2 if it also stands for its left-right reflection, and otherwise 1."""
    return np.array([split.odd_columns_weight(half) for half in column_halves(split, k, ODD).members], np.int64)


@lru_cache(16)
def _columns(split: Split, k: int, colour: int, parity: int) -> NDArray[np.int64]:
    """Return the colour's even or odd half of the columns for each slot. Black holds the columns that white leaves."""
    whites = np.array(column_halves(split, k, parity).members, np.int64)
    return whites if colour == WHITE else whites ^ (1 << split.width(parity)) - 1


@lru_cache(16)
def geometry(open_rows: Masks, row_parity: int, column_parity: int) -> NDArray[np.int64]:
    """Describe the squares in the rows and columns of these parities, as an array of shape (rows, `tables.FIELDS`).

    The rows with the fewest open squares come first, and among equals those nearest to the middle of the board. On n
    columns and up to n + 1 rows, one colour has at most n diagonals in each direction, so a mask of them fits 32 bits.
    """
    last, squares = len(open_rows) - 1, [half_of(mask, column_parity) for mask in open_rows]
    rows = sorted(range(row_parity, last + 1, 2), key=lambda row: (squares[row].bit_count(), abs(2 * row - last)))
    fields = [(squares[row], (row + column_parity) // 2, (column_parity - row + last) // 2, row // 2) for row in rows]
    return np.array(fields, np.int64).reshape(-1, tables.FIELDS)
