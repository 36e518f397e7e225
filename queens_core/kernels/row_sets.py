"""Colour split: the loop over a band's row sets. For each it fills both colours' tables, and joins them."""

from typing import NamedTuple

from queens_core.kernels import bit_slices, shares, tally
from queens_core.kernels.bit_slices import Listed, Sliced, listed_at, sliced_at
from queens_core.kernels.compiling import helper, kernel, subroutine
from queens_core.kernels.tally import FIELDS, PURPOSE, ROW, Cut, Rows, Slots, Table
from queens_core.kernels.vectors import Array
from queens_core.puzzle import BLACK, EVEN, ODD, WHITE

DONE, NO_ROOM, CELL_OVERFLOW, SUM_OVERFLOW = range(4)


class Side(NamedTuple):
    """One colour's queens in the columns of one parity. Their rows lie in one half of the row set.

    `rows` and `listed` have a place for each odd half of the band, or one place for the even half of a unit.
    """

    geometry: Array  # every row of that half
    slot_of: Array
    rows: Array
    listed: Listed


class Colour(NamedTuple):
    colour: int
    by_slices: bool
    sides: tuple[Side, Side]  # by the parity of their columns
    sliced: Sliced  # the even side's list, with the same places
    cells: Array


class Bench(NamedTuple):
    odd_rows: Array
    cuts: Array  # the fields of a Cut, for each odd half
    mirrors: Array  # the weight of each slot of odd columns
    colours: tuple[Colour, Colour]
    searching: tally.Scratch
    slicing: bit_slices.Scratch


class Units(NamedTuple):
    even_rows: Array
    weights: Array  # by unit and odd half. A row set of weight 0 is passed over.
    sums: Array  # the result, likewise


@subroutine
def prepare(one: Colour, row_parity: int, white_rows: int, place: int, scratch: bit_slices.Scratch) -> bool:
    """Make ready the side whose rows lie in this half. False if it needs more room."""
    column_parity = one.colour ^ row_parity
    side, held = one.sides[column_parity], white_rows if one.colour == WHITE else ~white_rows
    rows, found = side.rows[place], 0
    for row in range(len(side.geometry)):
        if held >> side.geometry[row, ROW] & 1:
            for field in range(FIELDS):
                rows[found, field] = side.geometry[row, field]
            found += 1
    if not one.by_slices:
        return True
    listed = listed_at(side.listed, place)
    if not bit_slices.list_placements(rows, side.slot_of, listed, scratch):
        return False
    if column_parity == ODD:
        return True
    return bit_slices.slice_placements(rows, one.sides[ODD].geometry, listed, sliced_at(one.sliced, place), scratch)


@helper
def _place(one: Colour, column_parity: int, odd_half: int) -> int:
    return odd_half if one.colour ^ column_parity == ODD else 0


@helper
def _rows(one: Colour, odd_half: int) -> Rows:
    even, odd = one.sides
    return Rows(odd.rows[_place(one, ODD, odd_half)], even.rows[_place(one, EVEN, odd_half)])


@helper
def _slots(one: Colour) -> Slots:
    return Slots(one.sides[ODD].slot_of, one.sides[EVEN].slot_of)


@helper
def table_of(one: Colour, odd_half: int, cut: Cut) -> Table:
    return Table(one.cells[: cut.odd_kept], one.sliced.positions[_place(one, EVEN, odd_half)])


@subroutine
def fill(one: Colour, odd_half: int, cut: Cut, searching: tally.Scratch, slicing: bit_slices.Scratch) -> bool:
    """Fill the colour's table, once both its sides are prepared. False if a cell overflowed."""
    rows, cells = _rows(one, odd_half), one.cells[: cut.odd_kept]
    if not one.by_slices:
        return tally.tally(rows, _slots(one), cells, searching)
    listed = listed_at(one.sides[ODD].listed, _place(one, ODD, odd_half))
    bit_slices.tally(listed, len(rows.odd), sliced_at(one.sliced, _place(one, EVEN, odd_half)), cells, slicing)
    return True


@subroutine
def _share_out(one: Colour, odd_half: int, cut: Cut, searching: tally.Scratch, out: shares.Shares) -> None:
    """Add the weights in `out` to the squares of the colour's placements."""
    rows, weights = _rows(one, odd_half), out.weights[: cut.odd_kept]
    out.quarters[:] = 0
    if one.by_slices:
        odd_place, even_place = _place(one, ODD, odd_half), _place(one, EVEN, odd_half)
        lists = listed_at(one.sides[EVEN].listed, even_place), listed_at(one.sides[ODD].listed, odd_place)
        shares.by_slices(rows, lists, sliced_at(one.sliced, even_place), weights, out)
    else:
        shares.by_search(rows, _slots(one), weights, searching, out)


@helper
def _work(bench: Bench, is_new: bool, units: Units, out: shares.Shares | None) -> int:
    if is_new:
        for odd_half in range(len(bench.odd_rows)):
            for one in bench.colours:
                if not prepare(one, ODD, bench.odd_rows[odd_half], odd_half, bench.slicing):
                    return NO_ROOM
    for unit in range(len(units.even_rows)):
        for one in bench.colours:
            if not prepare(one, EVEN, units.even_rows[unit], 0, bench.slicing):
                return NO_ROOM
        for odd_half in range(len(bench.odd_rows)):
            if units.weights[unit, odd_half] == 0:
                continue
            fields = bench.cuts[odd_half]
            cut = Cut(fields[0], fields[1], fields[2], fields[3])
            for one in bench.colours:
                if not fill(one, odd_half, cut, bench.searching, bench.slicing):
                    return CELL_OVERFLOW
            tables = table_of(bench.colours[WHITE], odd_half, cut), table_of(bench.colours[BLACK], odd_half, cut)
            units.sums[unit, odd_half] = pairs = tally.join(tables[WHITE], tables[BLACK], bench.mirrors, cut)
            if pairs < 0:
                return SUM_OVERFLOW
            if out is not None and pairs > 0:
                for one in bench.colours:
                    shares.weigh(tables[one.colour].positions, tables[1 - one.colour], bench.mirrors, cut, out.weights)
                    _share_out(one, odd_half, cut, bench.searching, out)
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
