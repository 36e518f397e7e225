"""Drawn boards, with their rules, labels and blank cells. What a mark means is for the caller to say.

All text here is in lower case.
"""

import re
from collections.abc import Sequence
from string import ascii_lowercase
from typing import NamedTuple

QUEEN_MARKS = "q@♛♕👑1"
FREE_MARKS = ".·_-□⬜"
BLANK = " "
MARKS = frozenset(QUEEN_MARKS + FREE_MARKS + "0o*x#■⬛")
_PLAIN = str.maketrans(dict.fromkeys("│┃║", "|") | dict.fromkeys("[](){}\"'\ufe0e\ufe0f", ""))
_RULE = re.compile(r"[\s|+=:\-\u2500-\u257f]*")
_DECIMAL = re.compile(r"(?<![\w.])([01])\.0*(e\+00)?(?![\w.])")
_BOX = re.compile(r"\[ ?([^\s\[\]]?) ?\]")  # as in [ ][Q][ ]
_LABEL = re.compile(r"([0-9]{1,2}|[a-z])[.:]?")


class Row(NamedTuple):
    line: int
    words: list[str]  # each a label, or one or more squares; BLANK for an empty cell
    delimiter: str

    @property
    def marks(self) -> frozenset[str]:
        return MARKS.intersection("".join(self.words))


def split_row(line: int, text: str) -> Row:
    if len(boxes := _BOX.findall(text)) > 2 and not _BOX.sub("", text).strip():
        return Row(line, [mark or BLANK for mark in boxes], "|")
    text = text.translate(_PLAIN).replace("true", "1").replace("false", "0")
    if not re.search(r"[^01.e+\s,;|]", text):  # as NumPy prints a matrix of floats
        text = _DECIMAL.sub(r"\1", text)
    delimiter = next((mark for mark in "|\t;," if mark in text), "")
    cells = (text.strip().strip("|") if delimiter == "|" else text.strip("\n")).split(delimiter or None)
    return Row(line, [word for cell in cells for word in re.findall(r"[^\s,;|]+", cell) or [BLANK]], delimiter)


def strange_mark(row: Row) -> str | None:
    """The first character that is neither a square nor in a label at either end."""
    words = [word for word in row.words if word != BLANK]
    for place, word in enumerate(words):
        is_label = len(row.words) > 1 and place in (0, len(words) - 1) and _LABEL.fullmatch(word)
        if not is_label and not MARKS.issuperset(word):
            return next(mark for mark in word if mark not in MARKS)
    return None


def is_rule(text: str) -> bool:
    """A line between rows. One of dashes alone may also be a row with nothing on it."""
    return bool(_RULE.fullmatch(text) and re.search(r"[+=\-\u2500\u2501\u2550]", text))


def is_heading(row: Row) -> bool:
    """Letters or numbers for the columns."""
    labels = [word for word in row.words if word not in (BLANK, "#")]
    return (len(labels) > 2 or labels == ["a", "b"]) and _counts_off(labels)


def _counts_off(labels: Sequence[str]) -> bool:
    size, plain = len(labels), [label.rstrip(".:") for label in labels]
    orders = [*map(str, range(size))], [*map(str, range(1, size + 1))], list(ascii_lowercase[:size])
    return plain in orders or plain[::-1] in orders


def squares_of(rows: Sequence[Row]) -> list[str]:
    """One board's rows, a character to a square. Blanks are squares only where nothing else stands for a free one."""
    lines = [row.words for row in rows]
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        too_wide = len("".join(lines[0])) > len(rows) > 1
        if too_wide and all(len(words) > 1 for words in lines) and _counts_off([words[end] for words in lines]):
            lines = [words[rest] for words in lines]
    squares = ["".join(words) for words in lines]
    marked = [row.replace(BLANK, "") for row in squares]
    if set("".join(marked)) & set(FREE_MARKS + "0") or all(len(row) == len(rows) > 3 for row in marked):
        return marked
    return squares
