"""Uniform samples without replacement.

Each stored row has a ticket for each of its images. Tickets are drawn in a random order, and one that names a
repeated image, or a board that is not wanted, is passed over. The result depends on the seed and the rows
alone, not on how they are split into parts.
"""

import random
from collections.abc import Iterator
from itertools import islice

from queens_core.puzzle import InputError, Solution, whole_number
from queens_core.symmetry import canonical, images
from queens_jobs.analysis.images import DISTINCT_FIRST
from queens_jobs.analysis.reader import Reader
from queens_jobs.model.options import MAX_SAMPLE

_ROUND = 200_000  # tickets looked up in one pass over the parts


def _shuffled(count: int, draw: random.Random) -> Iterator[int]:
    """A Fisher-Yates shuffle of range(count) that remembers only what it has moved."""
    moved: dict[int, int] = {}
    for place in range(count):
        other = draw.randrange(place, count)
        yield moved.get(other, other)
        moved[other] = moved.pop(place, place)


def sample(reader: Reader, k: int, seed: int, unique: bool) -> list[Solution]:
    k, seed = whole_number("k", k, 0, MAX_SAMPLE), whole_number("seed", seed, 0)
    if unique:
        reader.require_classes()
    expanding, filtering = reader.job.unique and not unique, unique and not reader.job.unique
    available = reader.ledger.counts["total"] if expanding else reader.rows
    per_row = 8 if expanding else 1
    tickets = _shuffled(reader.rows * per_row, random.Random(seed))
    chosen: list[Solution] = []
    while len(chosen) < k <= available:
        drawn = [
            divmod(ticket, per_row)
            for ticket in islice(tickets, min(_ROUND, (k - len(chosen) + 2) * (9 if filtering else 1)))
        ]
        if not drawn:
            available = len(chosen)
        rows = reader.take(position for position, _ in drawn)
        for position, place in drawn:
            board = tuple(rows[position][: reader.n])
            if expanding and place < rows[position][-1]:
                chosen.append(images(board)[DISTINCT_FIRST[place]])
            elif not expanding and (not filtering or board == canonical(board)):
                chosen.append(board)
    if k > available:
        what = "classes" if unique else "solutions"
        raise InputError(f"cannot draw {k:,} different {what}: the run holds at most {available:,}")
    return chosen[:k]
