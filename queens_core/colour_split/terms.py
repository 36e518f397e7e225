"""Compute the terms of a count by colour split, by calling the kernels on a range of units.

A weight is how many symmetric cases a computed case stands for. Each row set gives one term of the total, unless its
weight is 0. Each opening (a prefix of the half-turn search) gives two terms, for the solutions that a 180-degree and a
90-degree rotation leave unchanged. The solutions on each square can be counted too.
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

    The first queen of an opening is left of the middle, so the counts are doubled for the left-right reflections,
    except for the empty opening of n=1. The terms are "half_turn" and "quarter_turn", both stored under `index`.
    """
    half_turns = quarter_turns = 0
    for more in product(range(n), repeat=max(0, n // 2 - len(opening) - _HALF_TURN_SLICE)):
        halves, quarters = half_turn.count_symmetric(n, np.array((*opening, *more), np.int64), *half_turn.new_scratch())
        half_turns, quarter_turns = half_turns + halves, quarter_turns + quarters
        yield []
    mirror = 2 if opening else 1
    yield [Term("half_turn", index, mirror * half_turns), Term("quarter_turn", index, mirror * quarter_turns)]


def _band_terms(split: Split, band: Band, offsets: range, squares: SquareTable | None) -> Iterator[list[Term]]:
    """Yield the terms of the band's units at these offsets, as one list for about `CALL_SECONDS` of work.

    A list covers at least one unit, however long that takes. If `squares` is given, the weighted number of solutions on
    each square is added to it.
    """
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
    """Return how many row sets each row set of some units stands for by symmetry, or 0 if it is skipped.

    `offsets` selects the units by their positions in `band`. A unit pairs one even half of rows with each of the band's
    odd halves. The array has a row for each selected unit, and a column for each odd half.
    """
    even_keys = row_halves(split, band.k, EVEN).keys[offsets]
    weights = np.tile([split.odd_rows_weight(odd) for odd in band.odd_rows], (len(even_keys), 1))
    if split.swaps_halves:
        weights *= 1 + np.sign(np.subtract.outer(even_keys, [split.row_key(ODD, odd) for odd in band.odd_rows]))
    return weights


class GrowingWorkspace(Generic[AnyWorkspace]):
    """Holds a kernel's arrays for one band, and replaces them with larger ones whenever the kernel runs out of room.

    `make(growth)` allocates the arrays, with `growth` times the estimated room for lists of placements.
    """

    def __init__(self, make: Callable[[int], AnyWorkspace]) -> None:
        self._make, self._growth = make, 1
        self._workspace = make(self._growth)

    def call(self, kernel: Callable[..., int], *arguments: Any) -> None:
        """Call `kernel(arrays, *arguments)`, doubling the room and calling again for as long as it returns NO_ROOM.

        Raise OverflowError if the kernel reports that a number may have overflowed.
        """
        while (outcome := kernel(self._workspace, *arguments)) == teams.NO_ROOM:
            del self._workspace  # free the old arrays first, so that memory never holds both sets
            self._growth *= 2
            self._workspace = self._make(self._growth)
        if outcome != teams.DONE:
            raise OverflowError(_OVERFLOWS[outcome])


class _BandArrays:
    """One band's kernel workspace and, if `with_squares`, the arrays for counting the solutions on each square.

    `growth` multiplies the estimated room for lists of placements. `is_new` is true until the first kernel call.
    """

    def __init__(self, split: Split, band: Band, with_squares: bool, growth: int) -> None:
        self.workspace, self.is_new = new_workspace(split, band, growth), True
        self.square_counts = new_square_counts(split.n, self.workspace) if with_squares else None


class _BandWorker:
    """Calls the kernels for the units of one band, and keeps the band's arrays between calls."""

    def __init__(self, split: Split, band: Band, squares: SquareTable | None) -> None:
        self._squares = squares
        self._arrays = GrowingWorkspace(partial(_BandArrays, split, band, squares is not None))

    def sums(self, even_rows: NDArray[np.int64], weights: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return each row set's number of solutions, weighted by the symmetries of the columns but not by `weights`.

        `even_rows` has the even half of white's rows for each unit. `weights` and the result have the shape (units, the
        band's odd halves). A row set whose element of `weights` is 0 is skipped, and its result is 0.
        """
        units = Units(even_rows, weights, np.zeros_like(weights))
        self._arrays.call(self._count, units)
        return units.sums

    def _count(self, arrays: _BandArrays, units: Units) -> int:
        """Call the kernel once to fill `units.sums`, and return its status: DONE, NO_ROOM or an overflow.

        If squares are counted and the status is DONE, add their counts to the worker's table. Raise OverflowError if
        the counts of some board row do not add up to the weighted total.
        """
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
