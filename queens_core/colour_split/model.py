"""A rough model of each way to tally a colour. It picks the cheaper and sizes tasks; no result rests on it."""

from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

from queens_core.colour_split.halves import column_halves, possible_k, white_lines
from queens_core.colour_split.split import Split
from queens_core.kernels.bit_slices import MOST_QUEENS
from queens_core.kernels.tiers import WIDTH
from queens_core.kernels.vectors import CHUNK
from queens_core.puzzle import BLACK, EVEN, ODD, WHITE

# Measured nanoseconds. Only their ratios steer choices.
_LISTED, _PLANTED, _NODE, _LEAF = 12, 0.9, 0.6, 1.0  # the second is for each queen
_BITMAP, _RUN, _CELL, _ROW_SET = 0.7, 12, 0.7, 1000
_SLOWER_SEARCH = 2.5 if WIDTH == 1 else 1  # with one lane, the bit slices still have vectors
_FOR_SQUARES = 4  # how many times longer it all takes when each square's share is found too
_SLICE_AT_MOST = 2_000_000  # placements in one list
_KEEP_AT_MOST = 12_000_000  # placements in all the lists that a search keeps for a band
_LONGEST_LINE = 8  # placements with the same columns, in times their mean number


class Quarter(NamedTuple):
    """One colour's squares in the columns of one parity."""

    n: int
    queens: int
    placed: int  # of those queens, the ones that have no choice
    width: int  # the columns that are open to the others
    density: float  # the share of open squares in those columns and in the rows that are open

    def free_share(self, others: int) -> float:
        """Of a row's squares, once `others` of the colour stand elsewhere.

        A queen takes one diagonal of each family, and a family acts as if it had 0.7 n of equal length.
        """
        return self.density * max(0.05, 1 - others / (0.7 * self.n)) ** 2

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
    by_slices: bool  # on this tier
    nanoseconds: float  # for one row set, with every column set kept. Plans rest on it, so no tier changes it.


@lru_cache(512)
def cheapest_way(split: Split, k: int, colour: int) -> Way:
    odd, even = quarter(split, k, colour, ODD), quarter(split, k, colour, EVEN)
    *boards, leaves = even.boards(odd.queens - odd.placed)
    search = odd.placements() * (_PLANTED * odd.queens + _NODE * sum(boards) + _LEAF * leaves)
    bits = even.placements() + 8 * len(column_halves(split, k, EVEN).members)  # groups are padded
    runs = len(column_halves(split, k, ODD).members)
    slices = (bits / (8 * CHUNK) + 0.5) * (odd.placements() * _BITMAP * ((odd.queens + 1) // 2) + _RUN * runs)
    listing = _LISTED * odd.placements() / band_height(split)
    fits = odd.queens >= 1 and even.queens <= MOST_QUEENS and max(odd.placements(), even.placements()) <= _SLICE_AT_MOST
    if not fits:
        return Way(False, listing + search)
    return Way(slices < _SLOWER_SEARCH * search, listing + min(slices, search))


class Lists(NamedTuple):
    """Those that one side of a colour needs for a band."""

    are_whole: bool  # if not, the search lists the odd side a line at a time, and the even side never
    number: int
    length: float


def lists(split: Split, k: int, colour: int, column_parity: int, height: int) -> Lists:
    number = height if colour ^ column_parity == ODD else 1
    length = quarter(split, k, colour, column_parity).placements()
    if cheapest_way(split, k, colour).by_slices or (column_parity == ODD and number * length <= _KEEP_AT_MOST):
        return Lists(True, number, length)
    if column_parity == EVEN:
        return Lists(False, 1, 0)
    return Lists(False, 1, _LONGEST_LINE * length / max(1, len(column_halves(split, k, ODD).members)))


@lru_cache(128)
def _weighted_cells(split: Split, k: int) -> int:
    odds, evens = column_halves(split, k, ODD), column_halves(split, k, EVEN)
    return sum(map(split.odd_columns_weight, odds.members)) * len(evens.members)


def cell_seconds(split: Split, k: int, squares: bool) -> float:
    """The cost of one row set, for each cell of its tables that is kept."""
    tallies = sum(cheapest_way(split, k, colour).nanoseconds for colour in (WHITE, BLACK))
    return (_CELL + (_ROW_SET + tallies) / _weighted_cells(split, k)) * (_FOR_SQUARES if squares else 1) * 1e-9


def band_height(split: Split) -> int:
    """How many odd halves share the lists of one even half, in a new plan. A plan records it, so it may be retuned."""
    if split.n > 24:
        return 1  # the lists are too large to keep
    return 8 if split.swaps_halves else 32


def memory_bytes(split: Split, height: int, squares: bool) -> int:
    """What one running task needs at most: the tables, and the lists and bitmaps of a band, with room to spare."""
    width, most = split.width(EVEN), 0.0
    for k in possible_k(split):
        cells = len(column_halves(split, k, ODD).members) * (len(column_halves(split, k, EVEN).members) + 16)
        needed: float = (3 if squares else 2) * 4 * cells
        for colour, parity in product((WHITE, BLACK), (EVEN, ODD)):
            _, number, length = lists(split, k, colour, parity, height)
            is_sliced = parity == EVEN and cheapest_way(split, k, colour).by_slices
            needed += 1.5 * length * ((26 if squares else 18) + number * (8 + (width * width / 8 if is_sliced else 0)))
        most = max(most, needed)
    return int(most) + (16 << 20)
