"""The kernels that loop over a band's row sets. For each row set they fill both teams' tables and join them."""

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
    odd_rows: Array  # the band's odd halves of white's rows
    cuts: Array  # for each of those odd halves, the four fields of a Cut, which say how many slots are joined
    mirrors: Array  # how many halves each slot of odd columns stands for by the left-right reflection: 1 or 2
    # Indexed by colour. A quarter in odd rows has an entry for each odd half. A quarter in even rows has one entry.
    teams: tuple[Team, Team]
    scratch: Scratch


class Units(NamedTuple):
    """The row sets of one kernel call. `weights` and `sums` have the shape (units, the band's odd halves)."""

    even_rows: Array  # for each unit, the even half of white's rows
    weights: Array  # how many row sets each one stands for by symmetry. A row set of weight 0 is skipped.
    sums: Array  # each row set's sum, not yet multiplied by `weights`. A skipped row set's element is not written.


@helper
def _prepare_both(workspace: Workspace, row_parity: int, white_rows: int, entry: int) -> bool:
    """Prepare each colour's quarter in the rows of one parity, given white's half. Return False if room runs out."""
    for colour in range(2):
        held_rows = white_rows if colour == WHITE else ~white_rows
        if not prepare(workspace.teams[colour], colour ^ row_parity, held_rows, entry, workspace.scratch):
            return False
    return True


@helper
def _entries(colour: int, odd_half: int) -> Entries:
    """Return a colour's entries for the row set that has the odd half `Workspace.odd_rows[odd_half]`."""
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
    """Write the sum of each row set to `units.sums`, and return a status.

    `is_new` must be true in the first call on a workspace, so that the band's odd halves are prepared.
    """
    return _work(workspace, is_new, units, None)


@kernel("the counter of squares")
def count_by_square(workspace: Workspace, is_new: bool, units: Units, out: square_counts.SquareCounts) -> int:
    """Do what `count` does, and overwrite `out.squares` with the weighted number of solutions on each square."""
    out.squares[:] = 0
    return _work(workspace, is_new, units, out)
