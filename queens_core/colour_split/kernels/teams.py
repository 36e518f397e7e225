"""Prepare the two quarters of a team, and then fill the team's table."""

from typing import NamedTuple

from queens_core.colour_split.kernels import bit_slices, bitmaps, colour_search, placements, square_counts
from queens_core.colour_split.kernels.bitmaps import Sliced, sliced_at
from queens_core.colour_split.kernels.placements import ANY_COLUMNS, Listed, Wanted, list_placements, listed_at
from queens_core.colour_split.kernels.tables import FIELDS, ROW, Rows, Table
from queens_core.problem import EVEN, ODD
from queens_core.simd.compiling import helper, subroutine
from queens_core.simd.vectors import Array

DONE, NO_ROOM, CELL_OVERFLOW, SUM_OVERFLOW = range(4)  # the status that a kernel returns


class Quarter(NamedTuple):
    """The rows and lists of a quarter, for each entry. A quarter that keeps no list has only one entry in `listed`."""

    geometry: Array  # every row that the quarter may hold, with the fields that `tables` defines
    columns: Array  # the half of columns for each slot that is wanted
    wanted: Wanted
    rows: Array  # for each entry, the rows of `geometry` that the quarter holds
    keeps_list: bool  # if False, the odd quarter is listed one table row at a time, and the even quarter never
    listed: Listed


class Team(NamedTuple):
    by_slices: bool  # True for `bit_slices`, False for `colour_search`
    shared_queens: int  # for bit slices, how many queens the placements of one batch have in common
    quarters: tuple[Quarter, Quarter]  # indexed by the parity of their columns
    sliced: Sliced  # the odd quarter's lists as bitmaps, one set for each of its entries; unused by the search
    table: Table
    whole_rows: int  # how many leading table rows need every cell. Later ones need only the cells that have column 0.


class Entries(NamedTuple):
    """The entries in which a team's even quarter and odd quarter are prepared for one row set."""

    even: int
    odd: int


class Scratch(NamedTuple):
    listing: placements.Scratch
    searching: colour_search.Scratch
    mapping: bitmaps.Scratch
    slicing: bit_slices.Scratch


@subroutine
def prepare(team: Team, column_parity: int, held_rows: int, entry: int, scratch: Scratch) -> bool:
    """Prepare a quarter for the half `held_rows`, in this entry. Return False if its list or bitmaps need more room."""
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
    if not list_placements(rows, ANY_COLUMNS, quarter.wanted, listed, scratch.listing):
        return False
    if column_parity == EVEN or not team.by_slices:
        return True
    sliced, even_rows = sliced_at(team.sliced, entry), team.quarters[EVEN].geometry
    return bitmaps.slice_placements(rows, team.shared_queens, even_rows, listed, sliced, scratch.mapping)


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
    """Run the search over the first `table_rows` rows of the table, one pass at a time, and return a status.

    Without `out`, the search fills the team's table. With `out`, it adds up the counts for the team's squares instead.
    """
    (even, odd), rows, listed = team.quarters, _rows(team, entries), _listed(team.quarters[ODD], entries.odd)
    at_once = colour_search.table_rows_in_pass(scratch.searching) if odd.keeps_list else 1
    for first in range(0, table_rows, at_once):
        if not (odd.keeps_list or list_placements(rows.odd, odd.columns[first], odd.wanted, listed, scratch.listing)):
            return NO_ROOM
        stop = min(first + at_once, table_rows)
        starts, cells = listed.starts[first : stop + 1], team.table.cells[first:stop]
        if out is not None:
            weights = out.weights[first:stop]
            square_counts.by_search(rows, Listed(listed.paths, starts), even.columns, weights, scratch.searching, out)
        elif not colour_search.fill_table_rows(
            rows, Listed(listed.paths, starts), even.columns, cells, first >= team.whole_rows, scratch.searching
        ):
            return CELL_OVERFLOW
    return DONE


@subroutine
def fill(team: Team, entries: Entries, table_rows: int, scratch: Scratch) -> int:
    """Fill at least the first `table_rows` rows of the table, and return a status. Both `entries` must be prepared."""
    rows = _rows(team, entries)
    if len(rows.even) == 0:  # then the team has no queens in odd columns either, so its only placement is empty
        team.table.cells[:] = 1
    elif team.by_slices:
        listed, cells = _listed(team.quarters[EVEN], entries.even), team.table.cells[: len(team.quarters[ODD].columns)]
        sliced, columns = sliced_at(team.sliced, entries.odd), team.quarters[EVEN].columns
        bit_slices.fill_table_rows(
            listed, rows.even, sliced, columns, cells, team.whole_rows, table_rows, scratch.slicing
        )
    else:
        colour_search.order_rows(rows)
        return _search(team, entries, table_rows, scratch, None)
    return DONE


@subroutine
def count_squares(
    team: Team, entries: Entries, table_rows: int, scratch: Scratch, out: square_counts.SquareCounts
) -> None:
    """Set `out.quarters` to the sum, for each square, of the weights of the team's placements that use the square.

    The weight of a placement is its cell in `out.weights`. `fill` must have succeeded for the same `entries` and
    `table_rows`, and the weights after the first `table_rows` table rows must be 0.
    """
    rows = _rows(team, entries)
    out.quarters[:] = 0
    if team.by_slices:
        lists = _listed(team.quarters[EVEN], entries.even), _listed(team.quarters[ODD], entries.odd)
        square_counts.by_slices(rows, lists, sliced_at(team.sliced, entries.odd), out.weights, scratch.slicing, out)
    elif len(rows.even) > 0:
        out.of_bytes[: (len(rows.even) + 1) // 2] = 0
        _search(team, entries, table_rows, scratch, out)  # this cannot run out of room, because `fill` did not
        square_counts.credit_bytes(rows.even, out)
