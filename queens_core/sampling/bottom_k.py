"""Drawing a uniform sample from a full search: give each solution a random key, and keep the k lowest keys.

A key depends only on the seed and the board, so the samples from parts of the search can be merged in any order.
"""

import random
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.board_arrays import BoardArray


class KeyedBoards(NamedTuple):
    """Boards with their random keys, sorted by key."""

    keys: NDArray[np.uint64]
    boards: BoardArray  # boards[row, i] is the column of that row's queen on the board with the key keys[i]


def no_boards(n: int) -> KeyedBoards:
    return KeyedBoards(np.empty(0, np.uint64), np.empty((n, 0), np.int8))


def lowest(k: int, *several: KeyedBoards) -> KeyedBoards:
    """Merge one or more samples, and return the k boards with the lowest keys, or all of them if there are fewer."""
    keys, boards = np.concatenate([lots.keys for lots in several]), np.hstack([lots.boards for lots in several])
    order = np.argsort(keys, kind="stable")[:k]
    return KeyedBoards(keys[order], boards[:, order])


def bottom_k(n: int, arrays: Iterable[BoardArray], k: int, seed: int) -> KeyedBoards:
    """Return a uniform sample of k boards from the arrays, with their keys, or all the boards if there are fewer.

    A field of class sizes is dropped, not used as a weight. k may be 0 only if there are no arrays.
    """
    best, by_square = no_boards(n), np.frombuffer(random.Random(seed).randbytes(8 * n * n), "<u8").reshape(n, n)
    for array in arrays:
        keys = np.zeros(array.shape[1], np.uint64)
        for row in range(n):  # Each step is invertible, and the multiplication mixes the bits across the word.
            keys = (keys ^ keys >> 32 ^ by_square[row, array[row]]) * np.uint64(0x9E3779B97F4A7C15)
        hopeful = keys <= best.keys[-1] if len(best.keys) == k else slice(None)
        best = lowest(k, best, KeyedBoards(keys[hopeful], array[:n, hopeful]))
    return best
