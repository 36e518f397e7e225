"""Find the drawn rows, such as ". Q . .", in a line of text, and turn n drawn rows into a claim.

A *mark* is a character that stands for a square. A `Row` is one drawn row of a board, split into words. A *blank cell*
is a square that is drawn as a space, as in "| |Q| |". A *bar* is a row that may be only a dividing line.
"""

import re
from collections import Counter
from collections.abc import Sequence

from queens_jobs.formats import grids
from queens_jobs.formats.grids import MARKS, Row
from queens_jobs.solver_output.readers.claims import Claim

_INNER_BRACKET = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_LABEL = re.compile(r"[^:=]*[:=]|\s*#?[0-9]+\)|[\s\[]*array")
_TIME_OR_LITERAL = re.compile(r"[01]+\.[01]+|-1[01]+")


def rows_of(squares: Sequence[str]) -> list[Row]:
    """Return a `Row` for each string of squares, such as ".Q.."."""
    return [Row(0, [row.lower()], "") for row in squares]


def rows_of_cells(cells: str, n: int) -> list[Row]:
    """Split a string with one character for each square into rows of n squares."""
    return rows_of([cells[start : start + n] for start in range(0, len(cells), n)])


def drawn_rows(text: str, n: int) -> list[Row]:
    """Return the drawn rows in a line of text, or an empty list if the line is no drawing.

    If the line's brackets hold several rows, those rows are returned. Otherwise the whole line is read, after any label
    such as "board 1:".
    """
    brackets = [(_rows_in(inside, n, is_list=True), inside) for inside in _INNER_BRACKET.findall(text)]
    if sum(len(rows) for rows, _ in brackets) > 1:
        return [row for rows, inside in brackets for row in rows or _row_of_one_kind(inside, n)]
    label = _LABEL.match(text)
    body = text[label.end() :] if label else text
    is_statistic = label and body.strip().isdecimal() and len(body.strip()) < max(2, n * n)
    return [] if is_statistic else _rows_in(body, n)


def _row_of_one_kind(text: str, n: int) -> list[Row]:
    """Return a list of one `Row` if the text is at least n copies of one mark, as in "....", or else an empty list."""
    row = grids.split_row(0, text)
    return [row] if len(squares_in(row)) >= n and len(set(squares_in(row))) == 1 else []


def _rows_in(text: str, n: int, is_list: bool = False) -> list[Row]:
    """Return the drawn rows in a text, or an empty list if it has none.

    The text may have one word for each row (".q.. ...q"), all of a board's squares in one sequence, or a single row. In
    the first case, words that do not look like rows are dropped, unless the text is the inside of a list (`is_list`).
    """
    row = grids.split_row(0, text.replace("/", " "))
    words = [word for word in row.words if MARKS.issuperset(word) and not _TIME_OR_LITERAL.fullmatch(word)]
    long_words, squares = [word for word in words if len(word) > max(2, n - 2)], squares_in(row)
    if len(long_words) > 1:
        return rows_of(row.words if is_list else long_words)
    cells = long_words[0] if long_words else squares
    if len(cells) >= max(n * n - n, n + 5) and MARKS.issuperset(cells):
        return rows_of_cells(cells, n)
    if squares.isdecimal() and n > 1:  # two different digits, perhaps with a row number at either end
        cells = squares if len(squares) == n or grids.strange_mark(row) else "".join(words)
        is_row = len(cells) > 2 if "false" in text else len(cells) >= n and len(set(cells)) == 2
        return [row] if is_row else []
    is_wide_enough = len("".join(words)) + row.words.count(grids.BLANK) >= min(n, max(3, n - 2))
    return [row] if is_wide_enough and squares != "0" and not grids.strange_mark(row) else []


def squares_in(row: Row) -> str:
    """Return a row's characters as one string, without its blank cells."""
    return "".join(row.words).replace(grids.BLANK, "")


def is_bar(row: Row, n: int) -> bool:
    """Return whether a row may be only a dividing line or an ornament, as "-----" and "****" may.

    Exactly n dots are not a bar: they are a row with no queen.
    """
    squares = squares_in(row)
    return squares != "." * n and bool(re.fullmatch(r"-*" if len(row.words) > 1 else r"([-*_#.])\1*", squares))


def is_empty_row_like(bar: Row, drawn: Row) -> bool:
    """Return whether `bar` looks like the row `drawn` with its queen removed.

    For example, "- - - -" looks like "- q - -". The answer is False if `bar` is a usual separator between boards: one
    unbroken word, or a line of blank cells that is not drawn with |.
    """
    marks, others = "".join(bar.words), "".join(drawn.words)
    is_common = len(bar.words) == 1 or (marks.isspace() and bar.delimiter != "|")
    is_alike = len(bar.words) == len(drawn.words) and len(marks) == len(others) == others.count(marks[0]) + 1
    return is_alike and not is_common


def drawn_claim(line: int, drawn: Sequence[Row], n: int) -> Claim:
    """Return the claim that drawn rows make. It has a fault unless there are n rows of n squares with one queen each.

    `line` is the claim's position in its file. If the drawing has an unknown mark, or no usual mark for a queen, the
    queens are the rarest mark that does not stand for a free square.
    """
    if len(drawn) != n:
        return Claim(line, fault=f"it has {len(drawn)} rows, not {n}")
    rows, columns = grids.squares_of(drawn), []
    marks = Counter("".join(rows))
    queens = set(grids.QUEEN_MARKS) & set(marks) if MARKS.union(grids.BLANK).issuperset(marks) else None
    if not queens:  # with no usual mark for a queen, take the rarest mark that is not a free square
        candidates = [mark for mark in marks if mark not in grids.FREE_MARKS + grids.BLANK + "0"]
        queens = set(sorted(candidates, key=marks.__getitem__)[:1])  # of equally rare marks, the first in the grid
    for number, row in enumerate(rows):
        found = [column for column, mark in enumerate(row) if mark in queens]
        if len(row) != n or len(found) != 1:
            return Claim(line, fault=f"row {number} has {len(found)} queens on {len(row)} squares")
        columns += found
    return Claim(line, tuple(columns), drawn=True)
