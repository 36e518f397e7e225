"""Time units of a count for row_sets.py. This script runs on every release from 2.0.0 on.

For each input line "n unit", it times a short stretch of the default method near that unit. It prints a sum that all
releases must agree on, the seconds that it took, and the seconds that one unit takes at that pace. For a count by
chains, the line goes on with the stretch's length and its row sets, which a release without chains times instead.
"""

import importlib.util
import random
import sys
import time
from itertools import chain

import numpy as np

from queens_core.colour_split.kernels import ring_steps
from queens_core.colour_split.ring_terms import ring_terms, steps_of, team_rows
from queens_core.colour_split.ring_workspace import new_ring_workspace
from queens_core.colour_split.rings import RingNumbering
from queens_core.colour_split.split import empty_board, half_of
from queens_core.colour_split.terms import GrowingWorkspace, _BandWorker, row_weights, terms
from queens_core.colour_split.units import Numbering, new_numbering

chains = importlib.util.find_spec("queens_core.colour_split.chains") and importlib.import_module(
    "queens_core.colour_split.chains"
)
UNITS_IN_STRETCH = {25: 90, 26: 1, 27: 12, 28: 1, 29: 4, 30: 1}  # on a smaller board, 8
LARGEST_WITH_WHOLE_RINGS = 26


def numbering_for(n):
    if n % 2 == 0:
        return RingNumbering(empty_board(n))
    if chains:
        return chains.ChainNumbering(empty_board(n), chains.cost_model.chain_band_height(n))
    return new_numbering(empty_board(n))


def stretch_at(numbering, unit):
    """Return a few neighbouring units of one band."""
    (band, _), length = next(numbering.band_slices(range(unit, unit + 1))), UNITS_IN_STRETCH.get(numbering.split.n, 8)
    first = min(unit, max(band.units.start, band.units.stop - length))
    return range(first, min(first + length, band.units.stop))


def time_units(numbering, unit):
    some, started = stretch_at(numbering, unit), time.thread_time()
    terms_of = ring_terms if numbering.split.n % 2 == 0 else chains.chain_terms if chains else terms
    total = sum(term.value for term in chain(*terms_of(numbering, some)))
    seconds = time.thread_time() - started
    return total, seconds, seconds / len(some)


def time_row_sets(n, units, *row_sets):
    """Time some row sets by the colour split, without the lists that a whole band would share."""
    split, total, seconds, halves = empty_board(n), 0, 0.0, [(half_of(rows, 0), half_of(rows, 1)) for rows in row_sets]
    for band in Numbering(split, 1).bands:
        if evens := [even for even, odd in halves if (odd,) == band.odd_rows]:
            worker, weights = _BandWorker(split, band, None), row_weights(split, band, slice(1)).repeat(len(evens), 0)
            worker.sums(np.array(evens[:1]), 0 * weights[:1])
            started = time.thread_time()
            total += sum((worker.sums(np.array(evens), weights) * weights).ravel().tolist())
            seconds += time.thread_time() - started
    return total, seconds, seconds / units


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


def time_stretch(n, unit, *chained):
    if chained and not chains:
        return time_row_sets(n, *chained)
    is_long_ring = n % 2 == 0 and n > LARGEST_WITH_WHOLE_RINGS
    return (time_two_tables if is_long_ring else time_units)(numbering_for(n), unit)


def main() -> None:
    for n in (11, 12):  # loads the kernels
        time_stretch(n, 0)
    for line in sys.stdin:
        print(*time_stretch(*map(int, line.split())), flush=True)


if __name__ == "__main__":
    main()
