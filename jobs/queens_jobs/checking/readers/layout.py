"""How a text lays out its rows of numbers, as its first lines show."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from queens_jobs.checking.readers import phrases
from queens_jobs.checking.readers.brackets import Brackets
from queens_jobs.checking.readers.model import is_value, whole
from queens_jobs.checking.readers.source import Account, Source
from queens_jobs.checking.readers.values import claims_in

_HEAD_LINES = 1000  # enough to go by
_NO_DIGITS = str.maketrans("", "", "0123456789.")
_UNITS = frozenset(("s", "ms", "us", "µs", "ns", "sec", "secs", "seconds"))


class Look(NamedTuple):
    """How a line is written, whatever its numbers are."""

    decoration: tuple[str, ...]
    bracket: str  # the first that opens
    has_numbers: bool  # outside brackets


BARE_ROW = Look((), "", True)


class Line(NamedTuple):
    number: int
    text: str
    values: list[Any]  # what stands in brackets
    outside: str  # and all else, in lower case
    words: list[str]
    runs: list[list[str]]
    longest: list[str]  # of the runs

    @property
    def is_bare(self) -> bool:
        """Whether it has no word but numbers."""
        return len(self.longest) == len(self.words)

    @property
    def decoration(self) -> tuple[str, ...]:
        return tuple(word.translate(_NO_DIGITS) for word in self.words if not is_value(word))

    @property
    def look(self) -> Look:
        bracket = re.search(r"[\[({]", self.text) if self.values else None
        return Look(self.decoration, bracket[0] if bracket else "", bool(self.runs))


@dataclass(frozen=True)
class Layout:
    decoration: tuple[str, ...] = ()
    before: int = 0  # numbers that stand with the columns but are none: a counter, a time
    after: int = 0
    digits: bool = False  # a claim is one word, as 04752613
    wrapped: bool = False  # a claim runs over several lines


def scan(lines: Iterable[tuple[int, str]], brackets: Brackets) -> Iterator[Line]:
    for number, text in lines:
        lower = text.lower()
        values, outside = ([], "") if phrases.COMMENT.match(lower) else brackets.feed(number, lower)
        words = phrases.words_of(outside)
        runs = phrases.runs_of(words)
        yield Line(number, text, values, outside, words, runs, max(runs, key=len, default=[]))


def learn_layout(source: Source) -> Layout:
    n, head = source.n, _head(source)
    packed = [line for line in head if any(phrases.is_digit_word(word, n) for word in line.words)]
    spaced = (line for line in head if not any(phrases.is_digit_word(word, n) for word in line.longest))
    if full := [line for line in spaced if len(line.longest) >= n > 1 and phrases.resembles_columns(line.longest, n)]:
        width = _commonest(len(line.longest) for line in reversed(full))  # in a tie, a heading comes first
        full = [line for line in full if len(line.longest) == width]
        return Layout(_commonest(line.decoration for line in full), *_extras(full, width - n))
    if any(_holds_a_board(line, n) for line in head):
        return Layout()
    if packed:
        return Layout(_commonest(line.decoration for line in packed), digits=True)
    first = [word for line in head if len(line.longest) > 1 or line.is_bare for word in line.longest][:n]
    columns = {number for number in map(whole, first) if number is not None and 0 <= number <= n}
    return Layout(wrapped=n > 3 and len(first) >= min(n, _HEAD_LINES) and 4 * len(columns) > 3 * len(first))


def _head(source: Source) -> list[Line]:
    head, numbers = [], 0
    for line in scan(source.lines(), Brackets(source.n)):
        if line.runs or line.values or len(line.outside) > source.n:
            head.append(line)
            numbers += max(1, len(line.longest), *(len(value) for value in line.values))
        if len(head) >= 2 * _HEAD_LINES or numbers >= max(3 * source.n, 32 * _HEAD_LINES):
            break
    return head


def _holds_a_board(line: Line, n: int) -> bool:
    """In some other way than as a row of numbers."""
    if len(line.values) >= n or any(
        claim.columns[2:] for value in line.values for claim in claims_in(value, 0, Account(n))
    ):
        return True
    return bool(phrases.assignments(line.outside)) or any(phrases.written_boards(0, line.words, n))


def _commonest(items: Iterable[Any]) -> Any:
    return Counter(items).most_common(1)[0][0]


def _is_permutation(run: list[str]) -> bool:
    return set(map(whole, run)) in (set(range(len(run))), set(range(1, len(run) + 1)))


def _extras(full: list[Line], extra: int) -> tuple[int, int]:
    """How many numbers come before the columns, and how many after. Each must show that it is no column."""
    runs = [line.longest for line in full]
    if not 0 < extra <= 2 or all(map(_is_permutation, runs)):
        return 0, 0

    def is_time(place: int) -> bool:
        return 2 * sum(whole(run[place]) is None and run[place][-1].isdigit() for run in runs) > len(runs)

    def is_counter(place: int) -> bool:
        counts = [count for run in runs if (count := whole(run[place])) is not None]
        return len(counts) == len(runs) and all(first < second for first, second in pairwise(counts))

    has_unit = all(line.words[-1] in _UNITS and line.words[-2] == line.longest[-1] for line in full)

    def fits(after: int) -> bool:
        ends = (after == 1 and has_unit) or all(map(is_extra, range(-after, 0)))
        return ends and all(map(is_extra, range(extra - after)))

    def is_extra(place: int) -> bool:
        return is_counter(place) or is_time(place)

    def boards(after: int) -> int:
        return sum(_is_permutation(run[extra - after : len(run) - after]) for run in runs)

    ranked = sorted(filter(fits, range(extra + 1)), key=boards, reverse=True)
    if not ranked or any(boards(other) == boards(ranked[0]) for other in ranked[1:]):
        return 0, 0
    return extra - ranked[0], ranked[0]
