"""Rings: the loop over the row sets of a ring. A team whose rows have only moved down keeps its table."""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels.tables import Cut, join
from queens_core.colour_split.kernels.teams import DONE, NO_ROOM, SUM_OVERFLOW, Entries, Scratch, Team, fill, prepare
from queens_core.problem import EVEN, MAX_N, ODD
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import Array, lowest_bit

NOTHING = -1  # in place of some rows


class RingTeam(NamedTuple):
    """A team on n + 1 rows, where it is always white: a black team is taken one row down.

    Its table has first the rows that are filled, and after them those that are reflections.
    """

    team: Team
    prepared: Array  # by column parity and entry: the half of rows that is prepared there
    next_entry: Array  # by column parity: the entry that was prepared longest ago
    filled: Array  # one number: the rows of its table, moved up as far as they stay white
    reflected: Array  # for each table row that is a reflection, the table row that it reflects


class RingWorkspace(NamedTuple):
    teams: tuple[RingTeam, RingTeam]
    reversed_slots: Array  # of even columns: where a reflection finds each cell
    cut: Cut
    mirrors: Array  # all 1, as for any even n
    scratch: Scratch


@helper
def _half(rows: int, parity: int) -> int:
    half = 0
    for bit in range(MAX_N // 2 + 1):
        half |= (rows >> 2 * bit + parity & 1) << bit
    return half


@helper
def _entry_of(one: RingTeam, parity: int, rows: int, scratch: Scratch) -> int:
    """Where this quarter is prepared for these rows, now if it was not before. NOTHING if it needs more room."""
    half, entries = _half(rows, parity), len(one.team.quarters[parity].rows)
    for entry in range(entries):
        if one.prepared[parity, entry] == half:
            return entry
    oldest: int = one.next_entry[parity]
    one.prepared[parity, oldest], one.next_entry[parity] = half, (oldest + 1) % entries
    return oldest if prepare(one.team, parity, half, oldest, scratch) else NOTHING


@helper
def _update_table(one: RingTeam, rows: int, workspace: RingWorkspace) -> int:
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
    """Find the sum of each step, whose `rows` are those of both teams. Unless that is DONE, the workspace is spoilt."""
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
