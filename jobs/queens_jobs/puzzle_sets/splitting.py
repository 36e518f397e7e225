"""Split a set of puzzles so that no rotation or reflection of a test puzzle or solution is in the training set.

A seeded hash of a symmetry class decides which side of the split, test or training, all its members are on. A puzzle
with one completion determines its solution, so the class of the solution can decide for both.

In a set with a fixed number of givens, several puzzles can share a solution, and several solutions can share a puzzle.
So the puzzle and the solution are each assigned a side, and a draw is kept only if the two sides agree. Half of the
solutions are assigned to each side. Each side therefore loses half of its draws, and the share of test puzzles does not
change.
"""

import random

import numpy as np
from numpy.typing import NDArray

from queens_core.problem import OPEN
from queens_core.rules import Boards

_FEW_CLASSES_UP_TO = 12  # The 12 x 12 board has only 1,787 symmetry classes.


def square_keys(purpose: object, n: int) -> NDArray[np.uint64]:
    """Return an n x n array of random 64-bit keys, one per square, seeded by the text of `purpose`."""
    return np.frombuffer(random.Random(f"{purpose} squares").randbytes(8 * n * n), "<u8").reshape(n, n)


def board_keys(boards: Boards, by_square: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each board: the sum of the keys in `by_square` of the squares that hold its queens."""
    return np.where(boards == OPEN, np.uint64(0), by_square[np.arange(len(by_square)), boards]).sum(axis=1)


def class_hashes(seed: object, boards: Boards) -> NDArray[np.float64]:
    """Return a seeded hash in [0, 1) for each board. A board's rotations and reflections all get the same hash."""
    by_square = square_keys(seed, boards.shape[1])
    images = (np.rot90(side, turns) for side in (by_square, by_square.T) for turns in range(4))
    least = np.min([board_keys(boards, image) for image in images], axis=0)
    return (least & np.uint64(2**32 - 1)) / 2**32  # The minimum tends to be small, but its low bits are uniform.


def solution_threshold(seed: int, sample: Boards) -> float:
    """Return the value that half of all solutions' class hashes are below. `sample` holds uniform random solutions.

    A small board has so few classes that chance could put far more than half of its solutions below 0.5.
    """
    is_small = sample.shape[1] <= _FEW_CLASSES_UP_TO
    return float(np.median(class_hashes(f"{seed} solutions", sample))) if is_small else 0.5


def sides_agree(seed: int, share: float, threshold: float, puzzles: Boards, solutions: Boards) -> NDArray[np.bool_]:
    """Return, for each draw, whether its puzzle and its solution are on the same side of the training/test split."""
    return (class_hashes(seed, puzzles) < share) == (class_hashes(f"{seed} solutions", solutions) < threshold)
