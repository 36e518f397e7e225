"""A rough model of each way to tally a colour. It picks the cheaper and sizes tasks; no result rests on it."""

from functools import cache
from math import comb, prod

# Measured nanoseconds. Only their ratios steer choices.
_NODE, _LEAF, _BITMAP_WORD, _CELL = 1.1, 1.5, 0.062, 1.0
_SLICE_AT_MOST = 2_000_000  # placements in one list
_QUEENS_IN_A_PATH = 8


def placements(n: int, width: int, queens: int, others: int = 0) -> float:
    """Ways to put `queens` in given rows and `width` columns, among `others` of their colour in the other columns.

    A queen takes one diagonal of each family, and a family acts as if it had 0.735 n of equal length.
    """
    return prod((width - placed) * max(0.05, 1 - (placed + others) / (0.735 * n)) ** 2 for placed in range(queens))


def colour_sizes(n: int, k: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """The queens in odd columns and in even columns, for white and for black."""
    return (k, k + n % 2), (n // 2 - k, n // 2 - k)


def _search_cost(n: int, odd: int, even: int) -> float:
    levels = [placements(n, n - n // 2, queens, odd) for queens in range(even + 1)]
    return _NODE * (8 + sum(levels)) + _LEAF * levels[-1]


def _slicing_cost(n: int, odd: int, even: int) -> float:
    bits = placements(n, n - n // 2, even) + 4 * comb(n - n // 2, even) + 512  # groups and chunks are padded
    return _BITMAP_WORD * (odd + 8) * bits / 128


@cache
def prefers_slicing(n: int, odd: int, even: int) -> bool:
    fits = odd >= 1 and even <= _QUEENS_IN_A_PATH and placements(n, n - n // 2, even) <= _SLICE_AT_MOST
    return fits and _slicing_cost(n, odd, even) < _search_cost(n, odd, even)


def row_set_seconds(n: int, k: int) -> float:
    """The cost of one row set with every column set kept."""
    nanoseconds = _CELL * comb(n // 2, k) * comb(n - n // 2, k + n % 2)
    for odd, even in colour_sizes(n, k):
        each = (_slicing_cost if prefers_slicing(n, odd, even) else _search_cost)(n, odd, even)
        nanoseconds += each * placements(n, n // 2, odd)
    return nanoseconds * 1e-9


def band_height(n: int) -> int:
    """How many odd halves share the lists of one even half, in a new plan. A plan records it, so it may be retuned."""
    if n > 24:
        return 1  # the lists are too large to keep
    return 32 if n % 2 else 8


def memory_bytes(n: int, height: int) -> int:
    """What one running task needs at most: two tables, and the lists and bitmaps of a band, with room to spare."""
    width, most = n - n // 2, 0.0
    for k in range(n // 2 + 1):
        tables = 2 * 4 * comb(n // 2, k) * (comb(width, k + n % 2) + 16)
        listed = sum(placements(n, width, even) for odd, even in colour_sizes(n, k) if prefers_slicing(n, odd, even))
        most = max(most, tables + 2 * listed * (40 + (height + 2) * (8 + width * width / 8)))
    return int(most) + (16 << 20)
