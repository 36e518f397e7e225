"""Compute the terms of a count by colour split, by calling the kernels on a range of units.

Each row set gives one term of the total, unless its weight is 0. Each opening gives two terms, for the solutions that a
180-degree and a 90-degree rotation leave unchanged.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product, repeat
from operator import mul
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split import cost_model
from queens_core.colour_split.halves import row_halves
from queens_core.colour_split.kernels import half_turn, row_sets, teams
from queens_core.colour_split.kernels.row_sets import Units
from queens_core.colour_split.split import Split, lines_of
from queens_core.colour_split.units import Band, BaseNumbering, Numbering
from queens_core.colour_split.workspace import new_square_counts, new_workspace
from queens_core.problem import EVEN, ODD, Prefix
from queens_core.squares import SquareTable
from queens_core.sums import Term

AnyWorkspace = TypeVar("AnyWorkspace")

CALL_SECONDS = 0.1  # the predicted length of one kernel call. Between calls Python runs, and holds the GIL.
_HALF_TURN_SLICE = 10  # the most rows that one call of the half-turn kernel searches
_OVERFLOWS = {
    teams.CELL_OVERFLOW: "a cell of a colour's table may pass 2^32",
    teams.SUM_OVERFLOW: "the sum of one row set may pass 2^63",
}


def terms(numbering: Numbering, units: range, squares: SquareTable | None = None) -> Iterator[list[Term]]:
    """Yield the terms of these units, as one list after each call of a kernel. A list may be empty.

    If `squares` is given, each solution also adds its weight to the squares of its queens in that table.
    """
    for band, offsets in numbering.band_slices(units):
        yield from _band_terms(numbering.split, band, offsets, squares)
    yield from opening_terms(numbering, units)


def white_row_sets(numbering: Numbering, units: range) -> Iterator[int]:
    """Yield white's rows, as a mask, for each term of the total that these units give. Nothing is counted."""
    for band, offsets in numbering.band_slices(units):
        some = slice(offsets.start, offsets.stop)
        yield from _white_rows(numbering.split, band, some)[row_weights(numbering.split, band, some) != 0].tolist()


def opening_terms(numbering: BaseNumbering[Any], units: range) -> Iterator[list[Term]]:
    """Run the half-turn search for those of these units that belong to it, and yield the terms in lists."""
    for index in numbering.openings_in(units):
        yield from _opening_terms(numbering.split.n, index, numbering.openings[index])


def _opening_terms(n: int, index: int, opening: Prefix) -> Iterator[list[Term]]:
    """Count the symmetric solutions below one opening. Yield an empty list after each kernel call, and then two terms.

    The first queen of an opening is left of the middle, so the counts are doubled for the left-right reflections.
    """
    half_turns = quarter_turns = 0
    for more in product(range(n), repeat=max(0, n // 2 - len(opening) - _HALF_TURN_SLICE)):
        halves, quarters = half_turn.count_symmetric(n, np.array((*opening, *more), np.int64), *half_turn.new_scratch())
        half_turns, quarter_turns = half_turns + halves, quarter_turns + quarters
        yield []
    mirror = 2 if opening else 1
    yield [Term("half_turn", index, mirror * half_turns), Term("quarter_turn", index, mirror * quarter_turns)]


def _band_terms(split: Split, band: Band, offsets: range, squares: SquareTable | None) -> Iterator[list[Term]]:
    """Yield the terms of the band's units at these offsets, as one list for about `CALL_SECONDS` of work."""
    unit_seconds = cost_model.cell_seconds(split, band.k, squares is not None) * band.cells / len(band.units)
    step, worker = max(1, int(CALL_SECONDS / unit_seconds)), _BandWorker(split, band, squares)
    for start in range(offsets.start, offsets.stop, step):
        some = slice(start, min(start + step, offsets.stop))
        evens, weights = row_halves(split, band.k, EVEN).members[some], row_weights(split, band, some)
        sums, kept = worker.sums(np.array(evens, np.int64), weights), weights != 0
        values = map(mul, weights[kept].tolist(), sums[kept].tolist())  # a product may pass 64 bits
        yield list(map(Term, repeat("total"), _white_rows(split, band, some)[kept].tolist(), values))


def _white_rows(split: Split, band: Band, offsets: slice) -> NDArray[np.int64]:
    """Return white's board rows as masks, with the shape (units at these offsets, the band's odd halves)."""
    evens = row_halves(split, band.k, EVEN).members[offsets]
    return np.add.outer([lines_of(even, EVEN) for even in evens], [lines_of(odd, ODD) for odd in band.odd_rows])


def row_weights(split: Split, band: Band, offsets: slice) -> NDArray[np.int64]:
    """Return the weights of the row sets, with the shape (units at these offsets, the band's odd halves)."""
    even_keys = row_halves(split, band.k, EVEN).keys[offsets]
    weights = np.tile([split.odd_rows_weight(odd) for odd in band.odd_rows], (len(even_keys), 1))
    if split.swaps_halves:
        weights *= 1 + np.sign(np.subtract.outer(even_keys, [split.row_key(ODD, odd) for odd in band.odd_rows]))
    return weights


class GrowingWorkspace(Generic[AnyWorkspace]):
    """Holds the arrays that `make(growth)` allocates, and makes larger ones whenever a kernel runs out of room."""

    def __init__(self, make: Callable[[int], AnyWorkspace]) -> None:
        self._make, self._growth = make, 1
        self._workspace = make(self._growth)

    def call(self, kernel: Callable[..., int], *arguments: Any) -> None:
        """Call `kernel(arrays, *arguments)`, doubling the room and calling again for as long as it returns NO_ROOM."""
        while (outcome := kernel(self._workspace, *arguments)) == teams.NO_ROOM:
            del self._workspace  # free the old arrays first, so that memory never holds both sets
            self._growth *= 2
            self._workspace = self._make(self._growth)
        if outcome != teams.DONE:
            raise OverflowError(_OVERFLOWS[outcome])


class _BandArrays:
    """One band's workspace, and any arrays for counting by square. `is_new` is true until the first kernel call."""

    def __init__(self, split: Split, band: Band, with_squares: bool, growth: int) -> None:
        self.workspace, self.is_new = new_workspace(split, band, growth), True
        self.square_counts = new_square_counts(split.n, self.workspace) if with_squares else None


class _BandWorker:
    """Calls the kernels for the units of one band, and keeps the band's arrays between calls."""

    def __init__(self, split: Split, band: Band, squares: SquareTable | None) -> None:
        self._squares = squares
        self._arrays = GrowingWorkspace(partial(_BandArrays, split, band, squares is not None))

    def sums(self, even_rows: NDArray[np.int64], weights: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return the `sums` of a `Units` with these fields. The sum of a skipped row set is 0."""
        units = Units(even_rows, weights, np.zeros_like(weights))
        self._arrays.call(self._count, units)
        return units.sums

    def _count(self, arrays: _BandArrays, units: Units) -> int:
        """Call the kernel once and return its status. If that is DONE, add any counts by square to the table."""
        is_new, arrays.is_new = arrays.is_new, False
        if self._squares is None or arrays.square_counts is None:
            return row_sets.count(arrays.workspace, is_new, units)
        outcome = row_sets.count_by_square(arrays.workspace, is_new, units, arrays.square_counts)
        if outcome == teams.DONE:
            total = sum(map(mul, units.weights.ravel().tolist(), units.sums.ravel().tolist()))
            # Each solution has one queen in each row, so every row adds up to the total unless a count overflowed.
            if any(sum(row) != total for row in arrays.square_counts.squares.tolist()):
                raise OverflowError("a square's share of one row set passed 2^63, or a weight 2^32")
            self._squares.add(arrays.square_counts.squares)
        return outcome
