"""The kernel that loops over the row sets of rings. A team whose rows have only moved down keeps its table."""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels.tables import Cut, join
from queens_core.colour_split.kernels.teams import DONE, NO_ROOM, SUM_OVERFLOW, Entries, Scratch, Team, fill, prepare
from queens_core.problem import EVEN, MAX_N, ODD
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import Array, lowest_bit

NOTHING = -1  # stands for "none" in place of a mask of rows or an entry


class RingTeam(NamedTuple):
    """A team on a board of n + 1 rows, where it is always white, because a black team is moved down by one row.

    The table rows that are computed come first in its table. The table rows that are copied by reflection follow them.
    """

    team: Team
    prepared: Array  # for each column parity and entry, the half of rows that is prepared there
    next_entry: Array  # for each column parity, the entry that was prepared longest ago and is replaced next
    filled: Array  # one number: the rows for which the table is filled, moved up by the largest possible even distance
    reflected: Array  # for each copied table row, the computed table row that it is copied from


class RingWorkspace(NamedTuple):
    """All the arrays that the kernel needs for one band of rings."""

    teams: tuple[RingTeam, RingTeam]  # the larger team and the smaller team
    reversed_slots: Array  # for each slot of even columns, the slot of the reversed half
    cut: Cut
    mirrors: Array  # the weight of each slot of odd columns, which is always 1 for even n
    scratch: Scratch


@helper
def _half(rows: int, parity: int) -> int:
    """Return the even or the odd half of a mask of up to MAX_N + 1 rows."""
    half = 0
    for bit in range(MAX_N // 2 + 1):
        half |= (rows >> 2 * bit + parity & 1) << bit
    return half


@helper
def _entry_of(one: RingTeam, parity: int, rows: int, scratch: Scratch) -> int:
    """Return the entry in which a quarter is prepared for these rows, or NOTHING if preparing it needs more room.

    If no entry has this half of the rows yet, the quarter is prepared now, in place of the oldest entry.
    """
    half, entries = _half(rows, parity), len(one.team.quarters[parity].rows)
    for entry in range(entries):
        if one.prepared[parity, entry] == half:
            return entry
    oldest: int = one.next_entry[parity]
    one.prepared[parity, oldest], one.next_entry[parity] = half, (oldest + 1) % entries
    return oldest if prepare(one.team, parity, half, oldest, scratch) else NOTHING


@helper
def _update_table(one: RingTeam, rows: int, workspace: RingWorkspace) -> int:
    """Make the team's table hold the counts for these rows, and return a status from `teams`.

    Nothing is done if the table was filled for rows that differ only by an even distance up or down.
    """
    topmost = rows >> (lowest_bit(rows) & ~1) if rows else 0
    if one.filled[0] == topmost:
        return DONE
    entries = Entries(_entry_of(one, EVEN, rows, workspace.scratch), _entry_of(one, ODD, rows, workspace.scratch))
    if entries.even == NOTHING or entries.odd == NOTHING:
        return NO_ROOM
    cells, table_rows = one.team.table.cells, len(one.team.quarters[ODD].columns)
    outcome: int = fill(one.team, entries, table_rows, workspace.scratch)
    for table_row in range(len(one.reflected)):
        source, reflection = cells[one.reflected[table_row]], cells[table_rows + table_row]
        for slot in range(np.uint64(len(workspace.reversed_slots))):
            reflection[slot] = source[workspace.reversed_slots[slot]]
    one.filled[0] = topmost
    return outcome


@kernel("the counter of rings")
def count(workspace: RingWorkspace, rows: Array, sums: Array) -> int:
    """Write the sum of each row set to `sums`. Return DONE, NO_ROOM or an overflow status.

    `rows[step]` has the rows of the larger team and of the smaller team, as `ring_terms.team_rows` gives them. After
    any status but DONE, the workspace must not be used again.
    """
    for step in range(len(sums)):
        for team in range(2):
            outcome: int = _update_table(workspace.teams[team], rows[step, team], workspace)
            if outcome != DONE:
                return outcome
        sums[step] = join(
            workspace.teams[0].team.table, workspace.teams[1].team.table, workspace.mirrors, workspace.cut
        )
        if sums[step] < 0:
            return SUM_OVERFLOW
    return DONE
