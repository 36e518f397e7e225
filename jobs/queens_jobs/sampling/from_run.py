"""Uniform samples without replacement.

Each stored row has a number for each of its images. Numbers are drawn in a random order, and one that names a
repeated image, or a board that is not wanted, is passed over. The result depends on the seed and the rows
alone, not on how they are split into parts.
"""

import random
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from queens_core.board_arrays import BoardArray
from queens_core.problem import InputError, Problem
from queens_core.sampling.bottom_k import bottom_k
from queens_core.symmetry.in_bulk import DISTINCT_FIRST, image_of, orbits_if_least
from queens_jobs.reading.matching import matches
from queens_jobs.reading.reader import Reader

_ROUND = 1_100_000  # numbers looked up in one pass over the parts


def _shuffled(count: int, draw: random.Random) -> Iterator[int]:
    """A Fisher-Yates shuffle of range(count) that remembers only what it has moved."""
    moved: dict[int, int] = {}
    for index in range(count):
        other = draw.randrange(index, count)
        yield moved.get(other, other)
        moved[other] = moved.pop(index, index)


def sample(reader: Reader, k: int, seed: int, unique: bool) -> BoardArray:
    if unique:
        reader.require_classes()
    expanding, filtering = reader.job.unique and not unique, unique and not reader.job.unique
    available = reader.ledger.counts["total"] if expanding else reader.rows
    per_row = 8 if expanding else 1
    numbers = _shuffled(reader.rows * per_row, random.Random(seed))
    chosen = np.empty((reader.n, 0), np.int8)
    while chosen.shape[1] < k <= available:
        wanted = (k - chosen.shape[1]) * (9 if filtering else 1)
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
    """The member at each index of its class, where the class is that large."""
    boards = classes[:-1].copy()
    for index, image in enumerate(DISTINCT_FIRST):
        boards[:, indices == index] = image_of(boards[:, indices == index], image)
    return boards[:, indices < classes[-1]]


def sample_matches(reader: Reader, wanted: Problem, k: int, seed: int) -> BoardArray:
    """Their number is not known beforehand, so those with the lowest random keys are kept, in one pass."""
    drawn = bottom_k(reader.n, matches(reader, wanted) if k else (), k, seed).boards
    if drawn.shape[1] < k:
        raise InputError(f"cannot draw {k:,} different solutions: the run holds {drawn.shape[1]:,} of that board")
    return drawn
