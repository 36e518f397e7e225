"""A row set's term with no short cut: both tables whole, by search, and the weights applied afterwards.

The weights are written out again from their definitions in docs/algorithms.md, so that they check ours.
"""

from itertools import combinations

import numpy as np

from queens_core.colour_split import tables
from queens_core.colour_split.halves import Halves
from queens_core.kernels import tally


def halves_of(n: int, lines: int) -> tuple[int, int]:
    """The even and the odd half of a set of lines."""
    return tuple(sum((lines >> line & 1) << line // 2 for line in range(parity, n, 2)) for parity in (0, 1))


def pair_counts(n: int, white_rows: int) -> tuple[np.ndarray, list[int], list[int]]:
    """The solutions with these white rows, by white's odd columns and even columns; and those two axes."""
    even_rows, odd_rows = halves_of(n, white_rows)
    odd, even = (
        Halves(width, tuple(sum(1 << bit for bit in bits) for bits in combinations(range(width), rows.bit_count())), ())
        for width, rows in ((n // 2, odd_rows), (n - n // 2, even_rows))
    )
    product = np.uint64(1)
    for colour, first, second in ((tables.WHITE, odd_rows, even_rows), (tables.BLACK, even_rows, odd_rows)):
        table, rows = (
            tables.new_table(odd, even),
            (tables.rows_of(n, colour, 1, first), tables.rows_of(n, colour, 0, second)),
        )
        tables.tally_by_search(*rows, tables.slots(odd, colour), tables.slots(even, colour), table, tally.new_scratch())
        product = product * table[:, : len(even.members)].astype(np.uint64)
    return product, list(odd.members), list(even.members)


def _reverse(n: int, half: int) -> int:
    return int(f"{half:0{n // 2}b}"[::-1], 2)


def _keys(n: int, even: int, odd: int) -> tuple[int, int]:
    if n % 2:
        return 1 << n, min(odd, _reverse(n, odd))
    full = (1 << n // 2) - 1
    return min(even, even ^ full), min(_reverse(n, odd), _reverse(n, odd) ^ full)


def row_weight(n: int, white_rows: int) -> int:
    even, odd = halves_of(n, white_rows)
    even_key, odd_key = _keys(n, even, odd)
    if n % 2:
        return 1 + int(np.sign(_reverse(n, odd) - odd))
    return 0 if odd & 1 else 2 * (1 + int(np.sign(even_key - odd_key)))


def transposition_weights(n: int, white_rows: int, odds: list[int], evens: list[int]) -> np.ndarray:
    keys = np.minimum.outer([_keys(n, 0, odd)[1] for odd in odds], [_keys(n, even, 0)[0] for even in evens])
    return (1 + np.sign(keys - min(_keys(n, *halves_of(n, white_rows))))).astype(np.uint64)


def term(n: int, white_rows: int) -> int:
    pairs, odds, evens = pair_counts(n, white_rows)
    return row_weight(n, white_rows) * int((pairs * transposition_weights(n, white_rows, odds, evens)).sum())
