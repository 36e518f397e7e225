"""Time units of a count for row_sets.py. This script runs on every release from 1.1.0 on.

For each input line "n unit", it times a short stretch of the default method near that unit. It prints a sum that all
releases must agree on, the seconds that it took, and the seconds that one unit takes at that pace.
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

UNITS_IN_STRETCH = {26: 1, 27: 2, 29: 1}  # on a smaller board, 8
LARGEST_WITH_WHOLE_RINGS = 26


def numbering_for(n):
    return new_numbering(empty_board(n)) if n % 2 else RingNumbering(empty_board(n))


def time_units(numbering, unit):
    """Time a few neighbouring units of one band."""
    n, (band, _) = numbering.split.n, next(numbering.band_slices(range(unit, unit + 1)))
    length = UNITS_IN_STRETCH.get(n, 8)
    first = min(unit, max(band.units.start, band.units.stop - length))
    some, started = range(first, min(first + length, band.units.stop)), time.thread_time()
    total = sum(term.value for term in chain(*(terms if n % 2 else ring_terms)(numbering, some)))
    seconds = time.thread_time() - started
    return total, seconds, seconds / len(some)


def time_two_steps(numbering, unit):
    """Time two row sets of a ring that is too long to time whole.

    The first step fills both tables, and the second fills only that of the smaller team. So the two steps give the
    time of each team's table.
    """
    n, (band, place) = numbering.split.n, next(numbering.band_slices(range(unit, unit + 1)))
    ring = list(steps_of(n, band, place))
    smaller_is_new = [at for at, step in enumerate(ring) if not step.rows & 1]
    second = random.Random(unit).choice(smaller_is_new or [0])
    rows, sums = team_rows(n, [ring[second - 1], ring[second]]), np.zeros(2, np.int64)
    workspace, times = GrowingWorkspace(lambda growth: new_ring_workspace(numbering.split, band, growth)), []
    for step in range(2):
        started = time.thread_time()
        workspace.call(ring_steps.count, rows[step : step + 1], sums[step : step + 1])
        times.append(time.thread_time() - started)
    larger, smaller = times[0] - times[1], times[1]
    ring_seconds = larger * (len(ring) - len(smaller_is_new)) + smaller * (len(smaller_is_new) + 1)
    return int(sums.sum()), sum(times), ring_seconds


def time_stretch(n, unit):
    is_long_ring = n % 2 == 0 and n > LARGEST_WITH_WHOLE_RINGS
    return (time_two_steps if is_long_ring else time_units)(numbering_for(n), unit)


def main() -> None:
    for n in (11, 12):  # loads the kernels
        time_stretch(n, 0)
    for line in sys.stdin:
        print(*time_stretch(*map(int, line.split())), flush=True)


if __name__ == "__main__":
    main()
