"""Turn records into claims.

A record that could be a board is never dropped silently: it becomes a claim, or the whole file is refused. Records that
are skipped are noted in the `Account`, except for decoration such as dividing lines.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import eq
from typing import Any

from queens_jobs.formats import grids
from queens_jobs.formats.notation import Series
from queens_jobs.formats.templates import BLANK, Outline, counts_off, differ_by_an_item, split_numbers, whole
from queens_jobs.formats.text import shown
from queens_jobs.solver_output.readers.claims import Account, Claim, ClaimArray, Record, claim_of_series, refusal
from queens_jobs.solver_output.readers.drawings import squares_in
from queens_jobs.solver_output.readers.layout import BARE, COMMENT, Layout, blanked
from queens_jobs.solver_output.readers.series import Scan, is_like_a_board, scan
from queens_jobs.solver_output.readers.wrapped import WrappedBoard

# A line that is shortened with "...", as NumPy and pandas print a long array.
_ELLIPSIS = re.compile(r"(?>[^a-z]*?(?<![^\s\[,])\.\.\.?(?![^\s,\]]))[^a-z]*")
# Only digits and punctuation, after at most one word that announces a board: "solution 1: 1302".
_LABELLED_DIGITS = re.compile(r"\W*+(solution|board|answer)?[\W\d]*")
_NESTED = re.compile(r"(\[[\[(]|\(\().*")  # the rest of an outline, from where a list of lists opens
_NEXT_ITEM = re.compile(r"\]\[|\)\(")  # where one inner list closes and the next one opens
_ADVICE = "If each board is given both ways, choose --format numbers or --format grids; for other forms, give --pattern"


class RecordReader:
    """Turns the records of one file into claims, given the file's layout.

    If `is_drawn` is True, only drawn grids are read. If it is False, they are skipped. With None, every board is read.
    """

    def __init__(self, n: int, layout: Layout, account: Account, is_drawn: bool | None = None) -> None:
        self._n, self._layout, self._account, self._is_drawn = n, layout, account, is_drawn
        self._claims, self._last = 0, Claim(-1)  # the number of claims so far, and the latest claim
        self._wrapped = WrappedBoard(n, layout)
        self._remainder: _Remainder | None = None
        self._has_axis = False  # whether the drawings have a line of column numbers
        self._size_line: Record | None = None

    def read(self, items: Iterable[Any]) -> Iterator[Claim | ClaimArray]:
        """Yield the claims in the records. An item that is already a claim or a `ClaimArray` is passed on."""
        for item in items:
            for claim in self._claims_in(item) if isinstance(item, Record) else [item]:
                if isinstance(claim, ClaimArray) or not self._is_last_in_another_form(claim):
                    self._claims += len(claim.lines) if isinstance(claim, ClaimArray) else 1
                    self._remainder = None
                    yield claim
        self._wrapped.finish()
        if self._size_line and whole(self._size_line.text.split()[1]) != self._claims:
            raise refusal(self._size_line, "this may be a board that is cut short; if it is not, give --pattern")
        last_number = self._remainder and self._remainder.lone_number
        if last_number and self._claims:
            number = whole(last_number.text.strip())
            if number is None or (number not in (self._claims, self._n) and number != self._account.total()):
                raise refusal(last_number, "this is not the number of boards; is the last board cut short?")

    def _claims_in(self, record: Record) -> list[Claim]:
        """Return the claims that a record holds, or the claim of a wrapped board that the record completes."""
        n, layout, scanned = self._n, self._layout, scan(record.text, self._n)
        dots_may_be_squares = n <= 3 or layout.kind == "rows"
        if not dots_may_be_squares and self._is_drawn is None and _ELLIPSIS.fullmatch(scanned.text):
            raise refusal(record, "the ... stands for solutions that were not printed; save them all")
        if layout.is_wrapped and (items := self._wrapped.part_in(scanned)):
            return self._wrapped.add(record, items)
        is_line = not record.key  # and not a table's cell or a JSON value
        if is_line and self._is_ignored(scanned):
            self._account.leave_out(record)
            return []
        is_at_start = not self._claims and not self._size_line
        if is_line and is_at_start and _is_size_line(scanned, n):
            self._size_line = record
            self._account.leave_out(record)
            return []
        fits_layout = record.key == layout.key and (not is_line or scanned.outline == layout.outline)
        boards = self._boards(record, scanned, fits_layout)
        may_be_the_count = is_line and scanned.outline == BARE and len(scanned.numbers) <= 1
        if fits_layout and not boards and not may_be_the_count:
            return [Claim(record.line, fault=f"{shown(record.text) or 'a blank'} is not a board")]
        if not boards:
            self._skip(record, scanned)
        elif fits_layout and boards[0].kind == "numbers":
            boards = [one._replace(items=one.items[layout.before : one.size - layout.after]) for one in boards]
        if len(boards) == 1 and boards[0].kind in ("numbers", "pairs") and n > 1:
            self._account.skip_numbers(record.line, scanned.numbers, boards[0].items)
        return [claim_of_series(record.line, series, n) for series in boards]

    def _is_ignored(self, scanned: Scan) -> bool:
        """Return whether a line is a comment, a heading of column numbers, or a kind of board that was not chosen."""
        n, has_drawings = self._n, self._layout.kind == "rows"
        is_sat_solver_comment = has_drawings and re.match(r"c(\s|$)", scanned.text)
        if COMMENT.match(scanned.text) or is_sat_solver_comment:
            return True
        if self._is_drawn is not None and scanned.series:
            are_grid_rows = (series.kind == "rows" and series.size < n for series in scanned.series)
            return all(is_grid_row != self._is_drawn for is_grid_row in are_grid_rows)
        numbers_the_columns = len(scanned.numbers) == n >= 3 and counts_off(scanned.numbers)
        if not numbers_the_columns:
            return False
        if has_drawings and self._layout.is_wrapped and self._claims <= 1:
            self._has_axis = True  # the first drawing has column numbers, so the later ones may have them too
        heads_lines_with_counters = self._claims == 0 and self._layout.before > 0
        return self._has_axis or heads_lines_with_counters

    def _boards(self, record: Record, scanned: Scan, fits_layout: bool) -> list[Series]:
        """Return the record's series that are to be judged as boards.

        A record that `fits_layout` is written as the claims are, so it should hold a board, even one of the wrong size.
        """
        n, layout, found = self._n, self._layout, scanned.series
        is_line_of_digits = not record.key and _LABELLED_DIGITS.fullmatch(scanned.text)
        expects_digits = fits_layout and layout.kind == "digits"
        if not (is_line_of_digits or expects_digits):  # then a long number is a statistic, such as a seed
            found = [series for series in found if series.kind != "digits"]
        boards = [series for series in found if is_like_a_board(series, n)]
        if len(boards) > 1:  # the record is a list of boards, so every series in it is a claim
            boards = found
        elif fits_layout and found and not boards:
            longest = max(found, key=lambda series: series.size)
            may_be_the_count = longest.kind == "digits" and layout.kind != "digits"
            boards = [] if may_be_the_count else [longest]
        for series in boards:
            self._refuse_unless_claim(record, series, may_have_wrong_size=fits_layout or len(boards) > 1)
        if _has_inner_list_without_board(scanned, boards):
            raise refusal(record, f"expected {n} columns in each item of this list")
        if len(boards) == 1 and self._may_have_another_item(scanned, boards[0]):
            raise refusal(record, "it is not clear where this board begins and ends; say so with --pattern")
        has_other_series = 0 < len(boards) < len(found)
        if has_other_series and scanned.outline != layout.outline:
            self._account.leave_out(record, "a part of ")
        return boards

    def _refuse_unless_claim(self, record: Record, series: Series, may_have_wrong_size: bool) -> None:
        n = self._n
        if series.kind == "digits" and n >= 10:
            raise refusal(record, "digits run together are ambiguous for n of 10 or more")
        if series.kind == "digits" and series.size == n - 1:
            cause = "A spreadsheet drops a leading 0 unless the column is text"
            raise refusal(record, f"{series.items} is a digit short. {cause}")
        is_claim = series.size == n or (series.size > 1 and may_have_wrong_size)
        if self._layout.is_wrapped or not is_claim:
            expected = f"expected a board of {n} queens as the others are written, or a title"
            raise refusal(record, f"{expected}. {_ADVICE}")

    def _may_have_another_item(self, scanned: Scan, board: Series) -> bool:
        """Return whether a word or a number next to the board may be a part of the board."""
        layout = self._layout
        has_usual_outline = scanned.outline == layout.outline
        if board.stray is not None:  # a word that all the boards have may be a label or a remark
            return bool(board.stray) and board.size == self._n and has_usual_outline
        if board.kind == "numbers" and _is_followed_by_a_column(scanned, board, self._n):
            return True
        has_word = board.kind == "numbers" and board.size > len(scanned.numbers)
        is_invalid_anyway = has_word or board.size != self._n
        if is_invalid_anyway or layout.outline is None:
            return False
        if board.kind == "names" and has_usual_outline:
            return blanked(scanned).count(BLANK) != layout.template.count(BLANK)
        return differ_by_an_item(scanned.outline, layout.outline)

    def _is_last_in_another_form(self, claim: Claim) -> bool:
        """Return whether a line gives one board both in numbers and as a drawing. Pass each claim once, in order."""
        last, self._last = self._last, claim
        is_other_form = last.line == claim.line and last.drawn != claim.drawn
        if not is_other_form or len(last.columns) != len(claim.columns):
            return False
        self._last = Claim(-1)
        return {one - other for one, other in zip(last.columns, claim.columns, strict=True)} in ({0}, {1}, {-1})

    def _skip(self, record: Record, scanned: Scan) -> None:
        """Skip a record that holds no board. Refuse the file if the record may belong to a board after all."""
        row = grids.split_row(0, scanned.text)
        if not record.key:
            is_after_a_board = bool(self._claims) and not self._wrapped.records
            self._remainder = self._remainder or _Remainder(self._n, self._layout)
            self._remainder.add(record, scanned, squares_in(row), is_after_a_board)
        self._account.note(record.key, scanned.text, self._n)
        is_decoration = not record.key and (not squares_in(row) or grids.is_rule(scanned.text) or grids.is_heading(row))
        if not is_decoration:
            self._wrapped.refuse_if_begun()
            self._account.leave_out(record)


class _Remainder:
    """The lines that were skipped since the last claim. They are watched for a board in an unknown form."""

    def __init__(self, n: int, layout: Layout) -> None:
        self._n, self._layout = n, layout
        # The last line that holds only a number. It is either the number of boards, or a board that was cut short.
        self.lone_number: Record | None = None
        # For each outline, the number of lines that may be one row of a board.
        self._outlines: Counter[Outline] = Counter()
        # For each outline without its words, the possible columns in its lines. A line with no column resets the set.
        self._columns: dict[Outline, set[int | None]] = {}

    def add(self, record: Record, scanned: Scan, squares: str, is_after_a_board: bool) -> None:
        """Note a skipped line. Refuse the file if the line, alone or with the earlier ones, may be a board."""
        n, layout = self._n, self._layout
        has_one_odd_mark = len(squares) == n > 3 and max(Counter(squares).values()) == n - 1
        if has_one_odd_mark and not squares.isdecimal():
            raise refusal(record, f"expected a drawn row of {n} squares with Q for a queen, or a title")
        is_shortened_claim = len(scanned.numbers) > 1 and _is_cut_from(layout.template, scanned)
        if _has_label_of_claims(scanned, layout.outline or ()) or is_shortened_claim:
            raise refusal(record, f"this is written as the claims are, but expected {n} columns")
        columns = {value for value in map(whole, scanned.numbers) if value is not None and 0 <= value <= n}
        may_begin_a_board = bool(columns) or layout.kind == "digits"
        if scanned.outline == layout.outline == BARE and may_begin_a_board:
            self.lone_number = record

        punctuation = tuple(word for word in scanned.outline if not word.isalpha())
        seen = self._columns.get(punctuation, set()) | columns if columns else set()
        self._columns[punctuation] = seen
        has_drawn_row = any(series.kind == "rows" for series in scanned.series)
        if columns or (is_after_a_board and has_drawn_row):
            self._outlines[scanned.outline] += 1
        mixes_bases = {0, n} <= seen  # a board's columns run from 0 to n - 1, or from 1 to n
        has_most_columns = len(seen) >= max(4, n - 1) and not mixes_bases
        has_a_line_for_each_row = self._outlines[scanned.outline] >= max(3, n)
        if has_most_columns or has_a_line_for_each_row:
            raise refusal(record, f"this and the lines before it may be a board in an unknown form. {_ADVICE}")


def _has_label_of_claims(scanned: Scan, outline: Outline) -> bool:
    """Return whether a line begins and ends as the claims do, whose outline is `outline`.

    The label is the outline before its last series. It must be distinctive, as "qs = [" and "solution 5:" are.
    """
    last_series = max((index for index, word in enumerate(outline) if word == BLANK), default=0)
    label = outline[:last_series]
    ends_with_bracket = label[-1:] in (("[",), ("(",), ("{",))
    is_word_with_counter = BLANK in label and label[0].isalpha()
    if not (ends_with_bracket or is_word_with_counter):
        return False
    return scanned.outline[: len(label)] == label and outline[-1] in (BLANK, scanned.outline[-1])


def _has_inner_list_without_board(scanned: Scan, boards: list[Series]) -> bool:
    """Return whether the record is a list of lists in which some inner list is no board, as in "[[1, 3, 0, 2], []]"."""
    if not boards or boards[0].kind != "numbers":
        return False
    nested = _NESTED.search("".join(scanned.outline))
    return nested is not None and len(_NEXT_ITEM.findall(nested[0])) >= len(boards)


def _is_followed_by_a_column(scanned: Scan, board: Series, n: int) -> bool:
    """Return whether only words separate a board from one more possible column, as in "1, 3, 0, 2 and 1"."""
    later = scanned.numbers[board.start + board.size :]
    if not later or whole(later[0]) not in range(n + 1):
        return False
    between = split_numbers(scanned.text)[0][-len(later) - 1]
    return re.fullmatch(r"[a-z ,;]+", between) is not None


def _is_size_line(scanned: Scan, n: int) -> bool:
    """Return whether a line is just n and one more number, as "8 92" is. That may be the number of boards."""
    return n > 3 and re.fullmatch(rf"\s*{n}\s+[0-9]+\s*", scanned.text) is not None


def _is_cut_from(template: str, scanned: Scan) -> bool:
    """Return whether a line is the claims' template without its end or middle: "[3, 1] 0.02" for "[0, 0, 0, 0] 0"."""
    own = blanked(scanned)
    rest = own[sum(takewhile(bool, map(eq, own, template))) :]  # from the first difference on
    lacks_the_end = not rest
    lacks_the_middle = scanned.outline != BARE and len(own) < len(template) and template.endswith(rest)
    return lacks_the_end or lacks_the_middle
