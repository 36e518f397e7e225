"""Rings: the loop over the row sets of a ring. A team whose rows have only moved down keeps its table."""

from typing import NamedTuple

import numpy as np

from queens_core.colour_split.kernels.tables import Cut, join
from queens_core.colour_split.kernels.teams import DONE, NO_ROOM, SUM_OVERFLOW, Places, Scratch, Team, fill, prepare
from queens_core.puzzle import EVEN, MAX_N, ODD
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import Array, lowest_bit

NOTHING = -1  # in place of some rows


class RingTeam(NamedTuple):
    """A team on n + 1 rows, where it is always white: a black team is taken one row down.

    Its table has the lines that are filled, and after them those that are reflections.
    """

    team: Team
    prepared: Array  # by column parity and place: the half of rows that is prepared there
    next_place: Array  # by column parity: the place that was prepared longest ago
    filled: Array  # one number: the rows of its table, moved up as far as they stay white
    reflected: Array  # for each line that is a reflection, the line that it reflects


class RingBench(NamedTuple):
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
def _place_of(one: RingTeam, parity: int, rows: int, scratch: Scratch) -> int:
    """Where this side is prepared for these rows, now if it was not before. NOTHING if it needs more room."""
    half, places = _half(rows, parity), len(one.team.sides[parity].rows)
    for place in range(places):
        if one.prepared[parity, place] == half:
            return place
    oldest: int = one.next_place[parity]
    one.prepared[parity, oldest], one.next_place[parity] = half, (oldest + 1) % places
    return oldest if prepare(one.team, parity, half, oldest, scratch) else NOTHING


@helper
def _update_table(one: RingTeam, rows: int, bench: RingBench) -> int:
    topmost = rows >> (lowest_bit(rows) & ~1) if rows else 0
    if one.filled[0] == topmost:
        return DONE
    places = Places(_place_of(one, EVEN, rows, bench.scratch), _place_of(one, ODD, rows, bench.scratch))
    if places.even == NOTHING or places.odd == NOTHING:
        return NO_ROOM
    cells, lines = one.team.table.cells, len(one.team.sides[ODD].columns)
    outcome: int = fill(one.team, places, lines, bench.scratch)
    for line in range(len(one.reflected)):
        source, reflection = cells[one.reflected[line]], cells[lines + line]
        for slot in range(np.uint64(len(bench.reversed_slots))):
            reflection[slot] = source[bench.reversed_slots[slot]]
    one.filled[0] = topmost
    return outcome


@kernel("the counter of rings")
def count(bench: RingBench, rows: Array, sums: Array) -> int:
    """Find the sum of each step, whose `rows` are those of both teams. Unless that is DONE, the bench is spoilt."""
    for step in range(len(sums)):
        for team in range(2):
            outcome: int = _update_table(bench.teams[team], rows[step, team], bench)
            if outcome != DONE:
                return outcome
        sums[step] = join(bench.teams[0].team.table, bench.teams[1].team.table, bench.mirrors, bench.cut)
        if sums[step] < 0:
            return SUM_OVERFLOW
    return DONE
