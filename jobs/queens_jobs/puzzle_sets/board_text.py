"""Find the boards in a passage of a model's reply. All text here is in lower case.

A board may be written as a list of columns, as (row, column) pairs, as a drawn grid, or as a flat list of n² cells.
Each is returned as a list with the column of each row's queen. In place of a column, OPEN marks a row with no usable
column, and BROKEN marks a drawn row that has several queens or the wrong number of squares.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from queens_jobs.formats import grids
from queens_jobs.formats.templates import LINE_END, spans_of, split_numbers, stray_item, whole
from queens_jobs.puzzle_sets.boards import OPEN, from_zero, queens_of_cells

BROKEN = -2  # Stands in for the column of a drawn row that has several queens or the wrong number of squares.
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
_WRAPPED_LIST = re.compile(r"\[[-\d\s,]*\]")
_BETWEEN_ROWS = re.compile(r"""\] ?,? ?\[|(?<=[^\s"']{2})["'], ?["']|/""")
_ROW_LABEL = re.compile(r"^.*[:=]|^\W*+row ?\d+|(?:\(row|#|//|<-|←) ?\w.*")
_LAST_ITEM = re.compile(r"(?<=\d)[\])]?,? (and|or) (?=-?\d)")
_SAYS_NO_SOLUTION = re.compile(
    r"\bno (?:valid |possible )?(?:solution|completion)|unsolvable|not solvable|solution does not exist"
    r"|(?:cannot|can't) be (?:solved|completed)|impossible to (?:solve|complete)"
)


def boards_in(text: str, n: int) -> list[list[int]]:
    """Return every board in `text`, in order of appearance, each as a list of columns that count from 0.

    `n` is the expected size, but a board may have the wrong length, and may hold OPEN or BROKEN in place of a column. A
    statement that there is no solution appears in the result as NO_SOLUTION.
    """
    if re.search(r"[\\$`*&]", text):
        for pattern, plain in _DECORATION:
            text = re.sub(pattern, plain, text)
    text = _WRAPPED_LIST.sub(lambda found: " ".join(found[0].split()), text)
    if cells := _cells(re.sub(r"[\s,\[\]]", "", text), n):
        return [cells]
    lines = [(line, _drawn_rows(line, n)) for line in text.split("\n")]
    boards = []
    for is_drawn, group in groupby(lines, lambda line: line[1] is not None):
        texts, drawings = zip(*group, strict=True)
        if is_drawn:
            boards += _drawn_boards([row for rows in drawings for row in rows], n)
        else:
            boards += _written_boards(f" {LINE_END} ".join(texts), n)
    return boards


def _cells(cells: Sequence[str], n: int) -> list[int] | None:
    """Return the column of each row's queen, given the n² squares of a board as strings of digits, row by row.

    The rarer value means a queen, and a row without exactly one queen gives OPEN. Return None unless `cells` is n²
    numbers with exactly two distinct values.
    """
    if len(cells) == n * n > 1 and len(set(cells)) == 2 and all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return queens_of_cells(list(map(int, cells)), n)
    return None


def _drawn_rows(line: str, n: int) -> list[grids.Row] | None:
    """Return the rows of a grid that one line of text draws, or None if the line is not part of a grid.

    A horizontal rule or a line of column labels is part of a grid but draws no rows, so it gives an empty list.
    """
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
    """Return the boards that consecutive drawn rows form, each as a list of columns.

    If the number of rows is a multiple of `n`, every `n` rows form a board. Otherwise all the rows form one board of
    the wrong size. A single row of n² squares is a whole board, and any other single row is ignored unless `n` is 1.
    """
    if not rows:
        return []
    if len(rows) == 1 and len(cells := "".join(rows[0].words)) == n * n:
        drawings = [[cells[start : start + n] for start in range(0, n * n, n)]]
    else:
        height = n if len(rows) % n == 0 else len(rows)  # Several boards may follow each other with nothing between.
        drawings = [grids.squares_of(rows[start : start + height]) for start in range(0, len(rows), height)]
    return [[_column_in(row, n) for row in drawing] for drawing in drawings if len(drawing) >= min(n, 2)]


def _column_in(row: str, n: int) -> int:
    """Return the column of the queen in a drawn row, or OPEN if the row has no queen.

    Return BROKEN if the row has several queens, or has one queen but not `n` squares.
    """
    queens = [column for column, mark in enumerate(row) if mark in grids.QUEEN_MARKS]
    if not queens:
        return OPEN
    return queens[0] if len(queens) == 1 and len(row) == n else BROKEN


def _written_boards(text: str, n: int) -> Iterator[list[int]]:
    """Yield each board that `text` writes as numbers: a list of columns, (row, column) pairs, or n² cells.

    Each board is yielded as a list of columns that count from 0. Lists of fewer than min(n, 3) columns are ignored.
    Yield NO_SOLUTION where the text says that there is no solution. A list with a stray item, such as the x in
    "[1, 3, 0, 2, x]", gets an extra OPEN row, so that the list is not taken for a correct answer.
    """
    template, numbers = split_numbers(_LAST_ITEM.sub(_joined, text))
    for span in spans_of(template):
        if _SAYS_NO_SOLUTION.search(template[span.numbers.start]):
            yield NO_SOLUTION
        items = numbers[span.numbers]
        values = [OPEN if (value := whole(item)) is None else value for item in items]
        columns = _columns_of_pairs(values) if span.is_paired else _cells(items, n) or values
        if len(columns) >= min(n, 3):
            has_stray = stray_item(template, numbers, span, in_prose=True) is not None
            yield from_zero([*columns, OPEN] if has_stray else columns, n)
    if _SAYS_NO_SOLUTION.search(template[-1]):
        yield NO_SOLUTION


def _joined(conjunction: re.Match[str]) -> str:
    """Return the text that replaces "and" or "or" between two numbers, so that they become items of one list.

    "0 and 2" becomes "0, 2". "0 or 2" does not commit to one column, so it gets an open row too: "0, -1, 2".
    """
    return ", " if conjunction[1] == "and" else f", {OPEN}, "


def _columns_of_pairs(values: list[int]) -> list[int]:
    """Return the columns, sorted by row, from a flat list of pairs: [row, column, row, column, ...].

    If the row numbers are not consecutive from 0 or from 1, return OPEN for every row.
    """
    pairs = sorted(zip(values[::2], values[1::2], strict=False))
    first = pairs[0][0]
    if first not in (0, 1) or [row for row, _ in pairs] != list(range(first, first + len(pairs))):
        return [OPEN] * len(pairs)
    return [column for _, column in pairs]
