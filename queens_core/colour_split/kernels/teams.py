"""Colour split: a team is the queens of one colour. Prepare the two quarters of it, and then fill its table."""

from typing import NamedTuple

from queens_core.colour_split.kernels import bit_slices, colour_search, placements, square_counts
from queens_core.colour_split.kernels.bit_slices import Sliced, sliced_at
from queens_core.colour_split.kernels.placements import ANY_COLUMNS, Listed, list_placements, listed_at
from queens_core.colour_split.kernels.tables import FIELDS, ROW, Rows, Table
from queens_core.problem import EVEN, ODD
from queens_core.simd.compiling import helper, subroutine
from queens_core.simd.vectors import Array

DONE, NO_ROOM, CELL_OVERFLOW, SUM_OVERFLOW = range(4)


class Quarter(NamedTuple):
    """A team's queens in the columns of one parity. Their rows lie in one half of the row set.

    It keeps several halves prepared, each in an entry of its own. One that keeps no list has one entry in `listed`.
    """

    geometry: Array  # every row of that half
    columns: Array  # by slot, for those that are wanted
    slot_of: Array  # past those, for any other set of columns
    rows: Array  # by entry
    keeps_list: bool  # if not, the search lists the odd quarter a table row at a time, and the even quarter never
    listed: Listed


class Team(NamedTuple):
    by_slices: bool
    shared_queens: int  # of a batch of the bit slices
    quarters: tuple[Quarter, Quarter]  # by the parity of their columns
    sliced: Sliced  # the odd quarter's list, with the same entries
    table: Table


class Entries(NamedTuple):
    """Where the two quarters of one row set are prepared."""

    even: int
    odd: int


class Scratch(NamedTuple):
    listing: placements.Scratch
    searching: colour_search.Scratch
    slicing: bit_slices.Scratch


@subroutine
def prepare(team: Team, column_parity: int, held_rows: int, entry: int, scratch: Scratch) -> bool:
    """Make a quarter ready for this half of rows. False if it needs more room."""
    quarter = team.quarters[column_parity]
    rows, found = quarter.rows[entry], 0
    for row in range(len(quarter.geometry)):
        if held_rows >> quarter.geometry[row, ROW] & 1:
            for field in range(FIELDS):
                rows[found, field] = quarter.geometry[row, field]
            found += 1
    if not quarter.keeps_list:
        return True
    listed = listed_at(quarter.listed, entry)
    if not list_placements(rows, ANY_COLUMNS, quarter.slot_of, listed, scratch.listing):
        return False
    if column_parity == EVEN or not team.by_slices:
        return True
    sliced, even_rows = sliced_at(team.sliced, entry), team.quarters[EVEN].geometry
    return bit_slices.slice_placements(rows, team.shared_queens, even_rows, listed, sliced, scratch.slicing)


@helper
def _rows(team: Team, entries: Entries) -> Rows:
    return Rows(team.quarters[EVEN].rows[entries.even], team.quarters[ODD].rows[entries.odd])


@helper
def _listed(quarter: Quarter, entry: int) -> Listed:
    listed: Listed = listed_at(quarter.listed, entry if quarter.keeps_list else 0)
    return listed


@helper
def _search(
    team: Team, entries: Entries, table_rows: int, scratch: Scratch, out: square_counts.SquareCounts | None
) -> int:
    """Search the first table rows, a pass at a time: for the team's table, or else for its squares."""
    (even, odd), rows, listed = team.quarters, _rows(team, entries), _listed(team.quarters[ODD], entries.odd)
    at_once = colour_search.table_rows_in_pass(scratch.searching) if odd.keeps_list else 1
    colour_search.find_attacks(rows.even, scratch.searching)
    for first in range(0, table_rows, at_once):
        if not (odd.keeps_list or list_placements(rows.odd, odd.columns[first], odd.slot_of, listed, scratch.listing)):
            return NO_ROOM
        stop = min(first + at_once, table_rows)
        starts, cells = listed.starts[first : stop + 1], team.table.cells[first:stop]
        if out is not None:
            weights = out.weights[first:stop]
            square_counts.by_search(rows, Listed(listed.paths, starts), even.columns, weights, scratch.searching, out)
        elif not colour_search.fill_table_rows(rows, listed.paths, starts, even.columns, cells, scratch.searching):
            return CELL_OVERFLOW
    return DONE


@subroutine
def fill(team: Team, entries: Entries, table_rows: int, scratch: Scratch) -> int:
    """Fill at least the first table rows of the team's table, once both its quarters are prepared."""
    rows = _rows(team, entries)
    if len(rows.even) == 0:  # then it has no queen in an odd column either
        team.table.cells[:] = 1
    elif team.by_slices:
        listed, cells = _listed(team.quarters[EVEN], entries.even), team.table.cells[: len(team.quarters[ODD].columns)]
        bit_slices.fill_table_rows(listed, rows.even, sliced_at(team.sliced, entries.odd), cells, scratch.slicing)
    else:
        return _search(team, entries, table_rows, scratch, None)
    return DONE


@subroutine
def count_squares(
    team: Team, entries: Entries, table_rows: int, scratch: Scratch, out: square_counts.SquareCounts
) -> None:
    """Add the weights in `out` to the squares of the team's placements."""
    rows = _rows(team, entries)
    out.quarters[:] = 0
    if team.by_slices:
        lists = _listed(team.quarters[EVEN], entries.even), _listed(team.quarters[ODD], entries.odd)
        square_counts.by_slices(rows, lists, sliced_at(team.sliced, entries.odd), out.weights, scratch.slicing, out)
    elif len(rows.even) > 0:
        out.of_bytes[: (len(rows.even) + 1) // 2] = 0
        _search(team, entries, table_rows, scratch, out)  # it has room, since `fill` had
        square_counts.credit_bytes(rows.even, out)
