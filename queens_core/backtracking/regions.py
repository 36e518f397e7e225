"""Cutting the search tree. A region is a mask for each row; regions always come in lexicographic order."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import prod

from queens_core.problem import Masks, Prefix, Problem, require_symmetry
from queens_core.symmetry.one_board import FLIP_COLUMNS, FLIP_ROWS, TRANSPOSE, border_bounds, transposed
from queens_core.tightening import tightened

_FEW_BOARDS = 100_000  # with a queen on an open square of each row. They are searched sooner than tightened.


@lru_cache(8)  # each task asks again
def search_regions(problem: Problem, unique: bool) -> tuple[Masks, ...]:
    """Where the wanted solutions lie: all of them, or the least of each class."""
    if unique:
        require_symmetry(problem)
        return tuple(border_bounds(problem.n))
    masks = problem.masks()
    if problem.constrained and prod(max(1, mask.bit_count()) for mask in masks) > _FEW_BOARDS:
        masks = tightened(masks)
    return (masks,)


def clip(regions: Iterable[Masks], start: Prefix, stop: Prefix | None) -> Iterator[Masks]:
    """The parts of `regions` whose boards satisfy start <= board < stop, as tuples compare. None is the end."""
    first_columns = (2 << stop[0]) - 1 if stop else -1
    if start:
        first_columns &= -1 << start[0]
    for region in regions:
        if region[0] & first_columns:  # a short cut past most regions
            yield from _clip_from_row(region, 0, start, stop)


def _clip_from_row(region: Masks, row: int, start: Prefix, stop: Prefix | None) -> Iterator[Masks]:
    """Rows above `row` are fixed; `start` and `stop` are what remains of each bound below them."""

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
    """The parts of `regions` whose boards begin with `prefix`, which is not the root."""
    return clip(regions, prefix, (*prefix[:-1], prefix[-1] + 1))


def turned(region: Masks, side: int) -> Masks:
    """The same region with side 0, 1, 2 or 3 (top, bottom, left, right) as its first row."""
    if side >= 2:
        region = transposed(region)
    return region[::-1] if side % 2 else region


TURNED_BACK = (0, FLIP_ROWS, TRANSPOSE, TRANSPOSE | FLIP_COLUMNS)  # by side: the image that undoes `turned`
