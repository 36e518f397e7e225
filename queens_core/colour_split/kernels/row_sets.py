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
    """The odd halves of one band's rows, and the tables, lists and working memory for counting its row sets."""

    odd_rows: Array  # the band's odd halves of white's rows
    cuts: Array  # for each of those odd halves, the four fields of a Cut, which say how many slots are joined
    mirrors: Array  # how many halves each slot of odd columns stands for by the left-right reflection: 1 or 2
    # Indexed by colour. A quarter in odd rows has an entry for each odd half. A quarter in even rows has one entry.
    teams: tuple[Team, Team]
    scratch: Scratch


class Units(NamedTuple):
    """The row sets that one kernel call counts: their even halves, their symmetry weights, and room for their sums.

    A unit is one even half of white's rows. It makes one row set with each odd half in `Workspace.odd_rows`, so
    `weights` and `sums` have the shape (units, odd halves). A row set's sum is its number of solutions, each weighted
    by the symmetries of its columns. The caller fills `even_rows` and `weights`, and the kernel writes `sums`.
    """

    even_rows: Array  # for each unit, the even half of white's rows
    weights: Array  # how many row sets each one stands for by symmetry. A row set of weight 0 is skipped.
    sums: Array  # each row set's sum, not yet multiplied by `weights`. A skipped row set's element is not written.


@helper
def _prepare_both(workspace: Workspace, row_parity: int, white_rows: int, entry: int) -> bool:
    """Prepare each colour's quarter in the rows of one parity, given white's half. Return False if room runs out.

    `white_rows` is white's half of those board rows, and black gets the rest. Each quarter stores its rows, list and
    bitmaps in its storage place number `entry`.
    """
    for colour in range(2):
        held_rows = white_rows if colour == WHITE else ~white_rows
        if not prepare(workspace.teams[colour], colour ^ row_parity, held_rows, entry, workspace.scratch):
            return False
    return True


@helper
def _entries(colour: int, odd_half: int) -> Entries:
    """Return the storage places (entries) of a colour's even-column and odd-column quarter, for one row set.

    The quarter in odd board rows uses entry `odd_half`, an index into `Workspace.odd_rows`. The other uses entry 0.
    """
    return Entries(0, odd_half) if colour == WHITE else Entries(odd_half, 0)


@helper
def _work(workspace: Workspace, is_new: bool, units: Units, out: square_counts.SquareCounts | None) -> int:
    """Fill and join both tables for each row set of weight above 0, and write the result to `units.sums`.

    If `is_new`, first prepare the band's odd halves. If `out` is given, also add the solutions on each square to
    `out.squares`. Return DONE, or stop at the first NO_ROOM, CELL_OVERFLOW or SUM_OVERFLOW and return that.
    """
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
    """Write the sum of each row set of these units to `units.sums`. Return DONE, NO_ROOM or an overflow status.

    `is_new` must be true in the first call on a workspace, so that the band's odd halves are prepared.
    NO_ROOM means that a list or its bitmaps did not fit, and the call must be repeated with a larger workspace.
    """
    return _work(workspace, is_new, units, None)


@kernel("the counter of squares")
def count_by_square(workspace: Workspace, is_new: bool, units: Units, out: square_counts.SquareCounts) -> int:
    """Write each row set's sum to `units.sums` as `count` does, and also count the solutions on each square.

    `out.squares[row, column]` is overwritten with the weighted number of these units' solutions that have a queen
    there. `is_new` must be true in the first call on a workspace. Return DONE, NO_ROOM or an overflow status.
    """
    out.squares[:] = 0
    return _work(workspace, is_new, units, out)
