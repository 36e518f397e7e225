"""Read a board with placed queens and blocked squares: a drawn grid, a matrix, FEN, a list, or a CSPLib .param file."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from math import isqrt

from queens_core.problem import MAX_N, InputError, Problem, Square, SquareLike, make_problem
from queens_core.util.lazy import Library
from queens_jobs.formats import grids
from queens_jobs.formats.grids import BLANK, FREE_MARKS, QUEEN_MARKS, Row
from queens_jobs.formats.param_files import KNOWN_FORMS, is_param, parse_param
from queens_jobs.formats.text import read_small_file

_queen_lists = Library("queens_jobs.formats.queen_lists")
_notation = Library("queens_jobs.formats.notation")
_FEN_LINE = re.compile(r"\s*((?:[0-9q]+/)+[0-9q]+)(?:\s+[wb](?:\s+\S+){0,4})?\s*")
_MOST_LINES = 10_000
_BLOCKED_MARKS = "x#"
_COMMENT = re.compile(r"\s*(#|//|%|```|\$|solution\s+[0-9]+:?\s*$)")
_HOW_TO_DRAW = "Draw queens as Q, free squares as . and blocked ones as x"


def read_problem(
    n: int | None,
    queens: Iterable[SquareLike],
    blocks: Iterable[SquareLike],
    file: str | os.PathLike[str] | None,
    largest: int = MAX_N,
) -> Problem:
    """Return the problem that has the queens and blocked squares of the board file, plus `queens` and `blocks`."""
    if file is None:
        if n is None:
            raise InputError("give the size of the board, N, or a board file")
        return make_problem(n, queens, blocks, largest)
    text = re.sub(r"\Asep=.", "", read_small_file(file).lower())  # Excel's note of its separator
    try:
        drawn = _parse(text, n, largest)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if n is not None and n != drawn.n:
        raise InputError(f"N is {n}, but {file} holds a board of {drawn.n} x {drawn.n}")
    more = make_problem(drawn.n, queens, blocks, largest)
    return make_problem(drawn.n, drawn.queens + more.queens, drawn.blocks + more.blocks, largest)


def read_problems(
    sizes: Iterable[int],
    queens: Iterable[SquareLike],
    blocks: Iterable[SquareLike],
    file: str | os.PathLike[str] | None,
) -> list[Problem]:
    # An iterator would be used up by the first size.
    queens, blocks = (list(squares) if isinstance(squares, Iterator) else squares for squares in (queens, blocks))
    if not (problems := [read_problem(n, queens, blocks, file) for n in sizes]):
        raise InputError("give at least one size")
    return problems


def _parse(text: str, n: int | None, largest: int) -> Problem:
    """Parse a board file's lower-case text. A text that is neither a grid nor a list gets the grid's error."""
    lines = text.strip("\n").split("\n")
    if len(lines) > _MOST_LINES:
        raise InputError(f"it has {len(lines):,} lines, and the limit is {_MOST_LINES:,}")
    if is_param(text):
        return parse_param(text, largest)
    listed = "\n".join(line for line in lines if not _COMMENT.match(line))
    if listed.lstrip().startswith("{") and re.search('"(n|blocks)"', listed):
        return _parse_object(listed, n, largest)
    try:
        return _parse_grid(text, largest)
    except InputError:
        if (problem := _queen_lists.parse_queen_list(listed, n, largest)) is None:
            raise
    return problem


def _parse_object(text: str, n: int | None, largest: int) -> Problem:
    """Return the problem in a JSON object with the keys `n`, `queens` and `blocks`. Its `n` overrides ours."""
    try:
        given = {"n": n, "queens": [], "blocks": []} | json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not a JSON object: {error}") from None
    if len(given) > 3:
        raise InputError(f"the key {list(given)[3]!r} is not understood; the keys are n, queens and blocks")
    return make_problem(**given, largest=largest)


def _matrix_rows(text: str) -> list[Row] | None:
    """Return the board rows in a JSON list such as [[0, 1], [0, 0]] or [".q", ".."], or None for any other text."""
    try:
        matrix = json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None
    if not isinstance(matrix, list) or not all(isinstance(row, list | str) for row in matrix):
        return None
    lines = (",".join(map(str, row)) if isinstance(row, list) else row for row in matrix)
    return [row for number, line in enumerate(lines, 1) for row in _rows_of_line(number, line)]


def _rows_of_line(number: int, line: str) -> list[Row]:
    """Return the board rows in line `number` of the file: one, several in FEN, or none in a comment or a frame.

    A lone number is kept, because it may be the board's size. So is a line of dashes, which may be free squares.
    """
    if fen := _FEN_LINE.fullmatch(line):
        return [row._replace(line=number) for row in _notation.fen_series(fen[1]).items]
    row = grids.split_row(number, line)
    strange = grids.strange_mark(row)
    if not row.words or grids.is_heading(row) or (grids.is_rule(line) and (strange or "|--" in line)):
        return []
    # A # may be a blocked square, so a line that holds only squares is a row and not a comment.
    only_squares = grids.MARKS.union(BLANK).issuperset("".join(row.words))
    if _COMMENT.match(line) and (row.words == ["#"] or not only_squares):
        return []
    if strange and not _lone_number(row):
        raise InputError(
            f"line {number}: {strange!r} is not a square. {_HOW_TO_DRAW}; begin a comment with #. {KNOWN_FORMS}"
        )
    return [row]


def _lone_number(row: Row) -> str | None:
    words = [word for word in row.words if word != BLANK]
    return words[0] if len(words) == 1 and re.fullmatch("[0-9]{1,2}", words[0]) else None


def _without_trimmings(rows: list[Row]) -> list[Row]:
    """Return the rows without dividing lines, blank rows, and the size and final 0 that programming contests add.

    A line is kept if it may be a row of free squares.
    """
    every = {mark for row in rows for mark in row.marks}
    beside_others = {mark for row in rows if len(row.marks) > 1 for mark in row.marks}
    free = every & set(FREE_MARKS + "0*")
    for mark in {"-", "_"} - beside_others:
        if free - {"-", "_"} or beside_others & {"-", "_"}:  # then another mark stands for a free square
            rows = [row for row in rows if row.marks != {mark}]
    if free - {"-", "_", "*"} or free & beside_others:
        rows = [row for row in rows if set(row.words) != {BLANK}]
    if len(rows) > 1 and (size := _lone_number(rows[0])):
        inside = rows[1:-1] if len(rows) > 2 and _lone_number(rows[-1]) == "0" else rows[1:]
        if size == str(len(inside)) and (len(inside) > 1 or not _lone_number(inside[0])):
            return inside
    return rows


def _parse_grid(text: str, largest: int) -> Problem:
    """Return the problem in a drawn grid, a matrix or FEN."""
    lines = enumerate(text.split("\n"), 1)
    rows = _matrix_rows(text) or [row for number, line in lines for row in _rows_of_line(number, line)]
    rows = [Row(1, ["#"], "")] if text.strip() == "#" else _without_trimmings(rows)
    if not rows:
        raise InputError("there is no board in it")
    cells = "".join(word for row in rows for word in row.words)
    if len(rows) in (1, len(cells)) and len(cells) == isqrt(len(cells)) ** 2 > 9:
        rows = [row._replace(line=rows[0].line) for row in grids.rows_of_cells(cells, isqrt(len(cells)))]
    squares = grids.squares_of(rows)
    widths = Counter(map(len, squares))
    n = len(rows) if len(rows) in widths else widths.most_common(1)[0][0]
    for row, marks in zip(rows, squares, strict=True):
        if len(marks) != n:
            raise InputError(f"line {row.line}: the row has {len(marks)} squares, not {n} like the others")
    if len(rows) != n:
        raise InputError(
            f"lines {rows[0].line} to {rows[-1].line} draw {len(rows)} rows of {n} squares; a board is square"
        )
    used = set("".join(squares))
    if used == {"*"}:
        raise InputError(f"'*' may be a free square or a blocked one here. {_HOW_TO_DRAW}")
    for row, marks in zip(rows, squares, strict=True):
        if unknown := set(marks) - set(QUEEN_MARKS + FREE_MARKS + _BLOCKED_MARKS + BLANK + "0*"):
            raise InputError(f"line {row.line}: {min(unknown)!r} is not a square. {_HOW_TO_DRAW}")

    def marked(marks: str) -> list[Square]:
        return [(row, column) for row in range(n) for column in range(n) if squares[row][column] in marks]

    # A * is a blocked square if another mark stands for the free ones. Otherwise it is free, as `show` draws it.
    star_blocks = used & set(FREE_MARKS + BLANK)
    return make_problem(
        n, marked(QUEEN_MARKS), marked(_BLOCKED_MARKS + "*" if star_blocks else _BLOCKED_MARKS), largest
    )
