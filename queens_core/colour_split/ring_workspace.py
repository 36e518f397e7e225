"""Allocate the workspace for one band of rings: all the arrays that the kernel `ring_steps.count` works in."""

import numpy as np

from queens_core.colour_split import cost_model
from queens_core.colour_split.kernels.ring_steps import NOTHING, RingTeam, RingWorkspace
from queens_core.colour_split.kernels.tables import Cut
from queens_core.colour_split.ring_copies import copies, table_layout
from queens_core.colour_split.rings import RingBand, keyed_halves
from queens_core.colour_split.split import Split
from queens_core.colour_split.workspace import QuarterShape, geometry, new_scratch, new_team
from queens_core.problem import EVEN, ODD, WHITE


def new_ring_workspace(split: Split, band: RingBand, growth: int) -> RingWorkspace:
    width, halves = split.n // 2, keyed_halves(split.n // 2, band.k)
    above, reaching = halves.above(band.key), halves.reaching(band.key)
    # The join needs the halves above the band's key first. Apart from that, neighbouring slots should agree on
    # column 0, since the bit slices skip a segment of slots only if none of them has that column.
    kept = sorted(halves.members[:above], key=lambda half: half & 1)
    kept += sorted(halves.members[above:reaching], key=lambda half: -(half & 1))
    left_over = [half ^ (1 << width) - 1 for half in kept]
    teams = _new_ring_team(split, kept, growth), _new_ring_team(split, left_over, growth)
    return RingWorkspace(
        teams,
        Cut(reaching, above, reaching, above),
        np.ones(reaching, np.int64),
        new_scratch(split.n, [one.team for one in teams]),
    )


def _new_ring_team(split: Split, columns: list[int], growth: int) -> RingTeam:
    """Allocate one team. `columns` has its half for each slot, of odd columns and of even columns alike."""
    width, k = split.n // 2, columns[0].bit_count()
    layout = table_layout(columns, width)
    entries, open_rows = cost_model.ring_entries(split, k), (*split.masks, split.masks[0])
    shapes = (
        QuarterShape(geometry(open_rows, EVEN, EVEN), columns, entries[EVEN]),
        QuarterShape(geometry(open_rows, ODD, ODD), layout.filled, entries[ODD]),
    )
    table_row_of = layout.table_row_of
    team = new_team(split, k, WHITE, shapes, [table_row_of[half] for half in columns], growth)
    # Most placements of a large team have a queen in column 0, so skipping the others saves less than it costs.
    is_large = k > (width + 1) // 2
    return RingTeam(
        team if is_large else team._replace(whole_rows=len(layout.whole)),
        np.full((2, max(entries)), NOTHING),
        np.zeros(2, np.int64),
        np.full(1, NOTHING),
        copies(layout, columns, width),
    )
