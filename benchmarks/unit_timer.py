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

UNITS_IN_STRETCH = {26: 1, 27: 2, 28: 1, 29: 1, 30: 1}  # on a smaller board, 8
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


def time_two_tables(numbering, unit):
    """Time one table of each team, in a ring that is too long to time whole.

    A team needs a new table in each step in which it gets row 0, and a random one of those tables is timed. The two
    tables may belong to different row sets, so their sum serves only to compare releases.
    """
    n, (band, place) = numbering.split.n, next(numbering.band_slices(range(unit, unit + 1)))
    ring, draw = list(steps_of(n, band, place)), random.Random(unit)
    larger_rows, smaller_rows = team_rows(n, ring).T
    larger_is_new = np.array([step.rows & 1 for step in ring], bool)
    larger_tables, smaller_tables = larger_rows[larger_is_new].tolist(), smaller_rows[~larger_is_new].tolist()
    if not smaller_tables:  # the larger team holds every row
        return time_units(numbering, unit)
    larger, smaller = draw.choice(larger_tables), draw.choice(smaller_tables)

    def new_workspace(growth):
        workspace = new_ring_workspace(numbering.split, band, growth)
        workspace.teams[1].filled[0] = 0  # as if it held the table for no rows, so that the first call skips this team
        return workspace

    workspace, times, sums = GrowingWorkspace(new_workspace), [], np.zeros(1, np.int64)
    for rows in ([larger, 0], [larger, smaller]):
        started = time.thread_time()
        workspace.call(ring_steps.count, np.array([rows]), sums)
        times.append(time.thread_time() - started)
    return int(sums[0]), sum(times), times[0] * len(larger_tables) + times[1] * (len(smaller_tables) + 1)


def time_stretch(n, unit):
    is_long_ring = n % 2 == 0 and n > LARGEST_WITH_WHOLE_RINGS
    return (time_two_tables if is_long_ring else time_units)(numbering_for(n), unit)


def main() -> None:
    for n in (11, 12):  # loads the kernels
        time_stretch(n, 0)
    for line in sys.stdin:
        print(*time_stretch(*map(int, line.split())), flush=True)


if __name__ == "__main__":
    main()
