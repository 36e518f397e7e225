"""Number the work of a count, so that a task is a range of numbers.

A band holds a few odd halves of white's rows. Each unit of the band has one even half, and covers the row sets that
this even half makes with each of the band's odd halves.

On an empty board, more units follow the last band. They belong to the half-turn search, which counts the solutions that
a 180-degree rotation leaves unchanged. Each of these units searches below one prefix, called an opening.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, Protocol, TypeVar

from queens_core.colour_split import cost_model
from queens_core.colour_split.halves import column_halves, possible_k, row_halves
from queens_core.colour_split.split import Split, empty_board
from queens_core.problem import EVEN, ODD, Prefix


@dataclass(frozen=True)
class Band:
    k: int  # the number of white queens in odd rows
    odd_rows: tuple[int, ...]  # the odd halves, by descending key
    units: range  # unit units[i] has the even half row_halves(split, k, EVEN).members[i]
    cells: int  # the table cells of weight above 0, summed over the band's row sets, but at least 1


class HasUnits(Protocol):
    @property
    def units(self) -> range: ...


AnyBand = TypeVar("AnyBand", bound=HasUnits)


@dataclass(frozen=True)
class BaseNumbering(ABC, Generic[AnyBand]):
    """The order of a count's units: first the bands, one after another, and then the half-turn search."""

    split: Split

    @property
    @abstractmethod
    def bands(self) -> tuple[AnyBand, ...]: ...

    @property
    @abstractmethod
    def row_sets(self) -> int:
        """Return roughly how many row sets get a term."""

    @abstractmethod
    def band_seconds(self, squares: bool) -> list[float]:
        """Predict the seconds for each band. Rings and chains cannot count by square, and ignore `squares`."""

    @property
    def row_set_units(self) -> range:
        return range(self.bands[-1].units.stop if self.bands else 0)

    @property
    def openings(self) -> list[Prefix]:
        """Return the prefix of each unit of the half-turn search, even if its two queens attack each other."""
        n = self.split.n
        if self.split != empty_board(n):
            return []
        if n < 4:
            return [(first,) for first in range(n // 2)] or [()]
        return [(first, second) for first in range(n // 2) for second in range(n)]

    @property
    def units(self) -> range:
        return range(len(self.row_set_units) + len(self.openings))

    def openings_in(self, units: range) -> range:
        """Return the indices into `openings` of those of these units that belong to the half-turn search."""
        first = len(self.row_set_units)
        return range(max(0, units.start - first), min(len(self.openings), units.stop - first))

    def band_slices(self, units: range) -> Iterator[tuple[AnyBand, range]]:
        """Yield each band that overlaps `units`, and the overlap as offsets from the band's first unit."""
        every = self.bands
        for index in range(bisect_right(every, units.start, key=lambda band: band.units.stop), len(every)):
            band = every[index]
            first, last = max(units.start, band.units.start), min(units.stop, band.units.stop)
            if first >= last:
                return
            yield band, range(first - band.units.start, last - band.units.start)


@dataclass(frozen=True)
class Numbering(BaseNumbering[Band]):
    """Stored plans rely on the order of these units, so everything that the order depends on must be a field."""

    band_height: int  # the most odd halves in one band

    @property
    def bands(self) -> tuple[Band, ...]:
        return _bands(self.split, self.band_height)

    @property
    def row_sets(self) -> int:
        return sum(len(band.units) * len(band.odd_rows) for band in self.bands)

    def band_seconds(self, squares: bool) -> list[float]:
        return [cost_model.cell_seconds(self.split, band.k, squares) * band.cells for band in self.bands]


def new_numbering(split: Split) -> Numbering:
    return Numbering(split, cost_model.band_height(split))


@lru_cache(8)
def _bands(split: Split, height: int) -> tuple[Band, ...]:
    """Return the bands. Each has a unit for every even half whose key is at least the band's least key."""
    found, start = [], 0
    for k in possible_k(split):
        even_rows, odd_rows = row_halves(split, k, EVEN), row_halves(split, k, ODD)
        even_columns, odd_columns = column_halves(split, k, EVEN), column_halves(split, k, ODD)
        for first in range(0, len(odd_rows.members), height):
            halves, keys = odd_rows.members[first : first + height], odd_rows.keys[first : first + height]
            cells = sum(
                even_rows.reaching(key) * odd_columns.reaching(threshold) * even_columns.reaching(threshold)
                for key, threshold in zip(keys, map(split.threshold, halves), strict=True)
            )
            if size := even_rows.reaching(keys[-1]):
                found.append(Band(k, halves, range(start, start + size), max(1, cells)))
                start += size
    return tuple(found)
