"""Find the boards in a lower-case passage of a model's reply, each as a list of columns from 0, OPEN or BROKEN."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from queens_core.problem import OPEN
from queens_jobs.formats import grids, notation
from queens_jobs.formats.notation import FEN, SQUARE, Series, Written, board_of, counts_from_one
from queens_jobs.formats.templates import LINE_END, spans_of, split_numbers, stray_item

NO_SOLUTION: list[int] = []  # Appears in a list of boards at the point where the text says that there is no solution.

_DECORATION = (  # Patterns of Markdown and LaTeX, each with the plain text that replaces it.
    (r"\\\\(?:\s*\\hline)?\s*|\\n(?![a-pr-z])", "\n"),
    (r"\\(?:cdot|square|circ)(?![a-z])", "."),
    (r"\\(?=[_{}])", ""),
    (r"\\begin\{\w+\}(?:\{[lcr| ]+\})?|\\end\{\w+\}|```\w*", "\n"),
    (r"\\[a-z]+\{([^{}]*)\}", r"\1"),
    (r"\\[a-z]+|\\[\[\](),;! ]|[$`]", " "),
    (r"\*\*(?=[\w\[(])|(?<=[\w\]):.])\*\*", ""),
    (r"&", "|"),
)
_CONTEXT = 40  # characters
_WRAPPED_LIST = re.compile(r"\[[-\d\s,]*\]")
_BETWEEN_ROWS = re.compile(r"""\] ?,? ?\[|(?<=[^\s"']{2})["'], ?["']|/""")
_ROW_LABEL = re.compile(r"^.*[:=]|^\W*+row ?\d+|(?:\(row|#|//|<-|←) ?\w.*")
_LAST_ITEM = re.compile(r"(?<=\d)[\])]?,? (and|or) (?=-?\d)")
_CHESS = re.compile(rf"{FEN.pattern}|(?:\bq?[a-z][0-9]{{1,2}}\b(?:[\s,;\"'{LINE_END}]|- |and )*+){{3,}}")
_SAYS_NO_SOLUTION = re.compile(
    r"\bno (?:valid |possible )?(?:solution|completion)|unsolvable|not solvable|solution does not exist"
    r"|(?:cannot|can't) be (?:solved|completed)|impossible to (?:solve|complete)"
)


def boards_in(text: str, n: int) -> list[list[int]]:
    """Return every board in `text` in order, even one that does not have n rows, and each NO_SOLUTION."""
    if re.search(r"[\\$`*&]", text):
        for pattern, plain in _DECORATION:
            text = re.sub(pattern, plain, text)
    text = _WRAPPED_LIST.sub(lambda found: " ".join(found[0].split()), text)
    digits = re.sub(r"[\s,\[\]]", "", text)
    if len(digits) == n * n > 1 and digits.isdecimal() and (cells := notation.cell_series(digits, n)):
        return [board_of(cells, n).columns]
    lines = [(line, _drawn_rows(line, n)) for line in notation.with_plain_pairs(text).split("\n")]
    boards = []
    for is_drawn, group in groupby(lines, lambda line: line[1] is not None):
        texts, drawings = zip(*group, strict=True)
        if is_drawn:
            boards += _drawn_boards([row for rows in drawings for row in rows], n)
        else:
            boards += _written_boards(f" {LINE_END} ".join(texts), n)
    return boards


def from_zero(board: Written, n: int) -> list[int]:
    """Return a board's columns counted from 0, with OPEN for a number that is off the board."""
    if min(board.columns) >= 0 and max(board.columns) < n:
        return board.columns
    if board.drawn:
        return [OPEN if column >= n else column for column in board.columns]
    base = counts_from_one(board.columns, n)
    return [column - base if 0 <= column - base < n else OPEN for column in board.columns]


@lru_cache(256)  # A reply draws the same rows again and again.
def _drawn_rows(line: str, n: int) -> list[grids.Row] | None:
    """Return the rows that a line draws, or None if it is no part of a grid. A rule or a heading draws no rows."""
    rows = [grids.split_row(0, part) for part in _BETWEEN_ROWS.split(_ROW_LABEL.sub("", line).strip(" ,"))]
    is_rule = grids.is_rule(line) and re.search(r"[+=\u2500-\u257f]|---", line) is not None
    if is_rule or (rows[0].delimiter == "|" and grids.is_heading(rows[0])):
        return []
    if n == 1 and "q" not in line:  # On a 1 x 1 board, a lone 0 or 1 is a column number, not a drawn square.
        return None
    fewest_squares = max(min(n, 3), n - 3)  # A row that is a little too short still counts as a drawn row.
    if any(grids.strange_mark(row) or len("".join(row.words)) < fewest_squares for row in rows):
        return None
    return rows


def _drawn_boards(rows: list[grids.Row], n: int) -> list[list[int]]:
    """Return the boards that consecutive drawn rows form. One row is no board, unless it has n² squares."""
    if len(rows) == 1 and len(cells := "".join(rows[0].words)) == n * n:
        rows = grids.rows_of_cells(cells, n)
    return [board_of(one, n).columns for one in notation.in_boards("rows", rows, n)] if len(rows) >= min(n, 2) else []


def _written_boards(text: str, n: int) -> Iterator[list[int]]:
    start = 0
    for found in _CHESS.finditer(text) if re.search("[a-z][0-9/]|/q", text) else ():
        series = notation.fen_series(found[1]) if found[1] else notation.named_series(found[0], n)
        is_on_board = found[1] or (len(files := {column for _, column in series.items}) > 1 and max(files) < n)
        if is_on_board and series.size >= min(n, 3):  # "r1 r2 r3" and "c1 c2 c3" name rows and columns
            yield from _boards_of_numbers(text[start : found.start()], n)
            # A list of names has a stray item if the same list of numbers would have one.
            around = SQUARE.sub("0", text[max(start, found.start() - 2) : found.end() + _CONTEXT])
            has_stray = not found[1] and len(next(_boards_of_numbers(around, n), [])) > series.size
            yield from_zero(board_of(series, n), n) + [OPEN] * has_stray
            start = found.end()
    yield from _boards_of_numbers(text[start:], n)


def _boards_of_numbers(text: str, n: int) -> Iterator[list[int]]:
    """Yield each list of at least min(n, 3) columns, and NO_SOLUTION where the text says that there is none.

    A list with a stray item, such as the x in "[1, 3, 0, 2, x]", gets an extra OPEN row, so that it cannot be right.
    """
    template, numbers = split_numbers(_LAST_ITEM.sub(_joined, text) if " and " in text or " or " in text else text)
    for span in spans_of(template):
        if _SAYS_NO_SOLUTION.search(template[span.numbers.start]):
            yield NO_SOLUTION
        found = notation.number_series(template, numbers, span, n) if len(items := numbers[span.numbers]) > 2 else []
        if not span.is_paired and (not found or any(series.size != n for series in found)):
            found = [Series("numbers", items)]
        if found := [series for series in found if series.size >= min(n, 3)]:
            has_stray = stray_item(template, numbers, span, in_prose=True) is not None
            yield from (from_zero(board_of(series, n), n) + [OPEN] * has_stray for series in found)
    if _SAYS_NO_SOLUTION.search(template[-1]):
        yield NO_SOLUTION


def _joined(conjunction: re.Match[str]) -> str:
    """Turn "0 and 2" into "0, 2". "0 or 2" does not commit to one column, so it gets an open row too: "0, -1, 2"."""
    return ", " if conjunction[1] == "and" else f", {OPEN}, "
