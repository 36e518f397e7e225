"""Draw uniform samples, without replacement, from a stored run.

To draw solutions from a run that stores symmetry classes, each stored row gets eight numbers, one for each rotation or
reflection. Otherwise each row gets one number. The numbers are drawn in random order. A number is skipped if it names a
duplicate orientation of a symmetric board, or a board that is not wanted. The sample depends only on the seed and the
rows, not on how the rows are divided into parts.
"""

import random
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from queens_core.board_arrays import BoardArray
from queens_core.problem import InputError, Problem
from queens_core.sampling.bottom_k import bottom_k
from queens_core.symmetry.in_bulk import distinct_images, image_of, orbits_if_least
from queens_jobs.reading.matching import matches
from queens_jobs.reading.reader import Reader

_ROUND = 1_100_000  # The limit on how many drawn numbers are looked up in one pass over the parts.


def _shuffled(count: int, draw: random.Random) -> Iterator[int]:
    """Yield range(count) in random order, by a lazy Fisher-Yates shuffle that stores only the entries it moved."""
    moved: dict[int, int] = {}
    for index in range(count):
        other = draw.randrange(index, count)
        yield moved.get(other, other)
        moved[other] = moved.pop(index, index)


def sample(reader: Reader, k: int, seed: int, unique: bool) -> BoardArray:
    """Draw `k` different solutions, or with `unique` the smallest boards of `k` different symmetry classes."""
    if unique:
        reader.require_classes()
    expanding, filtering = reader.job.unique and not unique, unique and not reader.job.unique
    available = reader.ledger.counts["total"] if expanding else reader.rows
    per_row = 8 if expanding else 1
    numbers = _shuffled(reader.rows * per_row, random.Random(seed))
    chosen = np.empty((reader.n, 0), np.int8)
    while chosen.shape[1] < k <= available:
        wanted = (k - chosen.shape[1]) * (9 if filtering else 1)  # About 1 solution in 8 is the smallest of its class.
        drawn = np.fromiter(islice(numbers, min(_ROUND, wanted + wanted // 16 + 16)), np.int64)
        if len(drawn) == 0:
            available = chosen.shape[1]
        positions, indices = np.divmod(drawn, per_row)
        rows = reader.take(positions)
        if expanding:
            rows = _members(rows, indices)
        elif filtering:
            rows = rows[:, orbits_if_least(rows) > 0]
        chosen = np.hstack([chosen, rows[: reader.n]])
    if k > available:
        what = "classes" if unique else "solutions"
        raise InputError(f"cannot draw {k:,} different {what}: the run holds at most {available:,}")
    return chosen[:, :k]


def _members(classes: BoardArray, indices: NDArray[np.int64]) -> BoardArray:
    """Return member number `indices[i]` of each class `classes[:, i]`, and leave out a class that has too few."""
    boards, exists = classes[:-1].copy(), np.zeros(len(indices), bool)
    for index, (image, is_new) in enumerate(distinct_images(classes[-1])):
        exists |= (chosen := is_new & (indices == index))
        boards[:, chosen] = image_of(boards[:, chosen], image)
    return boards[:, exists]


def sample_matches(reader: Reader, wanted: Problem, k: int, seed: int) -> BoardArray:
    """Draw `k` different solutions that satisfy `wanted`, which is the run's problem with more constraints.

    The number of matches is not known beforehand, so one pass over the run keeps those with the lowest random keys.
    """
    drawn = bottom_k(reader.n, matches(reader, wanted) if k else (), k, seed).boards
    if drawn.shape[1] < k:
        raise InputError(
            f"cannot draw {k:,} different solutions: the run holds only {drawn.shape[1]:,} with those constraints"
        )
    return drawn
