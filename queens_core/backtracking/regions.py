"""Dividing the search tree into regions."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import prod

from queens_core.problem import Masks, Prefix, Problem, require_symmetry
from queens_core.symmetry.one_board import FLIP_COLUMNS, FLIP_ROWS, TRANSPOSE, border_bounds, transposed
from queens_core.tightening import tightened

# If there are at most this many ways to choose an open square in each row, searching is quicker than tightening.
_FEW_BOARDS = 100_000


@lru_cache(8)  # because every task of a job makes the same call
def search_regions(problem: Problem, unique: bool) -> tuple[Masks, ...]:
    """Return the regions to search. With `unique`, they hold each class's smallest solution, and some others."""
    if unique:
        require_symmetry(problem)
        return tuple(border_bounds(problem.n))
    masks = problem.masks()
    if problem.constrained and prod(max(1, mask.bit_count()) for mask in masks) > _FEW_BOARDS:
        masks = tightened(masks)
    return (masks,)


def clip(regions: Iterable[Masks], start: Prefix, stop: Prefix | None) -> Iterator[Masks]:
    """Yield the parts of `regions` that hold exactly the boards with start <= board < stop. None means no stop."""
    first_columns = (2 << stop[0]) - 1 if stop else -1
    if start:
        first_columns &= -1 << start[0]
    for region in regions:
        if region[0] & first_columns:  # Most regions lie outside the range, and their first row shows it.
            yield from _clip_from_row(region, 0, start, stop)


def _clip_from_row(region: Masks, row: int, start: Prefix, stop: Prefix | None) -> Iterator[Masks]:
    """Yield the parts of one region that hold the boards with start <= board < stop, comparing from `row` on.

    The masks above `row` are already narrowed. `start` and `stop` are the entries of each bound from `row` on. An empty
    `start` or a `stop` of None sets no limit, and an empty `stop` excludes every board.
    """

    def narrowed(columns: int) -> Masks:
        return (*region[:row], region[row] & columns, *region[row + 1 :])

    if stop == () or not all(region):
        return
    if not start and stop is None:
        yield region
    elif start and stop and start[0] == stop[0]:
        yield from _clip_from_row(narrowed(1 << start[0]), row + 1, start[1:], stop[1:])
    else:
        above_start = -2 << start[0] if start else -1
        below_stop = (1 << stop[0]) - 1 if stop else -1
        if start:
            yield from _clip_from_row(narrowed(1 << start[0]), row + 1, start[1:], None)
        yield from _clip_from_row(narrowed(above_start & below_stop), row + 1, (), None)
        if stop:
            yield from _clip_from_row(narrowed(1 << stop[0]), row + 1, (), stop[1:])


def under(regions: Iterable[Masks], prefix: Prefix) -> Iterator[Masks]:
    """Yield the parts of `regions` whose boards begin with `prefix`. The prefix must not be empty."""
    return clip(regions, prefix, (*prefix[:-1], prefix[-1] + 1))


def turned(region: Masks, side: int) -> Masks:
    """Return the region reflected or rotated so that a given side of the board becomes its first row."""
    if side >= 2:
        region = transposed(region)
    return region[::-1] if side % 2 else region


# For each side, the number of the symmetry that undoes `turned`.
TURNED_BACK = (0, FLIP_ROWS, TRANSPOSE, TRANSPOSE | FLIP_COLUMNS)
