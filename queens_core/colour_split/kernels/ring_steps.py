"""The kernel that loops over the row sets of rings. A team whose rows have only moved down keeps its table."""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels.tables import Cut, join
from queens_core.colour_split.kernels.teams import DONE, NO_ROOM, SUM_OVERFLOW, Entries, Scratch, Team, fill, prepare
from queens_core.problem import EVEN, MAX_N, ODD
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import Array, lowest_bit

NOTHING = -1  # stands for "none" in place of a mask of rows or an entry


class Copy(NamedTuple):
    """A block of a table's cells that is copied from another block of the same table.

    Each array has the shape (2, length), with the targets at index 0 and their sources at index 1. For every i and j,
    the cell (table_rows[0, i], slots[0, j]) gets the value of the cell (table_rows[1, i], slots[1, j]).
    """

    table_rows: Array
    slots: Array


class RingTeam(NamedTuple):
    """A team on a board of n + 1 rows, where it is always white. `ring_copies.TableLayout` orders its table rows."""

    team: Team
    prepared: Array  # for each column parity and entry, the half of rows that is prepared there
    next_entry: Array  # for each column parity, the entry that was prepared longest ago and is replaced next
    filled: Array  # one number: the rows for which the table is filled, moved up by the largest possible even distance
    copies: tuple[Copy, Copy, Copy]  # see ring_copies.py


class RingWorkspace(NamedTuple):
    teams: tuple[RingTeam, RingTeam]  # the larger team and the smaller team
    cut: Cut
    mirrors: Array  # the weight of each slot of odd columns, which is always 1 for even n
    scratch: Scratch


@helper
def half_of(rows: int, parity: int) -> int:
    """Return the even or the odd half of a mask of up to MAX_N + 1 rows."""
    half = 0
    for bit in range(MAX_N // 2 + 1):
        half |= (rows >> 2 * bit + parity & 1) << bit
    return half


@helper
def entry_of(one: RingTeam, parity: int, rows: int, scratch: Scratch) -> int:
    """Return the entry in which a quarter is prepared for this mask of the team's rows, or NOTHING if room runs out.

    The team is white, so the quarter's rows have the same parity as its columns.
    """
    half, entries = half_of(rows, parity), len(one.team.quarters[parity].rows)
    for entry in range(entries):
        if one.prepared[parity, entry] == half:
            return entry
    oldest: int = one.next_entry[parity]
    one.prepared[parity, oldest], one.next_entry[parity] = half, (oldest + 1) % entries
    return oldest if prepare(one.team, parity, half, oldest, scratch) else NOTHING


@helper
def copy_cells(one: RingTeam) -> None:
    cells = one.team.table.cells
    for kind in range(len(one.copies)):
        table_rows, slots = one.copies[kind]
        for row in range(table_rows.shape[1]):
            target, source = cells[table_rows[0, row]], cells[table_rows[1, row]]
            for slot in range(np.uint64(slots.shape[1])):
                target[slots[0, slot]] = source[slots[1, slot]]


@helper
def _update_table(one: RingTeam, rows: int, workspace: RingWorkspace) -> int:
    """Fill the table for this mask of rows, unless they have only moved by an even distance. Return a status."""
    topmost = rows >> (lowest_bit(rows) & ~1) if rows else 0
    if one.filled[0] == topmost:
        return DONE
    entries = Entries(entry_of(one, EVEN, rows, workspace.scratch), entry_of(one, ODD, rows, workspace.scratch))
    if entries.even == NOTHING or entries.odd == NOTHING:
        return NO_ROOM
    outcome: int = fill(one.team, entries, len(one.team.quarters[ODD].columns), workspace.scratch)
    copy_cells(one)
    one.filled[0] = topmost
    return outcome


@kernel("the counter of rings")
def count(workspace: RingWorkspace, rows: Array, sums: Array) -> int:
    """Write to `sums` the sum of each row set, given as `ring_terms.team_rows` returns them. Return a status.

    After any status but DONE, the workspace must not be used again.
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
