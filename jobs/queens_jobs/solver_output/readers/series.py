"""Find the series in a record: sequences of columns, pairs or drawn rows. A board is a series of n items."""

import re
from functools import lru_cache
from typing import NamedTuple

from queens_jobs.formats import notation
from queens_jobs.formats.notation import FEN, SQUARE, Series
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

# Text that is removed before a record is read, because it is never a part of a board: terminal colours, NumPy types,
# dates, times of day, durations, XML tags, and the column headings that R prints.
_NOISE = re.compile(
    r"\x1b\[[0-9;]*m|np\.\w+|dtype=\w+|\b\d{4}[-/]\d\d[-/]\d\d|(?<![\d:])\d\d?:\d\d:\d\d([.,]\d+)?(?![\d:])"
    r"|(?<![\w.])[\d.]+ ?([mnuµ]?s|secs?|seconds)\b|\b\d\d?[/.]\d\d?[/.]\d{4}\b|</?[a-z]{3,20}>|\[,\d+\]"
)
_SET_VARIABLE = re.compile(r"(\d, ?\d+[\])]) ?= ?1(?:\.0*)?(?!\d)")  # as in x[0,4]=1
# For n=1 any number could be a board. So a number counts only if it is alone, is in brackets, or follows a counter or
# the number of its row.
_LONE_QUEEN = re.compile(r"(?:\W*(?:[a-z]* ?#?[0-9]+\W*[:)=\]])?|.*[\[(])(?:[01],)?\W*?(-?[0-9.]+)\W*")
_END_OF_NAME = re.compile(r"[^\W\d]\[?$")
_LONE_QUEEN_TEXT = 80  # the limit in characters, because _LONE_QUEEN is too slow on longer lines
_LARGEST_DRAWING = 10_000
_SHORT_TEXT = 200
_ENOUGH_ITEMS = 100


class Scan(NamedTuple):
    text: str  # in lower case, and without terminal colours, dates, times and the other things that _NOISE matches
    outline: Outline  # the words and punctuation, with one "0" for each series or lone number
    numbers: list[str]  # all the numbers in order, as text; empty if the record has FEN or names of squares
    series: list[Series]  # the sequences that may be boards


def scan(text: str, n: int) -> Scan:
    """Take a record's text apart. Short texts are cached, because they recur, as the rows of drawings do."""
    return _remembered_scan(text, n) if len(text) < _SHORT_TEXT else _scan(text, n)


def _scan(text: str, n: int) -> Scan:
    text = notation.with_plain_pairs(_SET_VARIABLE.sub(r"\1", _NOISE.sub("", text.lower())))
    in_notation, rest = _chess_notation(text, n)
    template, numbers = split_numbers(rest)
    spans = list(spans_of(template))
    outline = outline_of(template, spans)
    if in_notation:
        beside = _scan(SQUARE.sub("", FEN.sub("", text)), n).series if len(numbers) > n > 1 else []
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
            some = notation.number_series(template, numbers, span, n)
            stray = "" if has_blank_cell else stray_item(template, numbers, span)
            found += [series._replace(stray=stray) for series in some]
    if 3 < n == len(numbers) + 1 and (cells := _with_one_broken_cell(text, n)):
        found = [Series("numbers", cells)]
    rows = drawings.drawn_rows(text, n) if n <= _LARGEST_DRAWING else []
    if len(rows) > any(one.kind == "rows" for one in found):  # n² cells in a line are not one long row
        beside = [one for one in found if len(rows) > 1 and one.kind != "rows" and len(set(one.items)) >= n > 2]
        found = notation.in_boards("rows", rows, n) + beside
    return Scan(text, outline, numbers, found)


_remembered_scan = lru_cache(4096)(_scan)


def _chess_notation(text: str, n: int) -> tuple[list[Series], str]:
    """Return the series that are written as FEN or as squares ("a8 e7"), and the text with 0 for each FEN or square."""
    found = list(map(notation.fen_series, FEN.findall(text))) if "/" in text else []
    text = FEN.sub("0", text) if found else text
    named = notation.named_series(text, n)
    if named.size >= min(n, 2) and min(column for _, column in named.items) < n:  # "x1 x2 x3" are variables
        return [*found, named], SQUARE.sub("0", text)
    return found, text


def _with_one_broken_cell(text: str, n: int) -> list[str] | None:
    """Return the cells of a line such as "1 3 x 2" or "#n/a,3,0,2". A first cell that is a word is a label instead."""
    cells = re.findall(r"[^\s,;]+", text)
    return cells if len(cells) == n == sum(map(str.isdecimal, cells)) + 1 and not cells[0][0].isalpha() else None


def is_like_a_board(series: Series, n: int) -> bool:
    """Return whether a series looks like an attempt at a board, even one of the wrong length.

    A dividing line, a count such as 14,772,512 and a list of times do not.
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
    return any(series.size >= n and is_like_a_board(series, n) for series in scan(text, n).series)
