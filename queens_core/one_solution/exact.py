"""Finding one solution for a board of up to 32 rows, by an exhaustive search."""

import random
from collections.abc import Iterator
from itertools import islice

from queens_core.backtracking.engines import FASTEST, choose_engine
from queens_core.board_arrays import tuples_of
from queens_core.problem import Masks, Solution
from queens_core.tightening import tightened

_PLAIN_STEPS = 50_000  # This takes under a second. After this many steps, the compiled search takes over.


def by_exact_search(masks: Masks, seed: int) -> Solution | None:
    """Return one solution that the masks allow, or None if there is proved to be none.

    A search in plain Python runs first, and the seed sets the order in which it tries squares. If that search has not
    finished after _PLAIN_STEPS steps, the compiled search returns the lexicographically first solution for any seed.
    """
    masks, steps = tightened(masks), 0
    for found in islice(_search(dict(enumerate(masks)), {}, random.Random(seed)), _PLAIN_STEPS):
        if found:
            return found
        steps += 1
    if steps < _PLAIN_STEPS:
        return None
    return next(tuples_of(choose_engine(FASTEST, len(masks)).stretches(len(masks), [masks], False)), None)


def _search(free: dict[int, int], placed: dict[int, int], draw: random.Random) -> Iterator[Solution | None]:
    """Search in random order, always filling the row that has the fewest free squares.

    Yield each solution, and also yield None for each queen that is placed, so that the caller can limit the work.
    `free` maps each empty row to its mask, and `placed` maps each filled row to its column.
    """
    if not free:
        yield tuple(column for _, column in sorted(placed.items()))
        return
    row = min(free, key=lambda row: free[row].bit_count())
    columns = [column for column in range(free[row].bit_length()) if free[row] >> column & 1]
    for column in draw.sample(columns, len(columns)):
        queen = 1 << column
        others = ((other, squares, abs(other - row)) for other, squares in free.items() if other != row)
        left = {other: squares & ~(queen | queen << far | queen >> far) for other, squares, far in others}
        yield None
        yield from _search(left, placed | {row: column}, draw)
