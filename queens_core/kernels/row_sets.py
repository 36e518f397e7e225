"""Colour split: the loop over a band's row sets. For each it fills both colours' tables, and joins them."""

from typing import NamedTuple

from queens_core.kernels import bit_slices, colour_search, placements, shares
from queens_core.kernels.bit_slices import Sliced, sliced_at
from queens_core.kernels.compiling import helper, kernel, subroutine
from queens_core.kernels.placements import ANY_COLUMNS, Listed, list_placements, listed_at
from queens_core.kernels.tables import FIELDS, PURPOSE, ROW, Cut, Rows, Table, join
from queens_core.kernels.vectors import Array
from queens_core.puzzle import BLACK, EVEN, ODD, WHITE

DONE, NO_ROOM, CELL_OVERFLOW, SUM_OVERFLOW = range(4)


class Side(NamedTuple):
    """One colour's queens in the columns of one parity. Their rows lie in one half of the row set.

    `rows` and `listed` have a place for each odd half of the band, or one place for the even half of a unit.
    A side that keeps no list has a single place in `listed`.
    """

    geometry: Array  # every row of that half
    columns: Array  # by slot
    slot_of: Array
    rows: Array
    keeps_list: bool  # if not, the search lists the odd side a line at a time, and the even side never
    listed: Listed


class Colour(NamedTuple):
    colour: int
    by_slices: bool
    sides: tuple[Side, Side]  # by the parity of their columns
    sliced: Sliced  # the even side's list, with the same places
    cells: Array


class Scratch(NamedTuple):
    listing: placements.Scratch
    searching: colour_search.Scratch
    slicing: bit_slices.Scratch


class Bench(NamedTuple):
    odd_rows: Array
    cuts: Array  # the fields of a Cut, for each odd half
    mirrors: Array  # the weight of each slot of odd columns
    colours: tuple[Colour, Colour]
    scratch: Scratch


class Units(NamedTuple):
    even_rows: Array
    weights: Array  # by unit and odd half. A row set of weight 0 is passed over.
    sums: Array  # the result, likewise


@subroutine
def prepare(one: Colour, row_parity: int, white_rows: int, place: int, scratch: Scratch) -> bool:
    """Make ready the side whose rows lie in this half. False if it needs more room."""
    column_parity = one.colour ^ row_parity
    side, held = one.sides[column_parity], white_rows if one.colour == WHITE else ~white_rows
    rows, found = side.rows[place], 0
    for row in range(len(side.geometry)):
        if held >> side.geometry[row, ROW] & 1:
            for field in range(FIELDS):
                rows[found, field] = side.geometry[row, field]
            found += 1
    if not side.keeps_list:
        return True
    listed = listed_at(side.listed, place)
    if not list_placements(rows, ANY_COLUMNS, side.slot_of, listed, scratch.listing):
        return False
    if column_parity == ODD:
        return True
    sliced = sliced_at(one.sliced, place)
    return bit_slices.slice_placements(rows, one.sides[ODD].geometry, listed, sliced, scratch.slicing)


@helper
def _place(one: Colour, column_parity: int, odd_half: int) -> int:
    return odd_half if one.colour ^ column_parity == ODD else 0


@helper
def _rows(one: Colour, odd_half: int) -> Rows:
    even, odd = one.sides
    return Rows(odd.rows[_place(one, ODD, odd_half)], even.rows[_place(one, EVEN, odd_half)])


@helper
def _listed(one: Colour, column_parity: int, odd_half: int) -> Listed:
    side = one.sides[column_parity]
    listed: Listed = listed_at(side.listed, _place(one, column_parity, odd_half) if side.keeps_list else 0)
    return listed


@helper
def table_of(one: Colour, odd_half: int, cut: Cut) -> Table:
    return Table(one.cells[: cut.odd_kept], one.sliced.positions[_place(one, EVEN, odd_half)])


@helper
def _search(one: Colour, odd_half: int, cut: Cut, scratch: Scratch, out: shares.Shares | None) -> int:
    """Search all the kept lines, a pass at a time: for the colour's table, or else for its shares."""
    (even, odd), rows, listed = one.sides, _rows(one, odd_half), _listed(one, ODD, odd_half)
    at_once = colour_search.lines_in_pass(scratch.searching) if odd.keeps_list else 1
    colour_search.find_attacks(rows.even, scratch.searching)
    for first in range(0, cut.odd_kept, at_once):
        if not (odd.keeps_list or list_placements(rows.odd, odd.columns[first], odd.slot_of, listed, scratch.listing)):
            return NO_ROOM
        stop = min(first + at_once, cut.odd_kept)
        starts, columns = listed.starts[first : stop + 1], even.columns[: cut.even_kept]
        if out is not None:
            shares.by_search(
                rows, Listed(listed.paths, starts), columns, out.weights[first:stop], scratch.searching, out
            )
        elif not colour_search.tally(rows, listed.paths, starts, columns, one.cells[first:stop], scratch.searching):
            return CELL_OVERFLOW
    return DONE


@subroutine
def fill(one: Colour, odd_half: int, cut: Cut, scratch: Scratch) -> int:
    """Fill the colour's table, once both its sides are prepared."""
    rows, cells = _rows(one, odd_half), one.cells[: cut.odd_kept]
    if len(rows.even) == 0:  # then it has no queen in an odd column either
        cells[:] = 1
    elif one.by_slices:
        sliced = sliced_at(one.sliced, _place(one, EVEN, odd_half))
        bit_slices.tally(_listed(one, ODD, odd_half), rows.odd, sliced, cells, scratch.slicing)
    else:
        return _search(one, odd_half, cut, scratch, None)
    return DONE


@subroutine
def _share_out(one: Colour, odd_half: int, cut: Cut, scratch: Scratch, out: shares.Shares) -> None:
    """Add the weights in `out` to the squares of the colour's placements."""
    rows = _rows(one, odd_half)
    out.quarters[:] = 0
    if one.by_slices:
        lists = _listed(one, EVEN, odd_half), _listed(one, ODD, odd_half)
        sliced = sliced_at(one.sliced, _place(one, EVEN, odd_half))
        shares.by_slices(rows, lists, sliced, out.weights[: cut.odd_kept], scratch.slicing, out)
    elif len(rows.even) > 0:
        out.of_bytes[: (len(rows.even) + 1) // 2] = 0
        _search(one, odd_half, cut, scratch, out)  # it has room, since `fill` had
        shares.credit_bytes(rows.even, out)


@helper
def _work(bench: Bench, is_new: bool, units: Units, out: shares.Shares | None) -> int:
    if is_new:
        for odd_half in range(len(bench.odd_rows)):
            for one in bench.colours:
                if not prepare(one, ODD, bench.odd_rows[odd_half], odd_half, bench.scratch):
                    return NO_ROOM
    for unit in range(len(units.even_rows)):
        for one in bench.colours:
            if not prepare(one, EVEN, units.even_rows[unit], 0, bench.scratch):
                return NO_ROOM
        for odd_half in range(len(bench.odd_rows)):
            if units.weights[unit, odd_half] == 0:
                continue
            fields = bench.cuts[odd_half]
            cut = Cut(fields[0], fields[1], fields[2], fields[3])
            for one in bench.colours:
                outcome = fill(one, odd_half, cut, bench.scratch)
                if outcome != DONE:
                    return outcome
            tables = table_of(bench.colours[WHITE], odd_half, cut), table_of(bench.colours[BLACK], odd_half, cut)
            units.sums[unit, odd_half] = pairs = join(tables[WHITE], tables[BLACK], bench.mirrors, cut)
            if pairs < 0:
                return SUM_OVERFLOW
            if out is not None and pairs > 0:
                for one in bench.colours:
                    shares.weigh(tables[one.colour].positions, tables[1 - one.colour], bench.mirrors, cut, out.weights)
                    _share_out(one, odd_half, cut, bench.scratch, out)
                    shares.add_quarters(one.colour, units.weights[unit, odd_half], out)
    return DONE


@kernel(PURPOSE)
def count(bench: Bench, is_new: bool, units: Units) -> int:
    """Find the sums of these units. A bench that `is_new` has yet to prepare its odd halves."""
    return _work(bench, is_new, units, None)


@kernel("the counter of squares")
def count_by_square(bench: Bench, is_new: bool, units: Units, out: shares.Shares) -> int:
    """As `count`, and also find each square's share of the weighted sums."""
    out.squares[:] = 0
    return _work(bench, is_new, units, out)
