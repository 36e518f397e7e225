"""Collect a board that is wrapped over several lines: a drawn grid, one pair per line, or a few columns per line."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from queens_jobs.formats import grids
from queens_jobs.formats.notation import Series
from queens_jobs.solver_output.readers.claims import Claim, Record, claim_of_series, refusal
from queens_jobs.solver_output.readers.drawings import is_bar, is_empty_row_like, squares_in
from queens_jobs.solver_output.readers.layout import BARE, Layout, longest_numbers, pair_gap
from queens_jobs.solver_output.readers.series import Scan


class WrappedBoard:
    """Collects the items of one board after another from consecutive records. All boards must be wrapped alike."""

    def __init__(self, n: int, layout: Layout) -> None:
        self._n, self._layout = n, layout
        self.records: list[Record] = []  # the records of the unfinished board
        self._items: list[Any] = []
        self._last_row = grids.Row(0, [], "")
        self._shape: list[int] = []  # how many items each record gave
        self._first_shape: list[int] = []
        self._lone: Record | None = None  # the first record of the first board, until there is a second board

    def part_in(self, scanned: Scan) -> Sequence[Any]:
        """Return the items (columns, a pair or a drawn row) that a line would add to the board. Pass them to `add`.

        A drawn row is remembered, to tell a later row with no queen from a dividing line.
        """
        layout = self._layout
        if layout.kind == "numbers":
            return longest_numbers(scanned) if scanned.outline in (layout.outline, BARE) else ()
        if layout.kind == "pairs":
            return [scanned.numbers] if len(scanned.numbers) == 2 and pair_gap(scanned) == layout.pair_gap else ()
        if [(series.kind, series.size) for series in scanned.series] != [("rows", 1)]:
            return ()
        (row,) = scanned.series[0].items
        if not is_bar(row, self._n):
            self._last_row = row
            return [row]
        # A row with no queen may be a mere dividing line. It counts inside a board, or if it resembles the last row.
        is_inside = self.records and len(squares_in(row)) == self._n
        return [row] if is_inside or is_empty_row_like(row, self._last_row) else ()

    def add(self, record: Record, items: Sequence[Any]) -> list[Claim]:
        """Add a record's items, and return the claim if they complete the board."""
        if self._layout.kind == "rows" and len(squares_in(items[0])) >= max(2 * self._n, 8):
            raise refusal(record, f"expected a row of {self._n} squares. Check N, and put the boards one below another")
        self.records.append(record)
        self._items += items
        self._shape.append(len(items))
        if len(self._items) > self._n:
            self.refuse_if_begun()
        if len(self._items) < self._n:
            return []
        records, series = self.records, Series(self._layout.kind, self._items)
        shape, self._lone = self._shape, None if self._first_shape else records[0]
        self.records, self._items, self._shape, self._first_shape = [], [], [], self._first_shape or shape
        if shape != self._first_shape:
            raise refusal(records[0], "the board that begins here is not wrapped as the first one is; give --pattern")
        line_spacings = {second.line - first.line for first, second in pairwise(records)}
        if len(line_spacings) > 1:
            raise refusal(records[0], "the lines of the board that begins here do not stand together")
        return [claim_of_series(records[0].line, series, self._n)]

    def finish(self) -> None:
        self.refuse_if_begun()
        if self._lone and self._layout.kind == "numbers" and len(self._first_shape) == 2:
            raise refusal(self._lone, "this may be one wrapped board, or two that are cut short; give --pattern")

    def refuse_if_begun(self) -> None:
        if self.records:
            found = f"{len(self._items)} {self._layout.kind}"
            raise refusal(self.records[0], f"the board that begins here has {found}, not {self._n}")
