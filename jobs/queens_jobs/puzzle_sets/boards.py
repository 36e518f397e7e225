"""Puzzles, solutions and answers in bulk: one to a row of an array."""

import numpy as np
from numpy.typing import NDArray

Boards = NDArray[np.int8]
OPEN = -1  # in place of the column of a row with no queen
