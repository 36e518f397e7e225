"""The drawn rows in a line of text, and the claim that n of them make."""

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
    return [Row(0, [row.lower()], "") for row in squares]


def rows_of_cells(cells: str, n: int) -> list[Row]:
    return rows_of([cells[start : start + n] for start in range(0, len(cells), n)])


def drawn_rows(text: str, n: int) -> list[Row]:
    """Those in its brackets; or else those of the whole line, past any label."""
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
    """Read several rows as words, a board's cells one after another, or a single row. In a list, every word counts."""
    row = grids.split_row(0, text.replace("/", " "))
    words = [word for word in row.words if MARKS.issuperset(word) and not _TIME_OR_LITERAL.fullmatch(word)]
    long_words, squares = [word for word in words if len(word) > max(2, n - 2)], squares_in(row)
    if len(long_words) > 1:
        return rows_of(row.words if is_list else long_words)
    cells = long_words[0] if long_words else squares
    if len(cells) >= max(n * n - n, n + 5) and MARKS.issuperset(cells):
        return rows_of_cells(cells, n)
    if squares.isdecimal() and n > 1:  # numbers of two kinds, and perhaps a label at each end
        cells = squares if len(squares) == n or grids.strange_mark(row) else "".join(words)
        is_row = len(cells) > 2 if "false" in text else len(cells) >= n and len(set(cells)) == 2
        return [row] if is_row else []
    is_wide_enough = len("".join(words)) + row.words.count(grids.BLANK) >= min(n, max(3, n - 2))
    return [row] if is_wide_enough and squares != "0" and not grids.strange_mark(row) else []


def squares_in(row: Row) -> str:
    return "".join(row.words).replace(grids.BLANK, "")


def is_bar(row: Row, n: int) -> bool:
    """Whether it has no queen, and might as well be a rule or an ornament."""
    squares = squares_in(row)
    return squares != "." * n and bool(re.fullmatch(r"-*" if len(row.words) > 1 else r"([-*_#.])\1*", squares))


def is_empty_row_like(bar: Row, drawn: Row) -> bool:
    """Whether it is a drawn row without its queen; unless it is a common way to part one board from the next."""
    marks, others = "".join(bar.words), "".join(drawn.words)
    is_common = len(bar.words) == 1 or (marks.isspace() and bar.delimiter != "|")
    is_alike = len(bar.words) == len(drawn.words) and len(marks) == len(others) == others.count(marks[0]) + 1
    return is_alike and not is_common


def drawn_claim(line: int, drawn: Sequence[Row], n: int) -> Claim:
    if len(drawn) != n:
        return Claim(line, fault=f"it has {len(drawn)} rows, not {n}")
    rows, columns = grids.squares_of(drawn), []
    marks = Counter("".join(rows))
    queens = set(grids.QUEEN_MARKS) & set(marks) if MARKS.union(grids.BLANK).issuperset(marks) else None
    if not queens:  # then it is the rarest mark that is not a free square
        queens = set(sorted(set(marks) - set(grids.FREE_MARKS + grids.BLANK + "0"), key=marks.__getitem__)[:1])
    for number, row in enumerate(rows):
        found = [column for column, mark in enumerate(row) if mark in queens]
        if len(row) != n or len(found) != 1:
            return Claim(line, fault=f"row {number} has {len(found)} queens on {len(row)} squares")
        columns += found
    return Claim(line, tuple(columns), drawn=True)
