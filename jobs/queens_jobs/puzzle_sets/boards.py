"""Represent puzzles, solutions and answers, each as the column of every row's queen, or OPEN for no queen."""

import numpy as np
from numpy.typing import NDArray

Boards = NDArray[np.int8]  # `boards[i, row]` is the column of the queen in that row of board i.
