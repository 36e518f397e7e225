"""One solution of a board of up to 32 rows, by a search that misses none."""

import random
from collections.abc import Iterator
from itertools import islice

from queens_core.backtracking.engines import FASTEST, choose_engine
from queens_core.problem import Masks, Solution
from queens_core.tightening import tightened

_PLAIN_STEPS = 50_000  # under a second. A board that needs more is left to the compiled search.


def by_exact_search(masks: Masks, seed: int) -> Solution | None:
    """Return a solution, or None if there is none."""
    masks, steps = tightened(masks), 0
    for found in islice(_search(dict(enumerate(masks)), {}, random.Random(seed)), _PLAIN_STEPS):
        if found:
            return found
        steps += 1
    if steps < _PLAIN_STEPS:
        return None
    return next(choose_engine(FASTEST, len(masks)).solutions(len(masks), [masks], False), None)


def _search(free: dict[int, int], placed: dict[int, int], draw: random.Random) -> Iterator[Solution | None]:
    """Fill the row with the fewest free squares first. Yield each solution, and None for each queen that is placed."""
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
