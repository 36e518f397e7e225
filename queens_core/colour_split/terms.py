"""The terms of a count: one for each row set, and two for each opening of the half-turn search."""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split.fillers import RowSet, new_filler
from queens_core.colour_split.halves import even_halves, lines, mirror_weight, odd_columns, odd_key, row_weight
from queens_core.colour_split.tables import BLACK, EVEN, ODD, WHITE
from queens_core.colour_split.units import Band, Numbering, new_numbering, openings
from queens_core.kernels import half_turn, tally
from queens_core.regions import Prefix
from queens_core.sums import Term

_USES_EVERY_KERNEL = 14
_HALF_TURN_SLICE = 10  # rows that one call of the half-turn kernel searches


def terms(numbering: Numbering, units: range) -> Iterator[Term | None]:
    """Yield the terms of these units. A None in between only gives the caller a chance to stop."""
    for band, even_rows in numbering.band_slices(units):
        yield from _band_terms(numbering.n, band, even_rows)
    first = len(numbering.row_set_units)
    for index, opening in enumerate(openings(numbering.n)):
        if first + index in units:
            yield from _opening_terms(numbering.n, index, opening)


def load_kernels() -> None:
    """Count a small board that uses every kernel, so that no later timing includes compiling."""
    numbering = new_numbering(_USES_EVERY_KERNEL)
    for _ in terms(numbering, numbering.units):
        pass


def _opening_terms(n: int, index: int, opening: Prefix) -> Iterator[Term | None]:
    half_turns = quarter_turns = 0
    for more in product(range(n), repeat=max(0, n // 2 - len(opening) - _HALF_TURN_SLICE)):
        halves, quarters = half_turn.count_symmetric(n, np.array((*opening, *more), np.int64), *half_turn.new_scratch())
        half_turns, quarter_turns = half_turns + halves, quarter_turns + quarters
        yield None
    mirror = 2 if opening else 1
    yield Term("half_turn", index, mirror * half_turns)
    yield Term("quarter_turn", index, mirror * quarter_turns)


def _band_terms(n: int, band: Band, even_rows: tuple[int, ...]) -> Iterator[Term]:
    mirrors, cuts = _column_mirrors(n, band.k), {odd: _cut(n, band.k, odd) for odd in band.odd_rows}
    white, black = new_filler(n, band, WHITE), new_filler(n, band, BLACK)
    for even in even_rows:
        for odd, cut in cuts.items():
            if weight := row_weight(n, even, odd):
                rows = RowSet(even, odd)
                pairs = tally.join(white.fill(rows, cut.odd_kept), black.fill(rows, cut.odd_kept), mirrors, cut)
                if pairs < 0:
                    raise OverflowError("the sum of one row set may pass 2^63")
                yield Term("total", _spaced(even, EVEN) | _spaced(odd, ODD), weight * pairs)


def _cut(n: int, k: int, odd_rows: int) -> tally.Cut:
    evens, odds, key = even_halves(n, k), odd_columns(n, k), odd_key(n, odd_rows)
    return tally.Cut(odds.reaching(key), odds.above(key), evens.reaching(key), evens.above(key))


@cache
def _spaced(half: int, parity: int) -> int:
    return sum(1 << line for line in lines(half, parity))


@cache
def _column_mirrors(n: int, k: int) -> NDArray[np.int64]:
    return np.array([mirror_weight(n, half) if n % 2 else 1 for half in odd_columns(n, k).members], np.int64)
