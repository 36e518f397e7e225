"""Serves row_sets.py, on this release or on another from 1.1.0 on.

For each line "n position" it times a short run of the default method, that far through its work. It prints the
method, the run's sum, its seconds, and the seconds of a whole count at that pace.
"""

import random
import sys
import time
from itertools import chain

import numpy as np

from queens_core.colour_split.kernels import ring_steps
from queens_core.colour_split.ring_terms import ring_terms, steps_of, team_rows
from queens_core.colour_split.ring_workspace import new_ring_workspace
from queens_core.colour_split.rings import RingNumbering
from queens_core.colour_split.split import empty_board
from queens_core.colour_split.terms import GrowingWorkspace, terms
from queens_core.colour_split.units import new_numbering

UNITS = {26: 4, 27: 2, 28: 1, 29: 1, 30: 1}  # in a run; on a smaller board, 8
RINGS = {26: 2}  # in a run; on a smaller board, 4
STEPS = {28: 4, 30: 2}  # of one ring, in a run


def drawn_unit(numbering, position):
    """The unit that far through the planned work, and the chance that a random position gives it."""
    costs = np.array(numbering.band_seconds(False))
    ends = np.cumsum(costs) / costs.sum()
    place = int(np.searchsorted(ends, position))
    share, units = costs[place] / costs.sum(), numbering.bands[place].units
    return units[min(len(units) - 1, int((1 - (ends[place] - position) / share) * len(units)))], share / len(units)


def time_units(count, numbering, position, length):
    unit, chance = drawn_unit(numbering, position)
    band, _ = next(numbering.band_slices(range(unit, unit + 1)))
    first = min(unit, max(band.units.start, band.units.stop - length))
    some, started = range(first, min(first + length, band.units.stop)), time.thread_time()
    total = sum(term.value for term in chain(*count(numbering, some)))
    seconds = time.thread_time() - started
    return total, seconds, seconds / len(some) / chance


def time_steps(numbering, position, length):
    """From a random step of a ring that would take too long. Its sums mean nothing, so they are given as 0."""
    n, (unit, chance) = numbering.split.n, drawn_unit(numbering, position)
    band, place = next(numbering.band_slices(range(unit, unit + 1)))
    ring = list(steps_of(n, band, place))
    rows = team_rows(n, (ring * (2 + length))[random.Random(unit).randrange(len(ring)) :][: 1 + length])

    def as_if_after_the_first_step(growth):
        workspace = new_ring_workspace(numbering.split, band, growth)
        for team, own in zip(workspace.teams, rows[0].tolist(), strict=True):
            while own and own % 4 == 0:
                own >>= 2
            team.filled[0] = own
        return workspace

    workspace, started = GrowingWorkspace(as_if_after_the_first_step), time.thread_time()
    workspace.call(ring_steps.count, rows[1:], np.zeros(length, np.int64))
    seconds = time.thread_time() - started
    return 0, seconds, seconds / length * (len(ring) + 1) / chance  # a ring's first step fills both tables


def time_run(n, position):
    if n % 2:
        return "colour-split", *time_units(terms, new_numbering(empty_board(n)), position, UNITS.get(n, 8))
    if n in STEPS:
        return "rings", *time_steps(RingNumbering(empty_board(n)), position, STEPS[n])
    return "rings", *time_units(ring_terms, RingNumbering(empty_board(n)), position, RINGS.get(n, 4))


def main() -> None:
    for n in (11, 12):  # loads the kernels
        time_run(n, 0)
    for line in sys.stdin:
        n, position = line.split()
        print(*time_run(int(n), float(position)), flush=True)


if __name__ == "__main__":
    main()
