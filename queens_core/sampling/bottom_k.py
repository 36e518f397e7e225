"""A uniform sample from a full search. Each solution has a random ticket, and the k lowest win.

The seed and the board alone decide a ticket, so pieces of the search can be joined in any order.
"""

import random
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.board_arrays import Block


class Lots(NamedTuple):
    tickets: NDArray[np.uint64]  # rising
    boards: Block


def no_lots(n: int) -> Lots:
    return Lots(np.empty(0, np.uint64), np.empty((n, 0), np.int8))


def lowest(k: int, *several: Lots) -> Lots:
    tickets, boards = np.concatenate([lots.tickets for lots in several]), np.hstack([lots.boards for lots in several])
    order = np.argsort(tickets, kind="stable")[:k]
    return Lots(tickets[order], boards[:, order])


def draw_lots(n: int, blocks: Iterable[Block], k: int, seed: int) -> Lots:
    best, by_square = no_lots(n), np.frombuffer(random.Random(seed).randbytes(8 * n * n), "<u8").reshape(n, n)
    for block in blocks:
        tickets = np.zeros(block.shape[1], np.uint64)
        for row in range(n):  # each step can be undone, and the multiplication spreads it over the word
            tickets = (tickets ^ tickets >> 32 ^ by_square[row, block[row]]) * np.uint64(0x9E3779B97F4A7C15)
        hopeful = tickets <= best.tickets[-1] if len(best.tickets) == k else slice(None)
        best = lowest(k, best, Lots(tickets[hopeful], block[:n, hopeful]))
    return best
