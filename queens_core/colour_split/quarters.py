"""Estimate how many placements a quarter has. New plans are divided into tasks by these estimates."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

from queens_core.colour_split.halves import white_lines
from queens_core.colour_split.split import Split
from queens_core.problem import WHITE

# These were fitted by experiment, together with the times in `cost_model`. A colour has about n diagonals in each
# direction, of unequal lengths. The model treats them as _EQUAL_DIAGONALS * n diagonals of equal length. However many
# queens there are, it takes each direction to leave at least the share _LEAST_FREE of a row's squares free.
_EQUAL_DIAGONALS, _LEAST_FREE = 0.7, 0.05


class QuarterSize(NamedTuple):
    n: int
    queens: int
    placed: int  # how many of the queens have no choice, because their row has a single open square
    width: int  # the number of columns that are open to the other queens
    density: float  # the share of the squares that are open, within those columns and the rows that have a choice

    def free_share(self, others: int) -> float:
        """Estimate the share of a row's squares that are open and on no diagonal of `others` queens of this colour."""
        return self.density * max(_LEAST_FREE, 1 - others / (_EQUAL_DIAGONALS * self.n)) ** 2

    def placements(self) -> float:
        """Estimate the number of ways to place the quarter's queens on one given set of rows."""
        return prod(
            max(0, self.width - before) * self.free_share(before) for before in range(self.queens - self.placed)
        )

    def boards(self, others: int) -> list[float]:
        """Estimate how many partial boards the search keeps after placing 0, 1, 2, ... of the queens with a choice.

        `others` queens of the same colour are already on the board. The search keeps a partial board only if every
        later row still has a free square. The last number in the list counts the finished placements.
        """
        found, ways, rows = [1.0], 1.0, self.queens - self.placed
        for before in range(rows):
            columns, free = max(0, self.width - before), self.free_share(before + others)
            ways *= columns * free
            found.append(ways * (1 - (1 - free) ** columns) ** (rows - 1 - before))
        return found


@lru_cache(512)
def quarter_size(split: Split, k: int, colour: int, column_parity: int) -> QuarterSize:
    n, rows = split.n, range(colour ^ column_parity, split.n, 2)
    whites = white_lines(n, k, column_parity)
    queens = whites if colour == WHITE else split.width(column_parity) - whites
    open_rows = [row for row in rows if split.squares(row, column_parity)]
    choices = [split.squares(row, column_parity) for row in open_rows if split.masks[row].bit_count() > 1]
    width = sum(any(squares >> column & 1 for squares in choices) for column in range(split.width(column_parity)))
    density = sum(map(int.bit_count, choices)) / (width * len(choices)) if choices else 1
    return QuarterSize(n, queens, len(open_rows) - len(choices), width, density)
