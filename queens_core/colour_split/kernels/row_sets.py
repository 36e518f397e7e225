"""Colour split: the loop over a band's row sets. For each it fills both colours' tables, and joins them."""

from typing import NamedTuple

from queens_core.colour_split.kernels import square_counts
from queens_core.colour_split.kernels.tables import PURPOSE, Cut, join
from queens_core.colour_split.kernels.teams import (
    DONE,
    NO_ROOM,
    SUM_OVERFLOW,
    Places,
    Scratch,
    Team,
    fill,
    prepare,
    share_out,
)
from queens_core.puzzle import BLACK, EVEN, ODD, WHITE
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import Array


class Bench(NamedTuple):
    odd_rows: Array
    cuts: Array  # the fields of a Cut, for each odd half
    mirrors: Array  # the weight of each slot of odd columns
    teams: tuple[Team, Team]  # by colour. A side in odd rows has a place for each odd half, and one in even rows one.
    scratch: Scratch


class Units(NamedTuple):
    even_rows: Array
    weights: Array  # by unit and odd half. A row set of weight 0 is passed over.
    sums: Array  # the result, likewise


@helper
def _prepare_both(bench: Bench, row_parity: int, white_rows: int, place: int) -> bool:
    for colour in range(2):
        held_rows = white_rows if colour == WHITE else ~white_rows
        if not prepare(bench.teams[colour], colour ^ row_parity, held_rows, place, bench.scratch):
            return False
    return True


@helper
def _places(colour: int, odd_half: int) -> Places:
    return Places(0, odd_half) if colour == WHITE else Places(odd_half, 0)


@helper
def _work(bench: Bench, is_new: bool, units: Units, out: square_counts.Shares | None) -> int:
    teams, scratch = bench.teams, bench.scratch
    if is_new:
        for odd_half in range(len(bench.odd_rows)):
            if not _prepare_both(bench, ODD, bench.odd_rows[odd_half], odd_half):
                return NO_ROOM
    for unit in range(len(units.even_rows)):
        if not _prepare_both(bench, EVEN, units.even_rows[unit], 0):
            return NO_ROOM
        for odd_half in range(len(bench.odd_rows)):
            if units.weights[unit, odd_half] == 0:
                continue
            fields = bench.cuts[odd_half]
            cut = Cut(fields[0], fields[1], fields[2], fields[3])
            for colour in range(2):
                outcome = fill(teams[colour], _places(colour, odd_half), cut.odd_kept, scratch)
                if outcome != DONE:
                    return outcome
            units.sums[unit, odd_half] = pairs = join(teams[WHITE].table, teams[BLACK].table, bench.mirrors, cut)
            if pairs < 0:
                return SUM_OVERFLOW
            if out is not None and pairs > 0:
                for colour in range(2):
                    square_counts.weigh(teams[1 - colour].table, bench.mirrors, cut, out.weights)
                    share_out(teams[colour], _places(colour, odd_half), cut.odd_kept, scratch, out)
                    square_counts.add_quarters(colour, units.weights[unit, odd_half], out)
    return DONE


@kernel(PURPOSE)
def count(bench: Bench, is_new: bool, units: Units) -> int:
    """Find the sums of these units. A bench that `is_new` has yet to prepare its odd halves."""
    return _work(bench, is_new, units, None)


@kernel("the counter of squares")
def count_by_square(bench: Bench, is_new: bool, units: Units, out: square_counts.Shares) -> int:
    """As `count`, and also find each square's share of the weighted sums."""
    out.squares[:] = 0
    return _work(bench, is_new, units, out)
