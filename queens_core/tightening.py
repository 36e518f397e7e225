"""Closing squares that no solution can use. A search from the top would learn that only far down the board."""

from itertools import product

from queens_core.puzzle import Masks, Puzzle
from queens_core.regions import turned


def tightened(puzzle: Puzzle) -> Puzzle:
    """The same solutions, with more blocked squares: all of them, if it is plain that there is no solution."""
    if not puzzle.constrained:
        return puzzle
    masks, before = puzzle.masks(), None
    while masks != before:
        before = masks
        masks = turned(_without_fatal_squares(turned(_without_fatal_squares(masks), 2)), 2)
    hopeless = not _has_rook_placement(masks)
    squares = product(range(puzzle.n), repeat=2)
    return Puzzle(
        puzzle.n, (), tuple((row, column) for row, column in squares if hopeless or not masks[row] >> column & 1)
    )


def _without_fatal_squares(masks: Masks) -> Masks:
    """A square is fatal if its queen would attack all that is open in another row."""
    kept = list(masks)
    for other, open_there in enumerate(masks):
        if open_there.bit_count() > 3:  # a queen attacks at most three squares of a row
            continue
        for row, column in product(range(len(masks)), repeat=2):
            queen, distance = 1 << column, abs(row - other)
            if distance and open_there & ~(queen | queen << distance | queen >> distance) == 0:
                kept[row] &= ~queen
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
