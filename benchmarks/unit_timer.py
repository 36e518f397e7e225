"""Serves row_sets.py, on this release or on that at d1d6ad6.

For each line "n position" it times a short run of the default method, that far through its units. It prints the
method, the run's sum, its seconds, and the seconds of a whole count at that pace.
"""

import random
import sys
import time
from importlib.util import find_spec
from itertools import chain

import numpy as np

from queens_core.colour_split.split import empty_board
from queens_core.colour_split.terms import terms
from queens_core.colour_split.units import new_numbering

HAS_RINGS = find_spec("queens_core.colour_split.rings") is not None
if HAS_RINGS:
    from queens_core.colour_split.ring_bench import new_ring_bench
    from queens_core.colour_split.ring_terms import ring_terms, steps_of, team_rows
    from queens_core.colour_split.rings import RingNumbering
    from queens_core.colour_split.terms import GrowingBench
    from queens_core.kernels import ring_steps

UNITS = {26: 4, 27: 2, 28: 1, 29: 1, 30: 1}  # in a run; on a smaller board, 8
RINGS = 4  # in a run, up to n=24
STEPS = {26: 13, 28: 4, 30: 2}  # of one ring, in a run


def time_units(count, numbering, position, length):
    units = len(numbering.row_set_units)
    first, started = int(position * (units - length)), time.thread_time()
    total = sum(term.value for term in chain(*count(numbering, range(first, first + length))))
    seconds = time.thread_time() - started
    return total, seconds, seconds * units / length


def time_steps(numbering, position, length):
    """From a random step of a ring that would take too long. The step before it is not timed: it fills both tables."""
    n, unit = numbering.split.n, int(position * len(numbering.row_set_units))
    band, place = next(numbering.band_slices(range(unit, unit + 1)))
    ring = list(steps_of(n, band, place))
    steps = (ring * (2 + length))[random.Random(unit).randrange(len(ring)) :][: 1 + length]
    rows, sums = team_rows(n, steps), np.zeros(len(steps), np.int64)
    bench = GrowingBench(lambda growth: new_ring_bench(numbering.split, band, growth))
    bench.call(ring_steps.count, rows[:1], sums[:1])
    started = time.thread_time()
    bench.call(ring_steps.count, rows[1:], sums[1:])
    seconds = time.thread_time() - started
    return sums.sum(), seconds, seconds / length * (len(ring) + 1) * len(numbering.row_set_units)


def time_run(n, position):
    if n % 2 or not HAS_RINGS:
        return "colour-split", *time_units(terms, new_numbering(empty_board(n)), position, UNITS.get(n, 8))
    if n in STEPS:
        return "rings", *time_steps(RingNumbering(empty_board(n)), position, STEPS[n])
    return "rings", *time_units(ring_terms, RingNumbering(empty_board(n)), position, RINGS)


def main() -> None:
    for n in (11, 12):  # loads the kernels
        time_run(n, 0)
    for line in sys.stdin:
        n, position = line.split()
        print(*time_run(int(n), float(position)), flush=True)


if __name__ == "__main__":
    main()
