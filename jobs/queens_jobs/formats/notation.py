"""Read a board that is written as columns, pairs, chess names, FEN, a grid or n² cells.

`check`, `score` and `--board` each find the text of a board in their own way, and all read it here. The `*_series`
functions take lower-case text apart into *series* of items, and `board_of` turns a series into columns.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from queens_core.problem import OPEN
from queens_jobs.formats import grids
from queens_jobs.formats.templates import Span, Template, counts_off, whole
from queens_jobs.formats.text import shown

BROKEN = -2  # stands in for the column of a row that is badly drawn
FEN = re.compile(r"(?<![\w/.])(?=[0-9/]*q)((?:[0-9q]+/)+[0-9q]+)(?: [wb](?: [-a-z0-9]+){0,4})?(?![\w/])")
SQUARE = re.compile(r"\bq?([a-z])([0-9]{1,2})\b(?! ?[:=])")
_COORDINATE = r"[^\w\n-]{0,4}(-?[0-9]{1,9}(?:\.[0-9]+)?)(?![0-9])"
_ROW_AND_COLUMN = re.compile(
    rf"\b(?:(row)|col(?:umn)?){_COORDINATE}[^\d\n.]{{0,24}}\b(?(1)col(?:umn)?|row){_COORDINATE}"
)
_COUNTER = re.compile(r"^([^\d\n]*)\d+(?=[^\d\n]*\Z)", re.MULTILINE)

# Examples of each kind: "1 3 0 2", "1302", "(0, 1), (1, 3) ...", "b4 d3 a2 c1" and ". Q . .".
Kind = Literal["numbers", "digits", "pairs", "names", "rows"]


class Series(NamedTuple):
    """A sequence of items that may be a board."""

    kind: Kind
    items: Sequence[Any]  # numbers or digits, (row, column) for a pair or a name, or drawn `Row`s
    start: int = 0  # for the kind "numbers": the index of the first item among the text's numbers
    stray: str | None = None  # as `templates.stray_item` gives it

    @property
    def size(self) -> int:
        return len(self.items)


class Written(NamedTuple):
    """A board as it was written. It may have any number of rows."""

    columns: list[int]  # from 0 or from 1, with OPEN or BROKEN for a row that has no usable column
    drawn: bool = False  # whether the squares are shown or named, so that the columns are known to count from 0
    fault: str | None = None  # why the series is not one column for each row


def with_plain_pairs(text: str) -> str:
    """Write each square that the words "row" and "column" give as "row R column C", and drop a counter before it."""
    if "col" not in text:
        return text
    *pieces, rest = _ROW_AND_COLUMN.split(text)
    squares = zip(*[iter(pieces)] * 4, strict=True)
    plain = (
        _COUNTER.sub(r"\1", before) + "row {} column {}".format(*(numbers if is_row_first else numbers[::-1]))
        for before, is_row_first, *numbers in squares
    )
    return "".join(plain) + rest


def fen_series(placement: str) -> Series:
    """Return the rows of a FEN's placement, such as "1q/2". A number is capped, so that it cannot fill the memory."""
    rows = re.sub("[0-9]+", lambda gap: "." * min(int(gap[0][:9]), 999), placement)
    return Series("rows", grids.rows_of(rows.split("/")))


def named_series(text: str, n: int) -> Series:
    return Series("names", [(n - int(rank), ord(file) - ord("a")) for file, rank in SQUARE.findall(text)])


def cell_series(numbers: Sequence[Any], n: int) -> Series | None:
    """Return the rows of n squares that some numbers stand for, or None if they are not squares.

    Squares are a SAT solver's literals (-1 2 -3 ...), or have two values, of which the rarer one is a queen.
    """
    literals = numbers[:-1] if numbers[-1] == "0" else numbers
    if len(kinds := Counter(numbers)) == 2:
        queen = min(kinds, key=kinds.__getitem__)
        cells = ["q" if number == queen else "." for number in numbers]
    elif counts_off([str(literal).removeprefix("-") for literal in literals]) and str(min(literals))[0] == "-":
        cells = ["." if str(literal)[0] == "-" else "q" for literal in literals]
    else:
        return None
    return Series("rows", grids.rows_of_cells("".join(cells), n))


def number_series(template: Template, every_number: list[str], span: Span, n: int) -> list[Series]:
    """Return the series in one span of a text's numbers. Their count decides how numbers with equal gaps are read.

    More than 2n numbers may be cells, and exactly 2n may be pairs. Semicolons may divide boards, as in MATLAB. Long
    numbers such as 04752613 are boards of digits. Any other two or more numbers are columns.
    """
    numbers, start = every_number[span.numbers], span.numbers.start
    if span.is_paired:
        return _pairs(numbers, n)
    if len(numbers) > 2 * n and (cells := cell_series(numbers, n)):
        return [cells]
    if len(numbers) > n + 2 > 4:
        cuts = [0, *(at for at in range(1, len(numbers)) if ";" in template[start + at]), len(numbers)]
        if any(stop - first == n for first, stop in pairwise(cuts)):
            return [Series("numbers", numbers[first:stop], start + first) for first, stop in pairwise(cuts)]
    if len(numbers) == 2 * n > 4 and (counts_off(numbers[::2]) or counts_off(numbers[1::2])):
        return _pairs(numbers, n)
    shortest = max(3, n - 1)
    words = [word for word in numbers if len(word) >= shortest and word.isdecimal()]
    if words and len(numbers) <= len(words) + 2:  # the two others may be a counter and a time
        return [Series("digits", word) for word in (numbers if len(words) > 1 else words)]
    return [Series("numbers", numbers, start)] if len(numbers) > 1 else []


def _pairs(numbers: list[str], n: int) -> list[Series]:
    # A board's rows all differ. If the numbers at odd indices vary at least as much, the first number is a label.
    if len(numbers) % 2 and len(set(numbers[1::2])) >= len(set(numbers[:-1:2])):
        numbers = numbers[1:]
    return in_boards("pairs", list(zip(numbers[::2], numbers[1::2], strict=False)), n)


def in_boards(kind: Kind, items: Sequence[Any], n: int) -> list[Series]:
    """Split items into series of n if their count is a multiple of n. Otherwise return them all as one series."""
    size = len(items) if len(items) % n else n
    return [Series(kind, items[start : start + size]) for start in range(0, len(items), size)]


def board_of(series: Series, n: int) -> Written:
    if series.kind == "rows":
        return _drawn_board(series.items, n)
    items, is_named = series.items, series.kind == "names"
    if series.kind in ("pairs", "names"):
        by_row = {whole(row): column for row, column in items}
        rows = range(first := int(not is_named and 0 not in by_row), first + n)
        if len(items) != n or by_row.keys() != set(rows):
            return Written([OPEN] * len(items), fault="it does not have one queen in each row")
        items = [by_row[row] for row in rows]
    values: list[Any] = list(map(whole, items))
    if None not in values:
        return Written(values, is_named)
    fault = f"{shown(items[values.index(None)]) or 'a blank'} is not the number of a column"
    return Written([OPEN if value is None else value for value in values], fault=fault)


def _drawn_board(drawn: Sequence[grids.Row], n: int) -> Written:
    """With an unknown mark, or no usual mark for a queen, the queens are the rarest mark that is not a free square."""
    rows, columns = grids.squares_of(drawn), []
    marks = Counter("".join(rows))
    queens = set(grids.QUEEN_MARKS) & set(marks) if grids.MARKS.union(grids.BLANK).issuperset(marks) else None
    if not queens:
        candidates = [mark for mark in marks if mark not in grids.FREE_MARKS + grids.BLANK + "0"]
        queens = set(sorted(candidates, key=marks.__getitem__)[:1])
    fault = None if len(rows) == n else f"it has {len(rows)} rows, not {n}"
    for number, row in enumerate(rows):
        found = [column for column, mark in enumerate(row) if mark in queens]
        if len(row) != n or len(found) != 1:
            fault = fault or f"row {number} has {len(found)} queens on {len(row)} squares"
            found = [BROKEN if found else OPEN]
        columns += found
    return Written(columns, True, fault)


def counts_from_one(columns: Sequence[int], n: int) -> bool:
    """Return whether a list of columns shows that it counts from 1: all are from 1 to n, and one is n."""
    return min(columns, default=0) > 0 and max(columns) == n
