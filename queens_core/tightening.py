"""Closing squares that no solution can use. A search from the top would learn that only far down the board."""

from functools import lru_cache
from math import factorial, prod

from queens_core.problem import Masks
from queens_core.symmetry.one_board import transposed

_MOST_ATTACKED = 3  # of the squares of another row, by one queen


@lru_cache(8)
def tightened(masks: Masks) -> Masks:
    """The same solutions and symmetries on fewer squares: on none, if it is plain that there is no solution."""
    before = None
    while masks != before:
        before = masks
        masks = transposed(_without_fatal_squares(transposed(_without_fatal_squares(masks))))
    return masks if _has_rook_placement(masks) else (0,) * len(masks)


def is_hopeless(masks: Masks) -> bool:
    """Whether it is plain, with no search, that there is no solution."""
    return not any(tightened(masks))


def most_rook_placements(masks: Masks) -> float:
    """Bregman's bound on the ways to give each row a column of its own, and so on the solutions."""
    sizes = [mask.bit_count() for mask in masks]
    return prod(factorial(size) ** (1 / size) if size else 0 for size in sizes)


def _without_fatal_squares(masks: Masks) -> Masks:
    """A square is fatal if its queen would attack all that is open in another row."""
    n, kept = len(masks), list(masks)
    for other, open_there in enumerate(masks):
        if open_there.bit_count() > _MOST_ATTACKED:
            continue
        targets = [1 << column for column in range(n) if open_there >> column & 1]
        for row in range(n):
            if row != other:
                distance, fatal = abs(row - other), -1
                for target in targets:
                    fatal &= target | target << distance | target >> distance
                kept[row] &= ~fatal
    return tuple(kept)


def _has_rook_placement(masks: Masks) -> bool:
    """Whether each row can have a column of its own, by augmenting paths."""
    row_in: dict[int, int] = {}

    def seat(row: int, tried: set[int]) -> bool:
        for column in range(len(masks)):
            if masks[row] >> column & 1 and column not in tried:
                tried.add(column)
                if column not in row_in or seat(row_in[column], tried):
                    row_in[column] = row
                    return True
        return False

    return all(seat(row, set()) for row in range(len(masks)))
