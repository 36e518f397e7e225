"""Split a text into its numbers and its template, and use the template to see which numbers belong together.

`solver_output.readers` explains template, gap, series and outline with an example. Numbers whose gaps alternate form a
series of pairs, as in "(0, 1), (1, 3)" or "x0=1 x1=3". All text that is passed to this module must be in lower case.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

Template = tuple[str, ...]  # the text before, between and after the numbers
Outline = tuple[str, ...]  # the words and punctuation around the series; the same for series of any length

FAR_OFF = 10**9  # larger than any board's columns; all smaller numbers fit in 32 bits
BLANK = "0"  # stands for a series or a single number in an outline
LINE_END = "¶"  # stands for the end of a line in a template, which has no white space but single spaces
NULLS = frozenset(("none", "null", "nan", "na", "nil", "inf"))  # words that stand in for a number
NUMBER = re.compile(rf"((?:(?<![\w)\]])[-\u2212])?\d+(?:\.\d+)?(?:e[-+]\d\d?\d?)?|\b(?:{'|'.join(NULLS)})\b)")
_SEPARATORS = str.maketrans("", "", " \t,;|\"'")  # these characters are removed from a gap
_STRAY = re.compile(r"""\w+|""|''|[\[\]{}?]""")
_OUTLINE_WORD = re.compile(r"\w+|[^\s\w,;|\"']")


class Span(NamedTuple):
    """The position of a series among a text's numbers. A span may also cover just one number."""

    numbers: slice  # a slice of the list of numbers that `split_numbers` returns
    is_paired: bool  # whether the gaps alternate, so that the numbers form pairs


def split_numbers(text: str) -> tuple[Template, list[str]]:
    """Return a text's template and its numbers. For "a 1, 23" they are ("a ", ", ", "") and ["1", "23"]."""
    parts = NUMBER.split(" ".join(text.split()))
    return tuple(parts[::2]), parts[1::2]


@lru_cache(256)
def gap(text: str) -> str:
    return text.translate(_SEPARATORS)


def spans_of(template: Template) -> Iterator[Span]:
    """Divide a template's numbers into series, from left to right, and yield the span of each.

    Each series is made as long as possible, and a number that is in no series gets a span of its own. A series of pairs
    has at least four numbers. Just two numbers form a series only if the gap between them is empty, and the second does
    not begin a series of four or more.
    """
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
    """Return a template's outline. For "board: [1, 3, 0, 2]" it is ("board", ":", "[", BLANK, "]")."""
    texts = [*(template[span.numbers.start] for span in spans), template[-1]]
    return tuple(word for text in texts for word in (BLANK, *_OUTLINE_WORD.findall(text)))[1:]


def differ_by_an_item(one: Outline, other: Outline) -> bool:
    """Return whether one outline is the other with an extra item, as for "[1, 3, 0, 2]" and "[1, 3, 0, 2, x]".

    A named value, such as "time: 2", is not an item.
    """
    shorter, longer = sorted((one, other), key=len)
    start = sum(takewhile(bool, map(eq, shorter, longer)))  # the first difference
    extra = longer[start : start + len(longer) - len(shorter)]
    is_item = bool(extra) and extra[0].isalnum() and ":" not in extra and "=" not in extra
    return is_item and longer[start + len(extra) :] == shorter[start:]


def stray_item(template: Template, numbers: Sequence[str], span: Span, in_prose: bool = False) -> str | None:
    """Return an item that shares a series' brackets or separators but is not one of its numbers, or else None.

    For "[2, 0, 3, 1, x]" the item is "x", and for "1,3,,0,2" it is "". If the series is `in_prose` and has no brackets,
    a comma beside it is punctuation, unless it comes after the series and only a single word follows it.
    """
    before, *gaps = template[span.numbers.start : span.numbers.stop + 1]
    after, following = gaps.pop(), numbers[span.numbers.stop : span.numbers.stop + 1]
    joints = gaps[1::2] if span.is_paired else gaps  # between two items, as "), (" is between two pairs
    if not joints:
        return None
    separator = next((mark for mark in ",;|" if mark in joints[-1]), " ")
    counts = {joint.count(separator) for joint in joints}
    if separator != " " and min(counts) > 0 and len(counts) > 1:
        return ""
    item_end, _, item_start = joints[-1].rpartition(separator)
    *_, opening, head = re.split(rf"([\[({{:={LINE_END}])", LINE_END + before.removesuffix(item_start.lstrip()))
    tail, *closed = re.split(rf"[\])}}{LINE_END}]", after.removeprefix(item_end.rstrip()))
    if separator != " " and re.fullmatch(rf"[\]}}] ?{re.escape(separator)} ?", head):
        return opening + head[0]  # an empty list or object
    is_bracketed = opening in "[({" and not re.search(r"[\])}]", head)  # the bracket of "[info] 1 3 0 2" has closed
    head = re.split(r"[\])}]", head)[-1]
    if not closed and following:
        tail += following[0]
    shares_head = is_bracketed or (head.rstrip().endswith(separator) and not in_prose)
    is_clause = in_prose and len(tail.strip(" ,;|").split()) > 1
    is_named_value = ":" in tail or "=" in tail  # as in {"q0": 1, "q1": 3, "seconds": 2}
    shares_tail = (is_bracketed or (tail.lstrip().startswith(separator) and not is_clause)) and not is_named_value
    item = (shares_head and _STRAY.search(head)) or (shares_tail and _STRAY.search(tail))
    return item[0] if item else None


def whole(item: Any) -> int | None:
    """Return a number, or a text such as "1.0", as an int, or None unless it is whole and within `FAR_OFF` of zero."""
    if isinstance(item, str) and len(item) < 10 and item.isdecimal():
        return int(item)
    if isinstance(item, str) and NUMBER.fullmatch(item) and item not in NULLS:
        item = Decimal(item.replace("\u2212", "-"))
    try:
        return int(item) if -FAR_OFF < item < FAR_OFF and item == int(item) else None
    except (TypeError, ArithmeticError):
        return None


def counts_off(numbers: Sequence[Any]) -> bool:
    """Return whether the numbers, which may be given as text, run 0, 1, 2 ... or 1, 2, 3 ... No numbers give False."""
    first = whole(numbers[0]) if numbers else None
    return first in (0, 1) and all(whole(number) == first + index for index, number in enumerate(numbers))
