"""Split a set of puzzles so that no rotation or reflection of a test puzzle or solution is in a training row.

A row is a test row or a training row by a seeded hash of a symmetry class, so the side is the same for every member
of the class. A puzzle with one completion fixes its solution, so the class of the solution can decide for both.
Other puzzles share solutions, and their solutions share puzzles. So for a set with a number of givens, the puzzle and
the solution each get a side, and a draw is kept only if the two agree. Half of the solutions are on each side,
which drops half of the draws on each side, and so leaves the share of test puzzles as it was.
"""

import random

import numpy as np
from numpy.typing import NDArray

from queens_jobs.puzzle_sets.boards import OPEN, Boards

_FEW_CLASSES_UP_TO = 12  # this board has 1,787 classes


def square_keys(purpose: object, n: int) -> NDArray[np.uint64]:
    """Return a random key for each square. The same purpose gives the same keys."""
    return np.frombuffer(random.Random(f"{purpose} squares").randbytes(8 * n * n), "<u8").reshape(n, n)


def board_keys(boards: Boards, by_square: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Return the sum of the keys of each board's queens."""
    return np.where(boards == OPEN, np.uint64(0), by_square[np.arange(len(by_square)), boards]).sum(axis=1)


def class_hashes(seed: object, boards: Boards) -> NDArray[np.float64]:
    """Return a number from 0 to 1 for each board, which is the same for all its rotations and reflections."""
    by_square = square_keys(seed, boards.shape[1])
    images = (np.rot90(side, turns) for side in (by_square, by_square.T) for turns in range(4))
    least = np.min([board_keys(boards, image) for image in images], axis=0)
    return (least & np.uint64(2**32 - 1)) / 2**32  # the least key is small, but its low bits are uniform


def solution_threshold(seed: int, sample: Boards) -> float:
    """Return the hash below which half of all solutions lie. `sample` holds uniform solutions.

    A small board has so few classes that chance could put far more than half of its solutions below 0.5.
    """
    is_small = sample.shape[1] <= _FEW_CLASSES_UP_TO
    return float(np.median(class_hashes(f"{seed} solutions", sample))) if is_small else 0.5


def sides_agree(seed: int, share: float, threshold: float, puzzles: Boards, solutions: Boards) -> NDArray[np.bool_]:
    """Return which draws may be kept in a set whose sides follow from its puzzles."""
    return (class_hashes(seed, puzzles) < share) == (class_hashes(f"{seed} solutions", solutions) < threshold)
