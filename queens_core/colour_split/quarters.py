"""How many placements one colour has in the columns of one parity, roughly. Plans rest on these estimates."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

from queens_core.colour_split.halves import white_lines
from queens_core.colour_split.split import Split
from queens_core.problem import WHITE

# Fitted by trial, with the times in `cost_model`. A colour's n diagonals each way act as if this share of n had equal
# lengths; and some of a row's squares stay free of them, however many queens there are.
_EQUAL_DIAGONALS, _LEAST_FREE = 0.7, 0.05


class QuarterSize(NamedTuple):
    """One colour's squares in the columns of one parity."""

    n: int
    queens: int
    placed: int  # of those queens, the ones that have no choice
    width: int  # the columns that are open to the others
    density: float  # the share of open squares in those columns and in the rows that are open

    def free_share(self, others: int) -> float:
        """Of a row's squares, once `others` of the colour stand elsewhere and take a diagonal each way."""
        return self.density * max(_LEAST_FREE, 1 - others / (_EQUAL_DIAGONALS * self.n)) ** 2

    def placements(self) -> float:
        return prod(
            max(0, self.width - before) * self.free_share(before) for before in range(self.queens - self.placed)
        )

    def boards(self, others: int) -> list[float]:
        """That the search makes in each row beside `others`, and keeps since every later row has a free square."""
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
