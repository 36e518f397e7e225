"""Allocate the workspace for one band of rings: all the arrays that the kernel `ring_steps.count` works in."""

import numpy as np

from queens_core.colour_split import cost_model
from queens_core.colour_split.kernels.ring_steps import NOTHING, RingTeam, RingWorkspace
from queens_core.colour_split.kernels.tables import Cut
from queens_core.colour_split.rings import RingBand, keyed_halves
from queens_core.colour_split.split import Split, reverse
from queens_core.colour_split.workspace import QuarterShape, geometry, new_scratch, new_team
from queens_core.problem import EVEN, ODD, WHITE


def new_ring_workspace(split: Split, band: RingBand, growth: int) -> RingWorkspace:
    """Allocate the arrays for counting the rings of one band.

    The lengths of the lists of placements are only estimated, and `growth` multiplies the room for them.
    """
    width, halves = split.n // 2, keyed_halves(split.n // 2, band.k)
    kept, above = halves.members[: halves.reaching(band.key)], halves.above(band.key)
    left_over = tuple(half ^ (1 << width) - 1 for half in kept)
    teams = _new_ring_team(split, kept, growth), _new_ring_team(split, left_over, growth)
    slot_of = {half: slot for slot, half in enumerate(kept)}
    return RingWorkspace(
        teams,
        np.array([slot_of[reverse(half, width)] for half in kept], np.uint16),
        Cut(len(kept), above, len(kept), above),
        np.ones(len(kept), np.int64),
        new_scratch(split.n, [one.team for one in teams]),
    )


def _new_ring_team(split: Split, columns: tuple[int, ...], growth: int) -> RingTeam:
    """Allocate the arrays of one team, and decide which of its table rows are filled and which are copied.

    `columns` has the team's half for each slot. The same halves serve for its odd columns and for its even columns.
    """
    width, k = split.n // 2, columns[0].bit_count()
    filled = [half for half in columns if _reflection(half, width) >= half]
    reflections = [half for half in columns if _reflection(half, width) < half]
    table_row_of = {half: table_row for table_row, half in enumerate(filled + reflections)}
    entries, open_rows = cost_model.ring_entries(split, k), (*split.masks, split.masks[0])
    shapes = (
        QuarterShape(geometry(open_rows, EVEN, EVEN), columns, entries[EVEN]),
        QuarterShape(geometry(open_rows, ODD, ODD), filled, entries[ODD]),
    )
    return RingTeam(
        new_team(split, k, WHITE, shapes, [table_row_of[half] for half in columns], growth),
        np.full((2, max(entries)), NOTHING),
        np.zeros(2, np.int64),
        np.full(1, NOTHING),
        np.array([table_row_of[_reflection(half, width)] for half in reflections], np.int64),
    )


def _reflection(odd_columns: int, width: int) -> int:
    """Return the odd half that results from moving each column j to n - 2 - j, where n is 2 * width.

    The last column would leave the board, so a half that contains it is returned unchanged.
    """
    return odd_columns if odd_columns >> width - 1 else reverse(odd_columns, width - 1)
