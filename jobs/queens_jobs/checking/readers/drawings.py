"""Text whose boards are drawn, one below another."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from queens_core.puzzle import InputError
from queens_jobs.checking.readers import phrases
from queens_jobs.checking.readers.model import Claim, refusal
from queens_jobs.checking.readers.source import Source
from queens_jobs.formats import grids
from queens_jobs.formats.grids import BLANK, MARKS, Row

_HEAD_LINES = 300  # of those that tell drawings from numbers
_LABEL = re.compile(r"[^:=]*[:=]|\s*#?[0-9]+\)|[\s\[]*array")
_SEVERAL_ROWS = re.compile(r"[\])], ?(array)?[\[(]")
_NOT_SQUARES = re.compile(r"[01]+\.[01]+|[qx][01]")  # a time, or a column's name
EITHER_FORM = "If each board is given both ways, choose one with --format numbers or --format grids"
_LARGEST_DRAWING = 10_000
_LONGEST_ROW = 30  # characters for each square


def _row(number: int, text: str, n: int) -> Row | None:
    """None unless the line is squares and labels, and enough of them."""
    label = _LABEL.match(text)
    row = grids.split_row(number, text[label.end() if label else 0 :].partition("dtype")[0])
    if grids.is_rule(text) or not (row.marks or row.delimiter) or grids.strange_mark(row) or grids.is_heading(row):
        return None
    if _width(row) < min(n, 3) or any(_NOT_SQUARES.fullmatch(word) for word in row.words):
        return None
    if not row.marks or not row.marks <= {"0", "1"}:
        return row
    # Digits alone must be told from columns, and from a count.
    if len(row.words) == 1:
        is_statistic = label and not re.search("[0-9]", label[0])
        return None if n <= 2 or _width(row) < n - 1 or is_statistic else row
    labelled = not MARKS.union(BLANK).issuperset("".join(row.words))
    return None if n <= 2 or (labelled and len(row.words) <= n and n not in map(len, row.words)) else row


def _width(row: Row) -> int:
    return len("".join(row.words))


def _has_a_piece(row: Row) -> bool:
    """Unlike a line of stars or of underscores, which may be an ornament."""
    among_blanks = BLANK in row.words and all(len(word) == 1 for word in row.words)
    return len(row.marks) > (0 if among_blanks else 1) or bool(row.marks & set(grids.QUEEN_MARKS + "x"))


def is_drawn_row(text: str, n: int) -> bool:
    row = _row(0, text, n)
    return row is not None and _has_a_piece(row) and (n <= _width(row) <= n + 2 or "q" in row.marks)


def _head(source: Source) -> list[Row | None]:
    """The first lines that are rows of a drawing or, as None, that could be claims in numbers."""

    def telling() -> Iterator[Row | None]:
        for number, line in source.lines():
            if len(line) < n:
                continue
            text = line.lower()
            row = _row(number, text, n) if len(text) <= _LONGEST_ROW * (n + 2) * n and n <= _LARGEST_DRAWING else None
            if row and _has_a_piece(row) and not (_width(row) >= n * n > 1 or _SEVERAL_ROWS.search(text)):
                yield row
            elif _SEVERAL_ROWS.search(text):  # the reader of brackets takes these
                yield from [None] * min(2 * n, _HEAD_LINES)
            elif len(text) > 10_000 or phrases.could_be_claim(text, n):
                yield None

    n = source.n
    return list(islice(telling(), _HEAD_LINES if n <= 100 else 3))


def is_drawn(source: Source) -> bool:
    head = _head(source)
    return 2 * head.count(None) < len(head)


def read_drawings(source: Source) -> Iterator[Claim]:
    n, rows, first_text = source.n, list[Row](), ""
    head = [row for row in _head(source) if row]
    _refuse_other_size(head, n)
    boxed = bool(head) and all(row.delimiter == "|" for row in head)
    marks, last_bar = {mark for row in head for mark in "".join(row.words)}, -1
    for number, line in source.lines():
        text = line.lower()
        if bar := _bar(number, text, n, marks, boxed):
            if not rows and number == last_bar + 1:
                raise refusal(number, line, "these may be rules, or rows with no queen; expected a queen in each row")
            last_bar = number
            if not rows:
                continue
        if row := bar or _row(number, text, n):
            if bar or _has_a_piece(row) or _is_empty_row(row, n, boxed):
                first_text = first_text if rows else line
                rows.append(row)
            if len(rows) == n:
                yield _claim(rows, first_text)
                rows = []
        elif not _is_trimming(text):
            if _could_be_row(text, n) or (phrases.could_be_claim(text, n) and source.chosen is None):
                raise refusal(number, line, f"expected a drawn row of {n} squares, or a title. {EITHER_FORM}")
            if not phrases.COMMENT.match(text):
                _refuse_unfinished(rows, first_text, n)
            source.account.leave_out(f"line {number}")
    _refuse_unfinished(rows, first_text, n)


def _bar(number: int, text: str, n: int, marks: set[str], boxed: bool) -> Row | None:
    """A line of n free squares that might as well be a rule. It is a row inside a board, and a rule between two."""
    row = grids.split_row(number, text)
    squares = "".join(row.words)
    is_bar = len(squares) == n > 2 and len(set(squares)) == 1 and squares[0] in marks and not boxed
    return row if is_bar and (squares[0] in ("-", BLANK) or (len(row.words) == 1 and squares[0] in "*_")) else None


def _is_empty_row(row: Row, n: int, boxed: bool) -> bool:
    """For any other line of one mark, or of blank cells."""
    if boxed:
        return row.delimiter == "|"
    width = len("".join(row.words).replace(BLANK, ""))
    is_ornament = len(row.words) == 1 and row.marks <= {"*", "_", "#"}
    return not is_ornament and (width == n or (len(row.words) > 1 and abs(width - n) == 1))


def _claim(rows: list[Row], first_text: str) -> Claim:
    n = len(rows)
    claim = phrases.drawn_claim(rows[0].line, grids.squares_of(rows), n)
    evenly_spaced = len({lower.line - upper.line for upper, lower in pairwise(rows)}) <= 1
    if not evenly_spaced and len(set(claim.columns)) < n:  # so these rows may well belong to two boards
        raise refusal(
            rows[0].line, first_text, f"expected the {n} rows of the board that begins here to stand together"
        )
    return claim


def _is_trimming(text: str) -> bool:
    """A rule, a bracket, or the letters of the columns."""
    row = grids.split_row(0, text)
    return grids.is_rule(text) or set(row.words) <= {BLANK} or grids.is_heading(row)


def _could_be_row(text: str, n: int) -> bool:
    marks = "".join(grids.split_row(0, text).words).replace(BLANK, "")
    return len(marks) == n > 2 and 2 * sum(mark in MARKS for mark in marks) > n and not marks.isdigit()


def _refuse_other_size(head: list[Row], n: int) -> None:
    if not head or n == 1:
        return
    widths = [len(row) for start in range(0, len(head), n) for row in grids.squares_of(head[start : start + n])]
    if n not in widths:
        advice = "Put the boards one below another" if widths[0] % n == 0 else "Check N"
        raise InputError(f"line {head[0].line}: the drawn rows have {widths[0]} squares, but N is {n}. {advice}")


def _refuse_unfinished(rows: list[Row], text: str, n: int) -> None:
    if rows:
        raise refusal(rows[0].line, text, f"the board that begins here has {len(rows)} rows, not {n}")
