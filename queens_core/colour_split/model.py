"""A rough model of each way to tally a colour. It picks the cheaper and sizes tasks; no result rests on it."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

from queens_core.colour_split.halves import column_halves, white_lines
from queens_core.colour_split.split import Split
from queens_core.kernels.bit_slices import MOST_QUEENS
from queens_core.puzzle import BLACK, EVEN, ODD, WHITE

# Measured nanoseconds. Only their ratios steer choices.
_NODE, _LEAF, _BITMAP_WORD, _CELL, _ROW_SET = 0.45, 0.6, 0.028, 0.6, 1000
_FOR_SQUARES = 4  # how many times longer it all takes when each square's share is found too
_SLICE_AT_MOST = 2_000_000  # placements in one list


class Quarter(NamedTuple):
    """One colour's squares in the columns of one parity."""

    n: int
    queens: int
    placed: int  # of those queens, the ones that have no choice
    width: int  # the columns that are open to the others
    density: float  # the share of open squares in those columns and in the rows that are open

    def placements(self, queens: int | None = None, others: int = 0) -> float:
        """Of its first `queens`, in given rows, among `others` of the colour in the other columns.

        A queen takes one diagonal of each family, and a family acts as if it had 0.735 n of equal length.
        """
        return prod(
            max(0, self.width - before) * self.density * max(0.05, 1 - (before + others) / (0.735 * self.n)) ** 2
            for before in range((self.queens if queens is None else queens) - self.placed)
        )


@lru_cache(512)
def quarter(split: Split, k: int, colour: int, column_parity: int) -> Quarter:
    n, rows = split.n, range(colour ^ column_parity, split.n, 2)
    whites = white_lines(n, k, column_parity)
    queens = whites if colour == WHITE else split.width(column_parity) - whites
    open_rows = [row for row in rows if split.squares(row, column_parity)]
    choices = [split.squares(row, column_parity) for row in open_rows if split.masks[row].bit_count() > 1]
    width = sum(any(squares >> column & 1 for squares in choices) for column in range(split.width(column_parity)))
    density = sum(map(int.bit_count, choices)) / (width * len(choices)) if choices else 1
    return Quarter(n, queens, len(open_rows) - len(choices), width, density)


class Way(NamedTuple):
    by_slices: bool
    nanoseconds: float  # for one row set, with every column set kept


@lru_cache(512)
def cheapest_way(split: Split, k: int, colour: int) -> Way:
    odd, even = quarter(split, k, colour, ODD), quarter(split, k, colour, EVEN)
    levels = [even.placements(queens, odd.queens - odd.placed) for queens in range(even.queens + 1)]
    search = odd.placements() * (_NODE * (8 + sum(levels)) + _LEAF * levels[-1])
    bits = even.placements() + 4 * len(column_halves(split, k, EVEN).members) + 512  # groups and chunks are padded
    slices = odd.placements() * _BITMAP_WORD * (odd.queens + 8) * bits / 128
    fits = odd.queens >= 1 and even.queens <= MOST_QUEENS and max(odd.placements(), even.placements()) <= _SLICE_AT_MOST
    return Way(True, slices) if fits and slices < search else Way(False, search)


def cell_seconds(split: Split, k: int, squares: bool) -> float:
    """The cost of one row set, for each cell of its tables that is kept."""
    odds, evens = column_halves(split, k, ODD), column_halves(split, k, EVEN)
    cells = sum(map(split.odd_columns_weight, odds.members)) * len(evens.members)
    tallies = sum(cheapest_way(split, k, colour).nanoseconds for colour in (WHITE, BLACK))
    return (_CELL + (_ROW_SET + tallies) / cells) * (_FOR_SQUARES if squares else 1) * 1e-9


def band_height(split: Split) -> int:
    """How many odd halves share the lists of one even half, in a new plan. A plan records it, so it may be retuned."""
    if split.n > 24:
        return 1  # the lists are too large to keep
    return 8 if split.swaps_halves else 32


def memory_bytes(split: Split, height: int, squares: bool) -> int:
    """What one running task needs at most: the tables, and the lists and bitmaps of a band, with room to spare."""
    width, most = split.width(EVEN), 0.0
    for k in range(split.n // 2 + 1):
        cells = len(column_halves(split, k, ODD).members) * (len(column_halves(split, k, EVEN).members) + 16)
        sliced = [colour for colour in (WHITE, BLACK) if cheapest_way(split, k, colour).by_slices]
        listed = sum(max(quarter(split, k, colour, parity).placements() for parity in (EVEN, ODD)) for colour in sliced)
        most = max(most, (3 if squares else 2) * 4 * cells + 2 * listed * (40 + (height + 2) * (8 + width * width / 8)))
    return int(most) + (16 << 20)
