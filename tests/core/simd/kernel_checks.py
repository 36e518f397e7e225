"""Checks of every kernel. test_tiers.py runs this script in a new process, because a process has only one tier."""

import hashlib
import random
from collections import Counter
from itertools import chain

import numba
import numpy as np

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.kernels.sorting import sort
from queens_core.backtracking.regions import under
from queens_core.backtracking.tree_size import sample_levels
from queens_core.board_arrays import tuples_of
from queens_core.colour_split.burnside import classes_by_size
from queens_core.colour_split.ring_terms import ring_terms
from queens_core.colour_split.rings import RingNumbering
from queens_core.colour_split.split import empty_board
from queens_core.colour_split.terms import terms
from queens_core.colour_split.units import new_numbering
from queens_core.sampling.thinning import plan_thinning, run_batch
from queens_core.simd.histogram import add_occurrences
from queens_core.simd.tiers import TIER_NAME, WIDTH
from queens_core.squares import SquareTable, squares_in
from queens_core.sums import add_up
from queens_core.symmetry.one_board import border_bounds
from queens_jobs.model.oeis import disagreements


def arrays(n, regions, unique, engine):
    return choose_engine(engine, n).arrays(n, regions, unique)


def rows(n, regions, unique, engine):
    return [row for array in arrays(n, regions, unique, engine) for row in array.T.tolist()]


# The sort is right at every length, and writes no further than one vector past the end.
compiled_sort = numba.njit(lambda numbers, count: sort(numbers, count))
generator = np.random.default_rng(1)
for count in [*range(300), 1023, 1024, 1025, 17_000]:
    for bound in (5, 1 << 32):
        unsorted = generator.integers(bound, size=count + 2 * WIDTH, dtype=np.uint32)
        numbers = unsorted.copy()
        compiled_sort(numbers, count)
        assert numbers[:count].tolist() == sorted(unsorted[:count].tolist()), count
        assert numbers[-WIDTH:].tolist() == unsorted[-WIDTH:].tolist(), count

for n in range(1, 16):
    orbits = Counter(size for array in arrays(n, border_bounds(n), True, "lanes") for size in array[n].tolist())
    assert disagreements(n, sum(size * classes for size, classes in orbits.items()), orbits) == [], n

for n in range(1, 18):
    numbering = new_numbering(empty_board(n))
    sums = add_up(chain(*terms(numbering, numbering.units)))
    orbits = classes_by_size(n, sums["total"], sums["half_turn"], sums["quarter_turn"])
    assert disagreements(n, sums["total"], orbits) == [], n

for n in range(2, 19, 2):
    numbering = RingNumbering(empty_board(n))
    assert disagreements(n, add_up(chain(*ring_terms(numbering, numbering.units)))["total"], None) == [], n

for n, unique in [(n, unique) for n in (17, 24, 31, 32) for unique in (False, True)]:
    regions = list(border_bounds(n)) if unique else [((1 << n) - 1,) * n]
    *_, leaves = sample_levels(n, regions, 3000)
    deep = [
        region
        for board in random.Random(n).sample(leaves.prefixes.tolist(), 4)
        for region in under(regions, tuple(board[: n - (10 if n == 17 else 13)]))
    ]
    expected = rows(n, deep, unique, "flags")
    assert expected and rows(n, deep, unique, "lanes") == expected, n

# The solutions stay in order even when there are far more than any buffer holds.
boards = list(tuples_of(choose_engine("lanes", 13).stretches(13, [(8191,) * 13], False)))
assert boards == sorted(set(boards)) and disagreements(13, len(boards), None) == []

masks, split, searched = ((1 << 14) - 1,) * 14, SquareTable(14), SquareTable(14)
numbering = new_numbering(empty_board(14))
list(terms(numbering, numbering.units, split))
for array in arrays(14, [masks], False, "lanes"):
    searched.add_array(array, False)
assert squares_in(add_up(split.terms(masks, 0)), masks) == searched.cells.tolist()

for count in (0, 1, 63, 64, 65, 8191, 8193, 70_001):
    values, counts = generator.integers(32, size=count, dtype=np.int8), np.zeros(32, np.int64)
    add_occurrences(values, counts)
    assert counts.tolist() == np.bincount(values, minlength=32).tolist(), count

draws = run_batch(plan_thinning(((1 << 32) - 1,) * 32), 1, 0).draws
print(TIER_NAME, hashlib.sha256(draws.tobytes()).hexdigest())
