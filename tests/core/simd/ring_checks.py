"""Terms of large boards by rings, against two fresh tables. Run by test_tiers.py, in a process for each tier."""

import random
from unittest.mock import patch

import numpy as np

from queens_core.colour_split import cost_model
from queens_core.colour_split.kernels import ring_steps, row_sets, teams
from queens_core.colour_split.ring_terms import steps_of, team_rows
from queens_core.colour_split.ring_workspace import new_ring_workspace
from queens_core.colour_split.rings import RingNumbering, keyed_halves
from queens_core.colour_split.split import empty_board, half_of
from queens_core.colour_split.workspace import QuarterShape, geometry, new_scratch, new_team
from queens_core.problem import BLACK, EVEN, ODD, WHITE
from queens_core.simd.tiers import TIER_NAME
from queens_jobs.verification import unreduced


@patch.object(cost_model, "cheapest_way", lambda *_: cost_model.Way(False, 0, 1))
def fresh_term(split, rows, columns):
    """White has these rows. The search fills each table on the board itself, with every line of `columns`."""
    full, k, kept = (1 << split.n // 2) - 1, columns[0].bit_count(), len(columns)

    def team(colour):
        own = columns if colour == WHITE else [half ^ full for half in columns]
        shapes = [QuarterShape(geometry(split.masks, colour ^ parity, parity), own, 1) for parity in (EVEN, ODD)]
        return new_team(split, k, colour, shapes, range(kept), growth=2)

    both, one = (team(WHITE), team(BLACK)), np.ones((1, 1), np.int64)
    cuts, mirrors = np.array([[kept, 0, kept, 0]]), np.ones(kept, np.int64)
    workspace = row_sets.Workspace(np.array([half_of(rows, ODD)]), cuts, mirrors, both, new_scratch(split.n, both))
    assert row_sets.count(workspace, True, row_sets.Units(np.array([half_of(rows, EVEN)]), one, 0 * one)) == teams.DONE
    white, black = (team.table.cells[:, :kept].astype(np.int64) for team in both)
    return unreduced.ring_sum(split.n, rows, unreduced.PairCounts(white * black, columns, columns))


for n, k in ((24, 6), (24, 7), (24, 8), (26, 7), (26, 8), (28, 7), (28, 8), (30, 8), (30, 9)):
    split, draw, halves = empty_board(n), random.Random(n + k), keyed_halves(n // 2, k)
    # One of the last bands, which keep few lines: a table of an early one takes minutes at n=30.
    band = next(band for band in RingNumbering(split).bands if band.k == k and halves.reaching(band.key) < 200)
    place = draw.randrange(len(band.units))
    steps = list(steps_of(n, band, range(place, place + 1)))[:3]
    sums = np.zeros(len(steps), np.int64)
    assert ring_steps.count(new_ring_workspace(split, band, growth=2), team_rows(n, steps), sums) == teams.DONE
    for step, pairs in list(zip(steps, sums.tolist(), strict=True))[1:]:
        expected = fresh_term(split, step.rows, halves.members[: halves.reaching(band.key)])
        assert step.weight * pairs == expected > 0, (n, step)
print(TIER_NAME)
