"""Colour split: a team is the queens of one colour. Prepare the two sides of it, and then fill its table."""

from typing import NamedTuple

from queens_core.colour_split.kernels import bit_slices, colour_search, placements, square_counts
from queens_core.colour_split.kernels.bit_slices import Sliced, sliced_at
from queens_core.colour_split.kernels.placements import ANY_COLUMNS, Listed, list_placements, listed_at
from queens_core.colour_split.kernels.tables import FIELDS, ROW, Rows, Table
from queens_core.puzzle import EVEN, ODD
from queens_core.simd.compiling import helper, subroutine
from queens_core.simd.vectors import Array

DONE, NO_ROOM, CELL_OVERFLOW, SUM_OVERFLOW = range(4)


class Side(NamedTuple):
    """A team's queens in the columns of one parity. Their rows lie in one half of the row set.

    It keeps several halves prepared, each in a place of its own. A side that keeps no list has one place in `listed`.
    """

    geometry: Array  # every row of that half
    columns: Array  # by slot, for those that are wanted
    slot_of: Array  # past those, for any other set of columns
    rows: Array  # by place
    keeps_list: bool  # if not, the search lists the odd side a line at a time, and the even side never
    listed: Listed


class Team(NamedTuple):
    by_slices: bool
    shared_queens: int  # of a batch of the bit slices
    sides: tuple[Side, Side]  # by the parity of their columns
    sliced: Sliced  # the odd side's list, with the same places
    table: Table


class Places(NamedTuple):
    """Where the two sides of one row set are prepared."""

    even: int
    odd: int


class Scratch(NamedTuple):
    listing: placements.Scratch
    searching: colour_search.Scratch
    slicing: bit_slices.Scratch


@subroutine
def prepare(team: Team, column_parity: int, held_rows: int, place: int, scratch: Scratch) -> bool:
    """Make a side ready for this half of rows. False if it needs more room."""
    side = team.sides[column_parity]
    rows, found = side.rows[place], 0
    for row in range(len(side.geometry)):
        if held_rows >> side.geometry[row, ROW] & 1:
            for field in range(FIELDS):
                rows[found, field] = side.geometry[row, field]
            found += 1
    if not side.keeps_list:
        return True
    listed = listed_at(side.listed, place)
    if not list_placements(rows, ANY_COLUMNS, side.slot_of, listed, scratch.listing):
        return False
    if column_parity == EVEN or not team.by_slices:
        return True
    sliced, even_rows = sliced_at(team.sliced, place), team.sides[EVEN].geometry
    return bit_slices.slice_placements(rows, team.shared_queens, even_rows, listed, sliced, scratch.slicing)


@helper
def _rows(team: Team, places: Places) -> Rows:
    return Rows(team.sides[EVEN].rows[places.even], team.sides[ODD].rows[places.odd])


@helper
def _listed(side: Side, place: int) -> Listed:
    listed: Listed = listed_at(side.listed, place if side.keeps_list else 0)
    return listed


@helper
def _search(team: Team, places: Places, lines: int, scratch: Scratch, out: square_counts.Shares | None) -> int:
    """Search the first lines, a pass at a time: for the team's table, or else for its shares."""
    (even, odd), rows, listed = team.sides, _rows(team, places), _listed(team.sides[ODD], places.odd)
    at_once = colour_search.lines_in_pass(scratch.searching) if odd.keeps_list else 1
    colour_search.find_attacks(rows.even, scratch.searching)
    for first in range(0, lines, at_once):
        if not (odd.keeps_list or list_placements(rows.odd, odd.columns[first], odd.slot_of, listed, scratch.listing)):
            return NO_ROOM
        stop = min(first + at_once, lines)
        starts, cells = listed.starts[first : stop + 1], team.table.cells[first:stop]
        if out is not None:
            weights = out.weights[first:stop]
            square_counts.by_search(rows, Listed(listed.paths, starts), even.columns, weights, scratch.searching, out)
        elif not colour_search.tally(rows, listed.paths, starts, even.columns, cells, scratch.searching):
            return CELL_OVERFLOW
    return DONE


@subroutine
def fill(team: Team, places: Places, lines: int, scratch: Scratch) -> int:
    """Fill at least the first lines of the team's table, once both its sides are prepared."""
    rows = _rows(team, places)
    if len(rows.even) == 0:  # then it has no queen in an odd column either
        team.table.cells[:] = 1
    elif team.by_slices:
        listed, cells = _listed(team.sides[EVEN], places.even), team.table.cells[: len(team.sides[ODD].columns)]
        bit_slices.tally(listed, rows.even, sliced_at(team.sliced, places.odd), cells, scratch.slicing)
    else:
        return _search(team, places, lines, scratch, None)
    return DONE


@subroutine
def share_out(team: Team, places: Places, lines: int, scratch: Scratch, out: square_counts.Shares) -> None:
    """Add the weights in `out` to the squares of the team's placements."""
    rows = _rows(team, places)
    out.quarters[:] = 0
    if team.by_slices:
        lists = _listed(team.sides[EVEN], places.even), _listed(team.sides[ODD], places.odd)
        square_counts.by_slices(rows, lists, sliced_at(team.sliced, places.odd), out.weights, scratch.slicing, out)
    elif len(rows.even) > 0:
        out.of_bytes[: (len(rows.even) + 1) // 2] = 0
        _search(team, places, lines, scratch, out)  # it has room, since `fill` had
        square_counts.credit_bytes(rows.even, out)
