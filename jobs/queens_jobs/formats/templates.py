"""Text as its numbers and its template: what is left when they are blanked. The template shows which belong together.

The text between two numbers is a gap. Numbers with equal gaps are a series, as in "1, 3, 0, 2". Numbers whose gaps
alternate are a series of pairs, as in "(0, 1), (1, 3)" or "x0=1 x1=3". All text here is in lower case.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

Template = tuple[str, ...]  # the text before, between and after the numbers
Outline = tuple[str, ...]  # the words and signs round the series, so it does not depend on their lengths

FAR_OFF = 10**9  # no column of any board; what is nearer fits 32 bits
BLANK = "0"  # in an outline, for a series or a number
NULLS = frozenset(("none", "null", "nan", "na", "nil", "inf"))  # they stand where a number would
NUMBER = re.compile(rf"((?:(?<![\w)\]])[-\u2212])?\d+(?:\.\d+)?(?:e[-+]\d\d?\d?)?|\b(?:{'|'.join(NULLS)})\b)")
_SEPARATORS = str.maketrans("", "", " \t,;|\"'")  # a gap of only these is empty
_OUTLINE_WORD = re.compile(r"\w+|[^\s\w,;|\"']")


class Span(NamedTuple):
    """Where a series lies among the numbers. It may be a single one."""

    numbers: slice
    is_paired: bool


def split_numbers(text: str) -> tuple[Template, list[str]]:
    parts = NUMBER.split(" ".join(text.split()))
    return tuple(parts[::2]), parts[1::2]


def gap(text: str) -> str:
    return text.translate(_SEPARATORS)


def spans_of(template: Template) -> Iterator[Span]:
    """The longest that can begin at a number is taken. Two numbers are a series only if nothing parts them."""
    gaps = list(map(gap, template[1:-1]))  # gap i follows number i

    def length(start: int, period: int) -> int:
        stop = min(start + period, len(gaps))
        while stop < len(gaps) and gaps[stop] == gaps[stop - period]:
            stop += 1
        return stop + 1 - start

    start = 0
    while start < len(template) - 1:
        alike, alternating = length(start, 1), length(start, 2)
        if alike == 2 and (gaps[start] or length(start + 1, 2) > 3):
            alike = 1
        is_paired = alternating > max(alike, 3)
        stop = start + (alternating if is_paired else alike)
        yield Span(slice(start, stop), is_paired)
        start = stop


def outline_of(template: Template, spans: Sequence[Span]) -> Outline:
    texts = [*(template[span.numbers.start] for span in spans), template[-1]]
    return tuple(word for text in texts for word in (BLANK, *_OUTLINE_WORD.findall(text)))[1:]


def whole(item: Any) -> int | None:
    """Of a number or its text: 1.0 is 1, and 1.9 is None."""
    if isinstance(item, str) and len(item) < 10 and item.isdecimal():
        return int(item)
    if isinstance(item, str) and NUMBER.fullmatch(item) and item not in NULLS:
        item = Decimal(item.replace("\u2212", "-"))
    try:
        return int(item) if -FAR_OFF < item < FAR_OFF and item == int(item) else None
    except (TypeError, ArithmeticError):
        return None


def counts_off(numbers: Sequence[Any]) -> bool:
    """Whether they are 0, 1, 2 and so on, or 1, 2, 3."""
    first = whole(numbers[0]) if numbers else None
    return first in (0, 1) and all(whole(number) == first + index for index, number in enumerate(numbers))
