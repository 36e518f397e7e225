"""Colour split: the loop over a band's row sets. For each it fills both colours' tables, and joins them."""

from typing import NamedTuple

from queens_core.colour_split.kernels import square_counts
from queens_core.colour_split.kernels.tables import PURPOSE, Cut, join
from queens_core.colour_split.kernels.teams import (
    DONE,
    NO_ROOM,
    SUM_OVERFLOW,
    Entries,
    Scratch,
    Team,
    count_squares,
    fill,
    prepare,
)
from queens_core.problem import BLACK, EVEN, ODD, WHITE
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import Array


class Workspace(NamedTuple):
    odd_rows: Array
    cuts: Array  # the fields of a Cut, for each odd half
    mirrors: Array  # the weight of each slot of odd columns
    # By colour. A quarter in odd rows has an entry for each odd half, and one in even rows has one.
    teams: tuple[Team, Team]
    scratch: Scratch


class Units(NamedTuple):
    even_rows: Array
    weights: Array  # by unit and odd half. A row set of weight 0 is passed over.
    sums: Array  # the result, likewise


@helper
def _prepare_both(workspace: Workspace, row_parity: int, white_rows: int, entry: int) -> bool:
    for colour in range(2):
        held_rows = white_rows if colour == WHITE else ~white_rows
        if not prepare(workspace.teams[colour], colour ^ row_parity, held_rows, entry, workspace.scratch):
            return False
    return True


@helper
def _entries(colour: int, odd_half: int) -> Entries:
    return Entries(0, odd_half) if colour == WHITE else Entries(odd_half, 0)


@helper
def _work(workspace: Workspace, is_new: bool, units: Units, out: square_counts.SquareCounts | None) -> int:
    teams, scratch = workspace.teams, workspace.scratch
    if is_new:
        for odd_half in range(len(workspace.odd_rows)):
            if not _prepare_both(workspace, ODD, workspace.odd_rows[odd_half], odd_half):
                return NO_ROOM
    for unit in range(len(units.even_rows)):
        if not _prepare_both(workspace, EVEN, units.even_rows[unit], 0):
            return NO_ROOM
        for odd_half in range(len(workspace.odd_rows)):
            if units.weights[unit, odd_half] == 0:
                continue
            fields = workspace.cuts[odd_half]
            cut = Cut(fields[0], fields[1], fields[2], fields[3])
            for colour in range(2):
                outcome = fill(teams[colour], _entries(colour, odd_half), cut.odd_kept, scratch)
                if outcome != DONE:
                    return outcome
            units.sums[unit, odd_half] = pairs = join(teams[WHITE].table, teams[BLACK].table, workspace.mirrors, cut)
            if pairs < 0:
                return SUM_OVERFLOW
            if out is not None and pairs > 0:
                for colour in range(2):
                    square_counts.weigh(teams[1 - colour].table, workspace.mirrors, cut, out.weights)
                    count_squares(teams[colour], _entries(colour, odd_half), cut.odd_kept, scratch, out)
                    square_counts.add_quarters(colour, units.weights[unit, odd_half], out)
    return DONE


@kernel(PURPOSE)
def count(workspace: Workspace, is_new: bool, units: Units) -> int:
    """Find the sums of these units. A workspace that `is_new` has yet to prepare its odd halves."""
    return _work(workspace, is_new, units, None)


@kernel("the counter of squares")
def count_by_square(workspace: Workspace, is_new: bool, units: Units, out: square_counts.SquareCounts) -> int:
    """As `count`, and also find the weighted solutions on each square."""
    out.squares[:] = 0
    return _work(workspace, is_new, units, out)
