"""The kernels that list and count the row sets of chains. `chains` explains what a chain is."""

from typing import NamedTuple

from queens_core.colour_split.kernels.ring_steps import NOTHING, entry_of, half_of
from queens_core.colour_split.kernels.tables import Cut, join
from queens_core.colour_split.kernels.teams import DONE, NO_ROOM, SUM_OVERFLOW, Entries, Scratch, Team, fill
from queens_core.problem import BLACK, EVEN, ODD, WHITE
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import Array

# The fields of a step, which is one row set. ROWS is white's rows, REFLECTED is the same upside down, and HALF is the
# odd half of ROWS. TO_FILL + colour is how many table rows that colour must fill, or 0 if it keeps its table.
ROWS, REFLECTED, HALF, TO_FILL, _, FIELDS = range(6)
_PURPOSE = "the counter of chains"


class Cuts(NamedTuple):
    """What each odd half of white's rows needs. The arrays are indexed by that half."""

    kept: Array  # `Cut.odd_kept`. Two halves have the same number only if they are reflections of each other.
    above: Array  # `Cut.odd_above`
    weights: Array  # how many row sets one with this half stands for


class ChainTeam(NamedTuple):
    """The first three fields of a `RingTeam`. Here too, the black team is moved down by one row."""

    team: Team
    prepared: Array
    next_entry: Array


class ChainWorkspace(NamedTuple):
    teams: tuple[ChainTeam, ChainTeam]  # by colour
    mirrors: Array
    scratch: Scratch


@helper
def _reflected(rows: int, n: int) -> int:
    reflected = 0
    for row in range(n):
        reflected |= (rows >> row & 1) << n - 1 - row
    return reflected


@helper
def _outranks(rows: int, other: int, cuts: Cuts) -> bool:
    """Return whether a row set has a better claim than `other` to be the anchor of their chain."""
    half = half_of(rows, ODD)
    wider = cuts.kept[half] - cuts.kept[half_of(other, ODD)]
    return bool(cuts.weights[half] > 0 and (wider > 0 or (wider == 0 and rows > other)))


@helper
def _list_chain(anchor: int, n: int, cuts: Cuts, steps: Array) -> int:
    """Write the chain of this row set to `steps`, and return its length, or 0 if the row set is not its anchor."""
    every, rows, count = (1 << n) - 1, anchor, 0
    while rows & 3 in (0, 3) and rows != every:
        rows = rows >> 2 | (rows & 3) << n - 2
    while True:
        step, count = steps[count], count + 1
        step[ROWS], step[REFLECTED], step[HALF] = rows, _reflected(rows, n), half_of(rows, ODD)
        if _outranks(rows, anchor, cuts) or _outranks(step[REFLECTED], anchor, cuts):
            return 0
        step[TO_FILL + WHITE] = step[TO_FILL + BLACK] = cuts.kept[step[HALF]]
        if rows >> n - 2 not in (0, 3) or rows == every:
            break
        rows = rows << 2 & every | rows >> n - 2
    if steps[0, REFLECTED] == rows:  # The second half of this chain is the reflection of the first.
        count = (count + 1) // 2
    for at in range(count - 1, 0, -1):
        moved = TO_FILL + (BLACK if steps[at, ROWS] & 1 else WHITE)
        steps[at - 1, moved], steps[at, moved] = max(steps[at - 1, moved], steps[at, moved]), 0
    return count


@kernel(_PURPOSE)
def list_steps(n: int, row_sets: Array, cuts: Cuts, steps: Array) -> int:
    """Write to `steps` the chains that these row sets anchor, and return the number of steps. A chain has at most n."""
    count = 0
    for rows in row_sets:
        count += _list_chain(rows, n, cuts, steps[count:])
    return count


@kernel(_PURPOSE)
def count(workspace: ChainWorkspace, n: int, steps: Array, cuts: Cuts, sums: Array) -> int:
    """Write the sum of each step of some whole chains to `sums`. Return DONE, NO_ROOM or an overflow status."""
    teams, scratch = workspace.teams, workspace.scratch
    slots = len(teams[WHITE].team.quarters[EVEN].columns)
    for at in range(len(steps)):
        step = steps[at]
        for colour in range(2):
            if step[TO_FILL + colour] == 0:
                continue
            one, rows = teams[colour], step[ROWS] if colour == WHITE else (step[ROWS] ^ (1 << n) - 1) << 1
            entries = Entries(entry_of(one, EVEN, rows, scratch), entry_of(one, ODD, rows, scratch))
            if entries.even == NOTHING or entries.odd == NOTHING:
                return NO_ROOM
            outcome: int = fill(one.team, entries, step[TO_FILL + colour], scratch)
            if outcome != DONE:
                return outcome
        cut = Cut(cuts.kept[step[HALF]], cuts.above[step[HALF]], slots, slots)
        sums[at] = join(teams[WHITE].team.table, teams[BLACK].team.table, workspace.mirrors, cut)
        if sums[at] < 0:
            return SUM_OVERFLOW
    return DONE
