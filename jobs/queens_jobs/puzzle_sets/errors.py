"""Classify what is wrong with an answer to a puzzle."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from queens_core.problem import OPEN
from queens_core.rules import Boards, share_a_column, share_a_diagonal


class Error(IntEnum):
    """The ways in which an answer can be wrong. If several apply, the answer gets the one with the lowest number."""

    NONE = 0
    UNREADABLE = 1
    NOT_ONE_QUEEN_IN_EACH_ROW = 2
    MOVED_A_GIVEN = 3
    SHARED_COLUMN = 4
    SHARED_DIAGONAL = 5


def errors_of(puzzles: Boards, answers: Boards) -> NDArray[np.int8]:
    """Return the first `Error` that applies to each answer, or `Error.NONE` if `answers[i]` completes `puzzles[i]`."""
    tests = {
        Error.NOT_ONE_QUEEN_IN_EACH_ROW: ((answers < 0) | (answers >= puzzles.shape[1])).any(axis=1),
        Error.MOVED_A_GIVEN: ((puzzles != OPEN) & (puzzles != answers)).any(axis=1),
        Error.SHARED_COLUMN: share_a_column(answers),
        Error.SHARED_DIAGONAL: share_a_diagonal(answers),
    }
    return np.select(list(tests.values()), list(map(int, tests)), int(Error.NONE)).astype(np.int8)
