"""Find the series in a record: sequences of columns, pairs or drawn rows. A board is a series of n items.

A record is a line of text, a table's cell or a JSON value. The docstring of this package has an example.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from queens_jobs.formats.fen import fen_rows
from queens_jobs.formats.templates import (
    NULLS,
    Outline,
    counts_off,
    outline_of,
    spans_of,
    split_numbers,
    stray_item,
    whole,
)
from queens_jobs.solver_output.readers import drawings
from queens_jobs.solver_output.readers.claims import Claim, claim_of, claim_of_pairs, shown

# Examples of each kind: "1 3 0 2", "1302", "(0, 1), (1, 3) ...", "b4 d3 a2 c1" and ". Q . .".
Kind = Literal["numbers", "digits", "pairs", "names", "rows"]

# Text that is removed before a record is read, because it is never a part of a board: terminal colours, NumPy types,
# dates, times of day, durations, XML tags, and the column headings that R prints.
_NOISE = re.compile(
    r"\x1b\[[0-9;]*m|np\.\w+|dtype=\w+|\b\d{4}[-/]\d\d[-/]\d\d|(?<![\d:])\d\d?:\d\d:\d\d([.,]\d+)?(?![\d:])"
    r"|(?<![\w.])[\d.]+ ?([mnuµ]?s|secs?|seconds)\b|\b\d\d?[/.]\d\d?[/.]\d{4}\b|</?[a-z]{3,20}>|\[,\d+\]"
)
_SET_VARIABLE = re.compile(r"(\d, ?\d+[\])]) ?= ?1(?:\.0*)?(?!\d)")  # as in x[0,4]=1
_FEN = re.compile(r"(?<![\w/.])(?=[0-9/]*q)(?:[0-9q]+/)+[0-9q]+(?: [wb](?: [-a-z0-9]+){0,4})?(?![\w/])")
_SQUARE = re.compile(r"\bq?([a-z])([0-9]{1,2})\b(?! ?[:=])")
# For n=1 any number could be a board. So a number counts only if it is alone, is in brackets, or follows a counter or
# the number of its row.
_LONE_QUEEN = re.compile(r"(?:\W*(?:[a-z]* ?#?[0-9]+\W*[:)=\]])?|.*[\[(])(?:[01],)?\W*?(-?[0-9.]+)\W*")
_END_OF_NAME = re.compile(r"[^\W\d]\[?$")
_LONE_QUEEN_TEXT = 80  # the limit in characters, because _LONE_QUEEN is too slow on longer lines
_LARGEST_DRAWING = 10_000
_SHORT_TEXT = 200
_ENOUGH_ITEMS = 100


class Series(NamedTuple):
    """A sequence of items in a record that may be a board."""

    kind: Kind  # the notation: numbers, digits run together, pairs, names of squares or drawn rows
    items: Sequence[Any]  # numbers or digits as text, (row, column) for a pair or a named square, or drawn `Row`s
    start: int = 0  # for the kind "numbers": the index of the first item among the record's numbers
    # An extra item inside the series' brackets or separators: the x in [2, 0, 3, 1, x], or "" for an empty cell.
    stray: str | None = None

    @property
    def size(self) -> int:
        return len(self.items)


class Scan(NamedTuple):
    """The text of one record, taken apart into its numbers, the words around them, and its possible boards."""

    text: str  # in lower case, and without terminal colours, dates, times and the other things that _NOISE matches
    outline: Outline  # the words and punctuation, with one "0" for each series or lone number
    numbers: list[str]  # all the numbers in order, as text; empty if the record has FEN or names of squares
    series: list[Series]  # the sequences that may be boards


def scan(text: str, n: int) -> Scan:
    """Return the outline, the numbers and the series of a record's text.

    The results for short texts are cached, because such texts recur, as the rows of drawings do.
    """
    return _remembered_scan(text, n) if len(text) < _SHORT_TEXT else _scan(text, n)


def _scan(text: str, n: int) -> Scan:
    text = _SET_VARIABLE.sub(r"\1", _NOISE.sub("", text.lower()))
    in_notation, rest = _chess_notation(text, n)
    template, numbers = split_numbers(rest)
    spans = list(spans_of(template))
    outline = outline_of(template, spans)
    if in_notation:
        beside = _scan(_SQUARE.sub("", _FEN.sub("", text)), n).series if len(numbers) > n > 1 else []
        stray = stray_item(template, numbers, max(spans, key=lambda span: span.numbers.stop - span.numbers.start))
        in_notation = [series._replace(stray=stray) for series in in_notation]
        return Scan(text, outline, [], in_notation + [one for one in beside if one.size >= n])
    if n == 1 and len(short := " ".join(text.split())) < _LONE_QUEEN_TEXT and (lone := _LONE_QUEEN.fullmatch(short)):
        return Scan(text, outline, numbers, [Series("numbers", [lone[1]], len(numbers) - 1)])
    found = []
    has_blank_cell = len(numbers) == n and re.search(r"\d\t\t-?\d", rest) and re.search(r"\d\t-?\d", rest)
    for span in spans:
        place = span.numbers
        follow_words = all(_END_OF_NAME.search(before[-2:]) for before in template[place])
        if n > 1 and not (follow_words and counts_off(numbers[place])):  # in "q0 q1 q2" the numbers are parts of names
            some = _pairs(numbers[place], n) if span.is_paired else _series_of(numbers[place], place.start, n)
            stray = "" if has_blank_cell else stray_item(template, numbers, span)
            found += [series._replace(stray=stray) for series in some]
    if 3 < n == len(numbers) + 1 and (cells := _with_one_broken_cell(text, n)):
        found = [Series("numbers", cells)]
    if n <= _LARGEST_DRAWING and (rows := drawings.drawn_rows(text, n)):
        beside = [one for one in found if len(rows) > 1 and one.kind != "rows" and len(set(one.items)) >= n > 2]
        found = _in_boards("rows", rows, n) + beside
    return Scan(text, outline, numbers, found)


_remembered_scan = lru_cache(4096)(_scan)


def _chess_notation(text: str, n: int) -> tuple[list[Series], str]:
    """Return the series that are written as FEN or as squares ("a8 e7"), and the text with 0 for each FEN or square.

    A lone square (unless n is 1), or squares that all lie to the right of the board, are left in the text as words.
    """
    found = [Series("rows", drawings.rows_of(fen_rows(fen) or [])) for fen in _FEN.findall(text)]
    text = _FEN.sub("0", text)
    squares = [(n - int(rank), ord(file) - ord("a")) for file, rank in _SQUARE.findall(text)]
    if len(squares) >= min(n, 2) and min(column for _, column in squares) < n:  # "x1 x2 x3" are variables
        return [*found, Series("names", squares)], _SQUARE.sub("0", text)
    return found, text


def _with_one_broken_cell(text: str, n: int) -> list[str] | None:
    """Return the cells of a line that has n cells, all but one of them numbers. Return None for any other line.

    Examples are "1 3 x 2" and "#n/a,3,0,2". A first cell that begins with a letter is a label, not a broken cell.
    """
    cells = re.findall(r"[^\s,;]+", text)
    return cells if len(cells) == n == sum(map(str.isdecimal, cells)) + 1 and not cells[0][0].isalpha() else None


def _pairs(numbers: list[str], n: int) -> list[Series]:
    """Group numbers into (row, column) pairs, and return series of n pairs, or one series if they do not divide by n.

    Of an odd count of numbers, the first is dropped if it seems to be a label, and otherwise the last is dropped.
    """
    # A board's rows all differ. If the numbers at odd indices vary at least as much, the first number is a label.
    if len(numbers) % 2 and len(set(numbers[1::2])) >= len(set(numbers[:-1:2])):
        numbers = numbers[1:]
    return _in_boards("pairs", list(zip(numbers[::2], numbers[1::2], strict=False)), n)


def _in_boards(kind: Kind, items: Sequence[Any], n: int) -> list[Series]:
    """Split items into series of n if their count is a multiple of n. Otherwise return them all as one series."""
    size = len(items) if len(items) % n else n
    return [Series(kind, items[start : start + size]) for start in range(0, len(items), size)]


def _series_of(numbers: list[str], start: int, n: int) -> list[Series]:
    """Return the series in a list of numbers that are all separated alike. Their count decides how they are read.

    More than 2n numbers may be the squares of a board, and exactly 2n may be pairs. Long numbers such as 04752613 are
    boards of digits. Any other two or more numbers are columns, and any other single number gives an empty list.
    `start` is the index of the first number among all the numbers of its record.
    """
    if len(numbers) > 2 * n and (cells := _cells(numbers)):
        return [Series("rows", drawings.rows_of_cells(cells, n))]
    if len(numbers) == 2 * n > 4 and (counts_off(numbers[::2]) or counts_off(numbers[1::2])):
        return _pairs(numbers, n)
    words = [word for word in numbers if word.isdecimal() and len(word) >= max(3, n - 1)]
    if words and len(numbers) <= len(words) + 2:  # the two others may be a counter and a time
        return [Series("digits", word) for word in (numbers if len(words) > 1 else words)]
    return [Series("numbers", numbers, start)] if len(numbers) > 1 else []


def _cells(numbers: list[str]) -> str | None:
    """Return a string with "q" for each queen and "." for each free square, or None if the numbers are not squares.

    The numbers may be a SAT solver's literals (-1 2 -3 ...), of which the positive ones are queens. Or they may have
    just two different values, of which the rarer one is a queen. A 0 that ends the literals is dropped.
    """
    literals = numbers[:-1] if numbers[-1] == "0" else numbers
    if counts_off([literal.removeprefix("-") for literal in literals]) and min(literals)[0] == "-":
        return "".join("." if literal[0] == "-" else "q" for literal in literals)
    kinds = Counter(numbers)
    rarer = min(kinds, key=kinds.__getitem__)
    return "".join("q" if number == rarer else "." for number in numbers) if len(kinds) == 2 else None


def is_like_a_board(series: Series, n: int) -> bool:
    """Return whether a series looks like an attempt at a board, even one of the wrong length.

    A dividing line, a count such as 14,772,512 and a list of times do not. A series with fewer than n items does not
    if it is digits run together, or if it has only one or two numbers, pairs or names of squares.
    """
    if series.kind == "rows":
        return not all(drawings.is_bar(row, n) for row in series.items)
    if series.kind == "digits":
        return series.size >= n and int(max(series.items)) <= n
    first = series.items[:_ENOUGH_ITEMS]
    numbers = first if series.kind == "numbers" else [number for pair in first for number in pair]
    values = [value for value in (0 if item in NULLS else whole(item) for item in numbers) if value is not None]
    if series.size < n:
        values = [value for value in values if -1 <= value <= n and series.size > 2]
    return 2 * len(values) > len(numbers)


def holds_a_board(text: str, n: int) -> bool:
    """Return whether a text has a series of at least n items that looks like a board."""
    return any(series.size >= n and is_like_a_board(series, n) for series in scan(text, n).series)


def claim_of_series(line: int, series: Series, n: int) -> Claim:
    if series.stray is not None and series.size >= n:
        return Claim(line, fault=f"its list has an item too many: {shown(series.stray) or 'a blank'}")
    if series.kind == "rows":
        return drawings.drawn_claim(line, series.items, n)
    if series.kind == "names":
        return claim_of_pairs(line, series.items, n, first_rows=(0,))._replace(drawn=True)
    return claim_of_pairs(line, series.items, n) if series.kind == "pairs" else claim_of(line, series.items)
