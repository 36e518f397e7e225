"""Split drawn boards into rows and squares, allowing for dividing lines, labels and blank cells.

A *mark* is a character that stands for a square. The caller decides what each mark means. A *blank cell* is a square
that is drawn as a space, as in "| |Q| |". All text that is passed to this module must be in lower case.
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
_WORD = re.compile(r"[^\s,;|]+")
_LABEL = re.compile(r"([0-9]{1,2}|[a-z])[.:]?")


class Row(NamedTuple):
    """One line of a drawn board, split into words."""

    line: int  # the line's number in the file, for error messages
    words: list[str]  # each word is a label, one or more squares, or BLANK for an empty cell
    delimiter: str  # the character between the cells; empty if only spaces separate them

    @property
    def marks(self) -> frozenset[str]:
        return MARKS.intersection("".join(self.words))


def split_row(line: int, text: str) -> Row:
    """Split a line into words, without brackets and quotes. "true" or 1.0 becomes 1, and "false" or 0.0 becomes 0."""
    if len(boxes := _BOX.findall(text)) > 2 and not _BOX.sub("", text).strip():
        return Row(line, [mark or BLANK for mark in boxes], "|")
    text = text.translate(_PLAIN).replace("true", "1").replace("false", "0")
    if not re.search(r"[^01.e+\s,;|]", text):  # as NumPy prints a matrix of floats
        text = _DECIMAL.sub(r"\1", text)
    delimiter = next((mark for mark in "|\t;," if mark in text), "")
    cells = (text.strip().strip("|") if delimiter == "|" else text.strip("\n")).split(delimiter or None)
    return Row(line, [word for words in map(_WORD.findall, cells) for word in words or [BLANK]], delimiter)


def strange_mark(row: Row) -> str | None:
    """Return the row's first character that is not in `MARKS`, apart from labels such as "8" or "a:" at its ends."""
    words = [word for word in row.words if word != BLANK]
    for place, word in enumerate(words):
        is_label = len(row.words) > 1 and place in (0, len(words) - 1) and _LABEL.fullmatch(word)
        if not is_label and not MARKS.issuperset(word):
            return next(mark for mark in word if mark not in MARKS)
    return None


def is_rule(text: str) -> bool:
    """Return whether a text may be a dividing line, such as "+---+---+". Dashes alone may also be free squares."""
    return bool(_RULE.fullmatch(text) and re.search(r"[+=\-\u2500\u2501\u2550]", text))


def is_heading(row: Row) -> bool:
    """Return whether a row only labels the columns, as "a b c d" and "0 1 2 3" do. "0 1" may be squares instead."""
    labels = [word for word in row.words if word not in (BLANK, "#")]
    return (len(labels) > 2 or labels == ["a", "b"]) and _counts_off(labels)


def _counts_off(labels: Sequence[str]) -> bool:
    """Return whether labels run 0, 1, 2 ... or 1, 2, 3 ... or a, b, c ..., forwards or backwards."""
    size, plain = len(labels), [label.rstrip(".:") for label in labels]
    orders = [*map(str, range(size))], [*map(str, range(1, size + 1))], list(ascii_lowercase[:size])
    return plain in orders or plain[::-1] in orders


def squares_of(rows: Sequence[Row]) -> list[str]:
    """Return each row of one board as a string with one character per square, without the rows' labels.

    Blank cells are dropped if another mark stands for free squares, or if the board is already square without them.
    """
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


def rows_of(squares: Sequence[str]) -> list[Row]:
    return [Row(0, [row], "") for row in squares]


def rows_of_cells(cells: str, n: int) -> list[Row]:
    return rows_of([cells[start : start + n] for start in range(0, len(cells), n)])
