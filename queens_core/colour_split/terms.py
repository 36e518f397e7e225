"""The terms of a count: one for each row set, and two for each opening of the half-turn search."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split import model, tables
from queens_core.colour_split.halves import even_halves, lines, mirror_weight, odd_columns, odd_key, row_weight
from queens_core.colour_split.tables import BLACK, WHITE
from queens_core.colour_split.units import Band, all_units, band_slices, lowest_key, openings, row_set_units
from queens_core.counting import Term
from queens_core.kernels import bit_slices, half_turn, tally

_USES_EVERY_KERNEL = 14
_HALF_TURN_SLICE = 10  # rows that one call of the half-turn kernel searches


def terms(n: int, units: range) -> Iterator[Term | None]:
    """Yield the terms of these units. A None in between only gives the caller a chance to stop."""
    for band, even_rows in band_slices(n, units):
        yield from _band_terms(n, band, even_rows)
    first = row_set_units(n)
    for index, opening in enumerate(openings(n)):
        if first + index in units:
            found = [0, 0]
            for more in product(range(n), repeat=max(0, n // 2 - len(opening) - _HALF_TURN_SLICE)):
                counts = half_turn.count_symmetric(n, np.array((*opening, *more), np.int64), *half_turn.new_scratch())
                found = [before + count for before, count in zip(found, counts, strict=True)]
                yield None
            mirror = 2 if opening else 1
            yield Term("half_turn", index, mirror * found[0])
            yield Term("quarter_turn", index, mirror * found[1])


def load_kernels() -> None:
    """Count a small board that uses every kernel, so that no later timing includes compiling."""
    for _ in terms(_USES_EVERY_KERNEL, range(all_units(_USES_EVERY_KERNEL))):
        pass


def _band_terms(n: int, band: Band, even_rows: tuple[int, ...]) -> Iterator[Term]:
    evens, odds = even_halves(n, band.k), odd_columns(n, band.k)
    mirrors = _column_mirrors(n, band.k)
    white, black = (tables.new_table(odds, evens) for _ in range(2))
    fill_white, fill_black = (_filler(n, band, colour) for colour in (WHITE, BLACK))
    cuts = []
    for odd in band.odd_rows:
        key = odd_key(n, odd)
        cuts.append((odd, odds.reaching(key), odds.above(key), evens.reaching(key), evens.above(key), _spaced(odd, 1)))
    for even in even_rows:
        even_mask = _spaced(even, 0)
        for odd, odd_kept, odd_above, even_kept, even_above, odd_mask in cuts:
            if weight := row_weight(n, even, odd):
                white_at = fill_white(odd, even, white[:odd_kept])
                black_at = fill_black(even, odd, black[:odd_kept])
                pairs = tally.join(
                    white, black, white_at, black_at, mirrors, odd_kept, odd_above, even_kept, even_above
                )
                if pairs < 0:
                    raise OverflowError("the sum of one row set may pass 2^63")
                yield Term("total", even_mask | odd_mask, weight * pairs)


def _spaced(half: int, parity: int) -> int:
    return sum(1 << line for line in lines(half, parity))


@cache
def _column_mirrors(n: int, k: int) -> NDArray[np.int64]:
    return np.array([mirror_weight(n, half) if n % 2 else 1 for half in odd_columns(n, k).members], np.int64)


def _filler(n: int, band: Band, colour: int) -> Callable[[int, int, NDArray[np.uint32]], NDArray[np.int64]]:
    """A function that fills the colour's table, and returns the table column of each slot of even columns.

    It takes the halves of white's rows that decide the colour's odd-column queens and its even-column queens.
    """
    evens, odds, key = even_halves(n, band.k), odd_columns(n, band.k), lowest_key(n, band)
    odd_slots, even_slots = tables.slots(odds, colour), tables.slots(evens, colour)
    # The band's odd halves come round again for each even half; an even half never returns.
    keep_odd, keep_even = lru_cache(len(band.odd_rows)), lru_cache(1)
    keep_first, keep_second = (keep_odd, keep_even) if colour == WHITE else (keep_even, keep_odd)
    first_rows = keep_first(lambda half: tables.rows_of(n, colour, 1, half))
    second_rows = keep_second(lambda half: tables.rows_of(n, colour, 0, half))
    odd_queens, even_queens = model.colour_sizes(n, band.k)[colour]

    if not model.prefers_slicing(n, odd_queens, even_queens):
        scratch, in_order = tally.new_scratch(), np.arange(len(evens.members))

        def search(first: int, second: int, table: NDArray[np.uint32]) -> NDArray[np.int64]:
            tables.tally_by_search(first_rows(first), second_rows(second), odd_slots, even_slots, table, scratch)
            return in_order

        return search

    listed = keep_first(lambda half: tables.list_placements(n, first_rows(half), odd_slots, odds.reaching(key)))
    sliced = keep_second(
        lambda half: tables.slice_placements(n, colour, second_rows(half), even_slots, evens.reaching(key))
    )
    counts = bit_slices.new_scratch()

    def match(first: int, second: int, table: NDArray[np.uint32]) -> NDArray[np.int64]:
        one, other = listed(first), sliced(second)
        bit_slices.tally(one.paths, one.starts, odd_queens, other.bitmaps, other.targets, table, counts)
        return other.positions

    return match
