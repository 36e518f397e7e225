"""The two ways to fill a colour's table, for the row sets of one band."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split import model, tables
from queens_core.colour_split.halves import even_halves, odd_columns
from queens_core.colour_split.tables import EVEN, ODD
from queens_core.colour_split.units import Band, lowest_key
from queens_core.kernels import bit_slices, tally

Prepared = TypeVar("Prepared")


class RowSet(NamedTuple):
    """White's rows, indexed by parity."""

    even: int
    odd: int


class Colour:
    """One colour in one band: what both ways share."""

    def __init__(self, n: int, band: Band, colour: int) -> None:
        self.n, self.band, self.colour = n, band, colour
        self.odds, self.evens = odd_columns(n, band.k), even_halves(n, band.k)
        self.slots = tally.Slots(tables.slots(self.odds, colour), tables.slots(self.evens, colour))
        self.cells = tables.new_table(self.odds, self.evens)
        self.odd_queens, self.even_queens = model.colour_sizes(n, band.k)[colour]

    def for_columns(
        self, column_parity: int, prepare: Callable[[NDArray[np.int64]], Prepared]
    ) -> Callable[[RowSet], Prepared]:
        """A function that applies `prepare` to the rows where the colour takes columns of this parity.

        Those rows lie in one half of the row set, so results are remembered by that half. A band's odd halves all
        come round again with each even half, and an even half never returns.
        """
        row_parity = self.colour ^ column_parity

        @lru_cache(len(self.band.odd_rows) if row_parity == ODD else 1)
        def of_half(half: int) -> Prepared:
            return prepare(tables.rows_of(self.n, self.colour, column_parity, half))

        return lambda row_set: of_half(row_set[row_parity])


class BySearch:
    def __init__(self, colour: Colour) -> None:
        self._colour, self._scratch = colour, tally.new_scratch()
        self._in_odd_columns = colour.for_columns(ODD, lambda rows: rows)
        self._in_even_columns = colour.for_columns(EVEN, lambda rows: rows)
        self._positions = np.arange(len(colour.evens.members))

    def fill(self, row_set: RowSet, odd_kept: int) -> tally.Table:
        """The table for the first `odd_kept` slots of odd columns. It is valid until the next is filled."""
        colour, cells = self._colour, self._colour.cells[:odd_kept]
        rows = np.concatenate([self._in_odd_columns(row_set), self._in_even_columns(row_set)])
        if not tally.tally(rows, colour.odd_queens, colour.slots, cells, self._scratch):
            raise OverflowError("a cell of a colour's table passed 2^32")
        return tally.Table(cells, self._positions)


class BySlices:
    def __init__(self, colour: Colour) -> None:
        n, key, slots = colour.n, lowest_key(colour.n, colour.band), colour.slots
        odd_kept, even_kept = colour.odds.reaching(key), colour.evens.reaching(key)
        self._colour, self._scratch = colour, bit_slices.new_scratch()
        self._listed = colour.for_columns(ODD, lambda rows: tables.list_placements(n, rows, slots.odd, odd_kept))
        self._sliced = colour.for_columns(
            EVEN, lambda rows: tables.slice_placements(n, colour.colour, rows, slots.even, even_kept)
        )

    def fill(self, row_set: RowSet, odd_kept: int) -> tally.Table:
        """As `BySearch.fill`."""
        sliced, cells = self._sliced(row_set), self._colour.cells[:odd_kept]
        bit_slices.tally(self._listed(row_set), self._colour.odd_queens, sliced, cells, self._scratch)
        return tally.Table(cells, sliced.positions)


def new_filler(n: int, band: Band, which: int) -> BySearch | BySlices:
    """The cheaper for white or for black, by the model."""
    colour = Colour(n, band, which)
    return BySlices(colour) if model.prefers_slicing(n, colour.odd_queens, colour.even_queens) else BySearch(colour)
