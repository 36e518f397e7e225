"""*Tightening*: ruling out, before a search, squares that no solution can use.

A search that fills the rows from the top would discover such an obstacle only when it got far down the board.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import factorial, prod

from queens_core.problem import Masks
from queens_core.symmetry.one_board import transposed

_MOST_ATTACKED = 3  # A queen attacks at most this many squares of another row.


@lru_cache(8)
def tightened(masks: Masks) -> Masks:
    """Return the masks without the squares on which a queen would attack every open square of another row or column.

    This is repeated until no such square is left. The result has the same solutions, and keeps every symmetry of the
    given masks. If the rows then cannot each be given a different open column, every mask of the result is 0.
    """
    before = None
    while masks != before:
        before = masks
        masks = transposed(_without_fatal_squares(transposed(_without_fatal_squares(masks))))
    columns = [[column for column in range(len(masks)) if mask >> column & 1] for mask in masks]
    return masks if has_matching(columns) else (0,) * len(masks)


def is_hopeless(masks: Masks) -> bool:
    """Return True if tightening alone proves that there is no solution. False does not prove that there is one."""
    return not any(tightened(masks))


def most_rook_placements(masks: Masks) -> float:
    """Return Bregman's upper bound on the ways to give each row a different open column, and so on the solutions."""
    sizes = [mask.bit_count() for mask in masks]
    return prod(factorial(size) ** (1 / size) if size else 0 for size in sizes)


def _without_fatal_squares(masks: Masks) -> Masks:
    """Return the masks without the squares on which a queen would attack every open square of another row."""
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


def has_matching(choices: Sequence[Sequence[int]]) -> bool:
    """Return whether each row can be given a different one of its `choices`, by looking for augmenting paths."""
    row_in: dict[int, int] = {}

    def seat(row: int, tried: set[int]) -> bool:
        for choice in choices[row]:
            if choice not in tried:
                tried.add(choice)
                if choice not in row_in or seat(row_in[choice], tried):
                    row_in[choice] = row
                    return True
        return False

    return all(seat(row, set()) for row in range(len(choices)))
