"""From records to claims. Whatever could be a board is judged, or the file is refused; all else is accounted for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from operator import eq
from typing import Any

from queens_jobs.formats import grids
from queens_jobs.formats.templates import BLANK, Outline, counts_off, differ_by_an_item, split_numbers, whole
from queens_jobs.solver_output.readers.claims import Account, Batch, Claim, Record, refusal, shown
from queens_jobs.solver_output.readers.drawings import is_bar, is_empty_row_like, squares_in
from queens_jobs.solver_output.readers.layout import BARE, COMMENT, Layout, blanked, longest_numbers, pair_gap
from queens_jobs.solver_output.readers.series import Scan, Series, claim_of_series, is_like_a_board, scan

_ELLIPSIS = re.compile(r"(?>[^a-z]*?(?<![^\s\[,])\.\.\.?(?![^\s,\]]))[^a-z]*")
_LABELLED_DIGITS = re.compile(r"\W*+(solution|board|answer)?[\W\d]*")
_NESTED = re.compile(r"(\[[\[(]|\(\().*")
_NEXT_ITEM = re.compile(r"\]\[|\)\(")
_ADVICE = "If each board is given both ways, choose --format numbers or --format grids; for other forms, give --pattern"


class RecordReader:
    def __init__(self, n: int, layout: Layout, account: Account, is_drawn: bool | None = None) -> None:
        """If the user says whether the list `is_drawn`, the other form is left out."""
        self._n, self._layout, self._account, self._is_drawn = n, layout, account, is_drawn
        self._claims, self._last = 0, Claim(-1)
        self._wrapped = _WrappedBoard(n, layout)
        self._remainder: _Remainder | None = None
        self._has_axis = False
        self._size_line: Record | None = None

    def read(self, items: Iterable[Any]) -> Iterator[Claim | Batch]:
        """Each item is a record, or else a claim or a batch already."""
        for item in items:
            for claim in self._claims_in(item) if isinstance(item, Record) else [item]:
                if isinstance(claim, Batch) or not self._is_last_in_another_form(claim):
                    self._claims += len(claim.lines) if isinstance(claim, Batch) else 1
                    self._remainder = None
                    yield claim
        self._wrapped.finish()
        if self._size_line and whole(self._size_line.text.split()[1]) != self._claims:
            raise refusal(self._size_line, "this may be a board that is cut short; if it is not, give --pattern")
        count = self._remainder and self._remainder.count
        if count and self._claims and whole(count.text.strip()) not in (self._claims, self._n):
            raise refusal(count, "this is no count of the boards; is the last one cut short?")

    def _claims_in(self, record: Record) -> list[Claim]:
        n, layout, scanned = self._n, self._layout, scan(record.text, self._n)
        if n > 3 and layout.kind != "rows" and _ELLIPSIS.fullmatch(scanned.text) and self._is_drawn is None:
            raise refusal(record, "the ... stands for solutions that were not printed; save them all")
        if layout.is_wrapped and (items := self._wrapped.part_in(scanned)):
            return self._wrapped.add(record, items)
        if not record.key and self._is_passed_over(scanned):
            self._account.leave_out(record)
            return []
        if not (record.key or self._claims or self._size_line) and _is_size_line(scanned, n):
            self._size_line = record
            self._account.leave_out(record)
            return []
        is_marked = record.key == layout.key and (bool(record.key) or scanned.outline == layout.outline)
        boards = self._boards(record, scanned, is_marked)
        if is_marked and not boards and (record.key or scanned.outline != BARE or len(scanned.numbers) > 1):
            return [Claim(record.line, fault=f"{shown(record.text) or 'a blank'} is not a board")]
        if not boards:
            self._leave_out(record, scanned)
        elif is_marked and boards[0].kind == "numbers":
            boards = [one._replace(items=one.items[layout.before : one.size - layout.after]) for one in boards]
        if len(boards) == 1 and boards[0].kind in ("numbers", "pairs") and n > 1:
            self._account.skip_numbers(record.line, scanned.numbers, boards[0].items)
        return [claim_of_series(record.line, series, n) for series in boards]

    def _is_passed_over(self, scanned: Scan) -> bool:
        """A comment; the form that the user did not choose; or the numbers of the columns, as a heading."""
        is_rows = self._layout.kind == "rows"
        if COMMENT.match(scanned.text) or (is_rows and re.match(r"c(\s|$)", scanned.text)):  # as a SAT solver's
            return True
        if self._is_drawn is not None and scanned.series:
            return all((one.kind == "rows" and one.size < self._n) != self._is_drawn for one in scanned.series)
        if len(scanned.numbers) != self._n or self._n < 3 or not counts_off(scanned.numbers):
            return False
        if is_rows and self._layout.is_wrapped and self._claims <= 1:  # then each drawing may have one
            self._has_axis = True
        return self._has_axis or (self._claims == 0 and self._layout.before > 0)

    def _boards(self, record: Record, scanned: Scan, is_marked: bool) -> list[Series]:
        n, found = self._n, scanned.series
        is_plain = not record.key and _LABELLED_DIGITS.fullmatch(scanned.text)
        if not (is_plain or (is_marked and self._layout.kind == "digits")):
            found = [series for series in found if series.kind != "digits"]  # a statistic
        boards = [series for series in found if is_like_a_board(series, n)]
        if len(boards) > 1:  # a list of boards, so all that is in it is one
            boards = found
        elif is_marked and found and not boards:
            longest = max(found, key=lambda series: series.size)
            boards = [] if longest.kind == "digits" != self._layout.kind else [longest]  # not the count
        for series in boards:
            if series.kind == "digits" and n >= 10:
                raise refusal(record, "digits run together are ambiguous for n of 10 or more")
            if series.kind == "digits" and series.size == n - 1:
                cause = "A spreadsheet drops a leading 0 unless the column is text"
                raise refusal(record, f"{series.items} is a digit short. {cause}")
            is_claim = series.size == n or (series.size > 1 and (is_marked or len(boards) > 1))
            if self._layout.is_wrapped or not is_claim:
                expected = f"expected a board of {n} queens as the others are written, or a title"
                raise refusal(record, f"{expected}. {_ADVICE}")
        nested = boards and boards[0].kind == "numbers" and _NESTED.search("".join(scanned.outline))
        if nested and len(_NEXT_ITEM.findall(nested[0])) >= len(boards):
            raise refusal(record, f"expected {n} columns in each item of this list")
        if len(boards) == 1 and self._may_have_another_item(scanned, boards[0]):
            raise refusal(record, "it is not clear where this board begins and ends; say so with --pattern")
        if 0 < len(boards) < len(found) and scanned.outline != self._layout.outline:
            self._account.leave_out(record, "a part of ")
        return boards

    def _may_have_another_item(self, scanned: Scan, board: Series) -> bool:
        """Return whether a word or a number next to the board may be a part of it."""
        if board.stray is not None:  # a word that all the boards have may be a label or a remark
            return bool(board.stray) and board.size == self._n and scanned.outline == self._layout.outline
        if board.kind == "numbers" and (rest := scanned.numbers[board.start + board.size :]):
            is_column = whole(rest[0]) in range(self._n + 1)
            if is_column and re.fullmatch(r"[a-z ,;]+", split_numbers(scanned.text)[0][-len(rest) - 1]):
                return True  # as in "1, 3, 0, 2 and 1"
        has_word = board.kind == "numbers" and board.size > len(scanned.numbers)  # so it is invalid in any case
        if has_word or board.size != self._n or self._layout.outline is None:
            return False
        if board.kind == "names" and scanned.outline == self._layout.outline:
            return blanked(scanned).count(BLANK) != self._layout.template.count(BLANK)
        return differ_by_an_item(scanned.outline, self._layout.outline)

    def _is_last_in_another_form(self, claim: Claim) -> bool:
        """A record may give its board in numbers, and once more as a picture."""
        last, self._last = self._last, claim
        if last.line != claim.line or last.drawn == claim.drawn or len(last.columns) != len(claim.columns):
            return False
        self._last = Claim(-1)
        return {one - other for one, other in zip(last.columns, claim.columns, strict=True)} in ({0}, {1}, {-1})

    def _leave_out(self, record: Record, scanned: Scan) -> None:
        row = grids.split_row(0, scanned.text)
        if not record.key:
            self._remainder = self._remainder or _Remainder(self._n, self._layout)
            self._remainder.add(record, scanned, squares_in(row), bool(self._claims) and not self._wrapped.records)
        self._account.note(record.key, scanned.text, self._n)
        if record.key or (squares_in(row) and not grids.is_rule(scanned.text) and not grids.is_heading(row)):
            self._wrapped.refuse_if_begun()
            self._account.leave_out(record)


class _WrappedBoard:
    """The board that is being gathered from several records."""

    def __init__(self, n: int, layout: Layout) -> None:
        self._n, self._layout = n, layout
        self.records: list[Record] = []
        self._items: list[Any] = []
        self._last_row = grids.Row(0, [], "")
        self._shape: list[int] = []  # how many items each record gave
        self._first_shape: list[int] = []
        self._lone: Record | None = None  # where the only board so far begins

    def part_in(self, scanned: Scan) -> Sequence[Any]:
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
        is_inside = self.records and len(squares_in(row)) == self._n
        return [row] if is_inside or is_empty_row_like(row, self._last_row) else ()

    def add(self, record: Record, items: Sequence[Any]) -> list[Claim]:
        """The claim, once it is whole."""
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
        if len({second.line - first.line for first, second in pairwise(records)}) > 1:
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


class _Remainder:
    """The lines since the last claim. They must not be a board in an unknown form."""

    def __init__(self, n: int, layout: Layout) -> None:
        self._n, self._layout = n, layout
        self.count: Record | None = None  # a bare number: either the count, or a board that was cut off
        self._outlines: Counter[Outline] = Counter()  # of those with a number that could be a column
        self._columns: dict[Outline, set[int | None]] = {}  # those numbers, for lines that differ only in their words

    def add(self, record: Record, scanned: Scan, squares: str, is_after_a_board: bool) -> None:
        n, outline = self._n, self._layout.outline or ()
        if len(squares) == n > 3 and max(Counter(squares).values()) == n - 1 and not squares.isdecimal():
            raise refusal(record, f"expected a drawn row of {n} squares with Q for a queen, or a title")
        label = outline[: max((index for index, word in enumerate(outline) if word == BLANK), default=0)]
        is_telling = label[-1:] in (("[",), ("(",), ("{",)) or (BLANK in label and label[0].isalpha())
        has_label = (
            is_telling and scanned.outline[: len(label)] == label and outline[-1] in (BLANK, scanned.outline[-1])
        )
        if has_label or (len(scanned.numbers) > 1 and _is_cut_from(self._layout.template, scanned)):
            raise refusal(record, f"this is written as the claims are, but expected {n} columns")
        columns = {value for value in map(whole, scanned.numbers) if value is not None and 0 <= value <= n}
        if scanned.outline == outline == BARE and (columns or self._layout.kind == "digits"):
            self.count = record
        signs = tuple(word for word in scanned.outline if not word.isalpha())
        self._columns[signs] = self._columns.get(signs, set()) | columns if columns else set()
        if columns or (is_after_a_board and any(series.kind == "rows" for series in scanned.series)):
            self._outlines[scanned.outline] += 1
        are_a_board = len(self._columns[signs]) >= max(4, n - 1) and not {0, n} <= self._columns[signs]
        if are_a_board or self._outlines[scanned.outline] >= max(3, n):
            raise refusal(record, f"this and the lines before it may be a board in an unknown form. {_ADVICE}")


def _is_size_line(scanned: Scan, n: int) -> bool:
    """Return whether a line holds only n and one more number, which must then be the number of boards."""
    return n > 3 and re.fullmatch(rf"\s*{n}\s+[0-9]+\s*", scanned.text) is not None


def _is_cut_from(template: str, scanned: Scan) -> bool:
    """Whether it is written as that template without its end; or without a stretch, as before a time."""
    own = blanked(scanned)
    rest = own[sum(takewhile(bool, map(eq, own, template))) :]  # from the first difference on
    return not rest or (scanned.outline != BARE and len(own) < len(template) and template.endswith(rest))
