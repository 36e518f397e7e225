"""Numbering the work of a count, so that a task is a range of numbers.

A band is a few odd halves of white's rows. A unit joins one even half to each odd half of its band.
The units of the half-turn search follow those of the last band.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import comb

from queens_core.colour_split import model
from queens_core.colour_split.halves import even_halves, odd_columns, odd_halves, odd_key
from queens_core.regions import Prefix


@dataclass(frozen=True)
class Band:
    k: int
    odd_rows: tuple[int, ...]  # by falling key
    units: range  # unit units[i] has the even half even_halves(n, k).members[i]
    unit_seconds: float  # by the model


@dataclass(frozen=True)
class Numbering:
    """All that a unit's number depends on. Stored plans rely on it: a change to the order needs a new field."""

    n: int
    band_height: int

    @property
    def bands(self) -> tuple[Band, ...]:
        return _bands(self.n, self.band_height)

    @property
    def row_set_units(self) -> range:
        return range(self.bands[-1].units.stop)

    @property
    def units(self) -> range:
        return range(len(self.row_set_units) + len(openings(self.n)))

    def band_slices(self, units: range) -> Iterator[tuple[Band, tuple[int, ...]]]:
        """The bands that these units touch, each with the even halves that fall in the range."""
        every = self.bands
        for index in range(bisect_right(every, units.start, key=lambda band: band.units.stop), len(every)):
            band = every[index]
            first, last = max(units.start, band.units.start), min(units.stop, band.units.stop)
            if first >= last:
                return
            yield band, even_halves(self.n, band.k).members[first - band.units.start : last - band.units.start]


def new_numbering(n: int) -> Numbering:
    return Numbering(n, model.band_height(n))


@cache
def _bands(n: int, height: int) -> tuple[Band, ...]:
    found, start = [], 0
    for k in range(n // 2 + 1):
        evens, odds, columns = even_halves(n, k), odd_halves(n, k, mirrored=True), odd_columns(n, k)
        cell_seconds = model.row_set_seconds(n, k) / (comb(n // 2, k) * len(evens.members))
        for first in range(0, len(odds.members), height):
            keys = odds.keys[first : first + height]
            # A threshold keeps the same even halves as rows and as columns, hence the square.
            seconds = sum(cell_seconds * columns.reaching(key) * evens.reaching(key) ** 2 for key in keys)
            size = evens.reaching(keys[-1])
            if size:
                found.append(Band(k, odds.members[first : first + height], range(start, start + size), seconds / size))
            start += size
    return tuple(found)


def lowest_key(n: int, band: Band) -> int:
    return odd_key(n, band.odd_rows[-1])


def openings(n: int) -> list[Prefix]:
    """The units of the half-turn search: the first two rows, with the first queen in the left half."""
    if n < 4:
        return [(first,) for first in range(n // 2)] or [()]
    return [(first, second) for first in range(n // 2) for second in range(n)]
