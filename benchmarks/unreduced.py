"""A row set's term with no short cut: both tables whole, by plain backtracking, and the weights applied afterwards.

It imports nothing of queens. The weights are written out again from their definitions in docs/algorithms.md.
"""

from itertools import combinations

import numba
import numpy as np

WHITE, BLACK = 0, 1


def halves_of(n: int, lines: int) -> tuple[int, int]:
    """The even and the odd half of a set of lines."""
    return tuple(sum((lines >> line & 1) << line // 2 for line in range(parity, n, 2)) for parity in (0, 1))


@numba.njit("void(i8[::1], i8, i8, i8, i8, i8, i8, i8[:, ::1], u8[:, ::1])")
def _place(rows, n, colour, placed, rising, falling, halves, places, table):
    """`halves` holds the columns taken: the even ones in its low 16 bits, and the odd ones above those."""
    if placed == len(rows):
        table[places[1, halves >> 16], places[0, halves & 0xFFFF]] += 1
        return
    row = rows[placed]
    for column in range((row + colour) % 2, n, 2):
        up, down, half = 1 << row + column, 1 << row - column + n - 1, 1 << column // 2 + 16 * (column % 2)
        if rising & up | falling & down | halves & half == 0:
            _place(rows, n, colour, placed + 1, rising | up, falling | down, halves | half, places, table)


def column_sets(n: int, white_rows: int) -> tuple[list[int], list[int]]:
    """The odd halves and the even halves that white's columns can have."""
    even_rows, odd_rows = halves_of(n, white_rows)
    return tuple(
        [sum(1 << bit for bit in bits) for bits in combinations(range(width), rows.bit_count())]
        for width, rows in ((n // 2, odd_rows), (n - n // 2, even_rows))
    )


def colour_table(n: int, white_rows: int, colour: int) -> np.ndarray:
    """One colour's placements, by white's odd columns and even columns in the order of `column_sets`."""
    odds, evens = column_sets(n, white_rows)
    places = np.full((2, 1 << 16), -1)
    for parity, (halves, width) in enumerate(((evens, n - n // 2), (odds, n // 2))):
        held = halves if colour == WHITE else [half ^ (1 << width) - 1 for half in halves]
        places[parity, held] = range(len(halves))
    rows = [row for row in range(n) if (white_rows >> row & 1) == (colour == WHITE)]
    rows.sort(key=lambda row: abs(2 * row - n))  # only for speed
    table = np.zeros((len(odds), len(evens)), np.uint64)
    _place(np.array(rows, np.int64), n, colour, 0, 0, 0, 0, places, table)
    return table


def pair_counts(n: int, white_rows: int) -> tuple[np.ndarray, list[int], list[int]]:
    """The solutions with these white rows, by white's odd columns and even columns; and those two axes."""
    return colour_table(n, white_rows, WHITE) * colour_table(n, white_rows, BLACK), *column_sets(n, white_rows)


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


def _ring_images(lines: int, width: int) -> set[frozenset[int]]:
    """The ring of these lines, and those of their reverse, their complement, and both."""
    digits = f"{lines:0{width}b}"
    complement = digits.translate(str.maketrans("01", "10"))
    images = digits, digits[::-1], complement, complement[::-1]
    return {frozenset(int(image[turn:] + image[:turn], 2) for turn in range(width)) for image in images}


def _ring_key(n: int, half: int) -> int:
    return min(map(min, _ring_images(half, n // 2)))


def ring_weighted(n: int, white_rows: int, pairs: np.ndarray, odds: list[int], evens: list[int]) -> int:
    """The term of a count by rings, from the solutions in each cell."""
    keys = np.minimum.outer([_ring_key(n, odd) for odd in odds], [_ring_key(n, even) for even in evens])
    own_key = min(_ring_key(n, half) for half in halves_of(n, white_rows))
    return len(_ring_images(white_rows, n)) * int((pairs * (1 + np.sign(keys - own_key)).astype(np.uint64)).sum())


def ring_term(n: int, white_rows: int) -> int:
    return ring_weighted(n, white_rows, *pair_counts(n, white_rows))
