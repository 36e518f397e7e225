"""Symmetry for whole blocks of boards. A block has a line for each row of the board, and no orbit line."""

import numpy as np
from numpy.typing import NDArray

from queens_core.blocks import Block

# Images as `queens_core.symmetry.images` numbers them, ordered so that a class of size k is the first k.
DISTINCT_FIRST = (0, 1, 4, 5, 2, 3, 6, 7)


def all_images(boards: Block) -> list[Block]:
    n, count = boards.shape
    transposed, each = np.empty((n, count), np.int8), np.arange(count)
    for row in range(n):
        transposed.ravel()[boards[row].astype(np.intp) * count + each] = row
    found = []
    for source in (boards, transposed):
        mirrored = (n - 1 - source).astype(np.int8, copy=False)
        found += [source, source[::-1], mirrored, mirrored[::-1]]
    return found


def expand(boards: Block, orbits: NDArray[np.int8]) -> Block:
    """Every member of each class, once."""
    images, pieces = all_images(boards), []
    for place, image in enumerate(DISTINCT_FIRST):
        repeats = np.flatnonzero(orbits <= place)
        # Symmetric boards are rare in a large run, and slicing round them is much faster than masking.
        starts, stops = [0, *(repeats + 1).tolist()], [*repeats.tolist(), len(orbits)]
        pieces += [images[image][:, start:stop] for start, stop in zip(starts, stops, strict=True)]
    return np.concatenate(pieces, axis=1)


def orbits_if_least(boards: Block) -> NDArray[np.int8]:
    """Each board's class size if it is the least of its class, else 0."""
    least, symmetries = np.ones(boards.shape[1], bool), np.ones(boards.shape[1], np.int8)
    for image in all_images(boards)[1:]:
        equal = np.ones(boards.shape[1], bool)
        for own, other in zip(boards, image, strict=True):
            least &= ~(equal & (other < own))
            equal &= other == own
        symmetries += equal
    return np.where(least, 8 // symmetries, 0).astype(np.int8)


def classes_of(boards: Block) -> Block:
    """The boards that are the least of their class, with a line of orbits."""
    orbits = orbits_if_least(boards)
    return np.vstack([boards, orbits])[:, orbits > 0]
