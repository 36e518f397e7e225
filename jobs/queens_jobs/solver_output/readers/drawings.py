"""Find the drawn rows, such as ". Q . .", in a line of text. `formats.grids` explains marks and blank cells."""

import re

from queens_jobs.formats import grids
from queens_jobs.formats.grids import MARKS, Row, rows_of, rows_of_cells

_INNER_BRACKET = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_LABEL = re.compile(r"[^:=]*[:=]|\s*#?[0-9]+\)|[\s\[]*array")
_TIME_OR_LITERAL = re.compile(r"[01]+\.[01]+|-1[01]+")


def drawn_rows(text: str, n: int) -> list[Row]:
    """Return the drawn rows in a line's brackets, or else in the whole line after any label such as "board 1:"."""
    brackets = [(_rows_in(inside, n, is_list=True), inside) for inside in _INNER_BRACKET.findall(text)]
    if sum(len(rows) for rows, _ in brackets) > 1:
        return [row for rows, inside in brackets for row in rows or _row_of_one_kind(inside, n)]
    label = _LABEL.match(text)
    body = text[label.end() :] if label else text
    is_statistic = label and body.strip().isdecimal() and len(body.strip()) < max(2, n * n)
    return [] if is_statistic else _rows_in(body, n)


def _row_of_one_kind(text: str, n: int) -> list[Row]:
    row = grids.split_row(0, text)
    return [row] if len(squares_in(row)) >= n and len(set(squares_in(row))) == 1 else []


def _rows_in(text: str, n: int, is_list: bool = False) -> list[Row]:
    """Return the rows of a text that has a word for each row (".q.. ...q"), all of a board's squares, or one row."""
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
    return "".join(row.words).replace(grids.BLANK, "")


def is_bar(row: Row, n: int) -> bool:
    """Return whether a row may be only a dividing line or an ornament. Exactly n dots are a row with no queen."""
    squares = squares_in(row)
    is_plain = len(set(squares)) <= 1 and squares != "." * n
    return is_plain and (squares[:1] in ("", "-") if len(row.words) > 1 else squares[:1] in tuple("-*_#."))


def is_empty_row_like(bar: Row, drawn: Row) -> bool:
    """Return whether `bar` looks like the row `drawn` without its queen, as "- - - -" looks like "- q - -".

    A usual separator between boards does not: one unbroken word, or blank cells that are not drawn with |.
    """
    marks, others = "".join(bar.words), "".join(drawn.words)
    is_common = len(bar.words) == 1 or (marks.isspace() and bar.delimiter != "|")
    is_alike = len(bar.words) == len(drawn.words) and len(marks) == len(others) == others.count(marks[0]) + 1
    return is_alike and not is_common
