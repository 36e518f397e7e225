"""Classify what is wrong with an answer to a puzzle."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from queens_core.problem import OPEN
from queens_jobs.puzzle_sets.boards import Boards


class Error(IntEnum):
    """The ways in which an answer can be wrong. If several apply, the answer gets the one with the lowest number.

    NONE means that the answer is right. A given is a queen that the puzzle had already placed.
    """

    NONE = 0
    UNREADABLE = 1
    NOT_ONE_QUEEN_IN_EACH_ROW = 2
    MOVED_A_GIVEN = 3
    SHARED_COLUMN = 4
    SHARED_DIAGONAL = 5


def errors_of(puzzles: Boards, answers: Boards) -> NDArray[np.int8]:
    """Return the first `Error` that applies to each answer, or `Error.NONE` if `answers[i]` completes `puzzles[i]`.

    The result never holds `Error.UNREADABLE`, because these answers have already been read as boards.
    """

    def has_repeat(lines: Boards) -> NDArray[np.bool_]:
        return (np.diff(np.sort(lines, axis=1), axis=1) == 0).any(axis=1)

    rows = np.arange(puzzles.shape[1], dtype=np.int8)
    tests = {
        Error.NOT_ONE_QUEEN_IN_EACH_ROW: ((answers < 0) | (answers >= len(rows))).any(axis=1),
        Error.MOVED_A_GIVEN: ((puzzles != OPEN) & (puzzles != answers)).any(axis=1),
        Error.SHARED_COLUMN: has_repeat(answers),
        Error.SHARED_DIAGONAL: has_repeat(answers + rows) | has_repeat(answers - rows),
    }
    return np.select(list(tests.values()), list(map(int, tests)), int(Error.NONE)).astype(np.int8)
