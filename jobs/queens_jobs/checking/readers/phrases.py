"""What one line of text, or one string, may hold. All of it is in lower case."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from queens_jobs.checking.readers.model import Claim, is_value, whole
from queens_jobs.formats.fen import fen_rows
from queens_jobs.formats.grids import MARKS, QUEEN_MARKS

_WORD = re.compile(r"""[^\s,;|"':=()\[\]{}\ufe0e\ufe0f]+|[:=()\[\]{}]""")
_NUMBERING = re.compile(r"^(\s*[0-9]+)\.(?=\s+[-+]?[0-9]+(?![0-9.]))")  # "1. 0 2 4", but not "1. 3. 5."
_ASSIGNMENT = re.compile(r"(?<!\w)([a-z_]{1,20}[0-9]{1,7}) ?[=:] ?([^\s,;=]+)(?![^\s,;])")
_COLUMN_NAME = re.compile("[qx](0|1|10|11)")
_SQUARE = re.compile(r"q?([a-z])([0-9]{1,2})")
# Not comments: "#3:" labels a claim, "#," heads a column, and "#N/A," is a spreadsheet's broken cell.
COMMENT = re.compile(r"\s*(//|%|#(?![0-9]+[.:)\s]|[,;\t]|[a-z/0!?]+[,;\t][0-9]))")
_SMALL_NUMBER = re.compile(r"(?<![\w.])(0|[1-9][0-9]{0,6})(?:\.0*)?(?![\w.])")
_OTHER_QUEEN_MARKS = "x*o#"  # in this order, on a board with none of the usual ones


def words_of(text: str) -> list[str]:
    return _WORD.findall(_NUMBERING.sub(r"\1)", text))


def runs_of(words: Sequence[str]) -> list[list[str]]:
    """Numbers with nothing but separators between them."""
    return [list(run) for values, run in groupby(words, is_value) if values]


def assignments(text: str) -> dict[str, str]:
    """As in "x0=1 x1=3 x2=0"; none unless there are several, each to another name."""
    found = _ASSIGNMENT.findall(text)
    return dict(found) if len(dict(found)) == len(found) > 2 else {}


def resembles_columns(items: Sequence[Any], n: int) -> bool:
    """Too few numbers are still a claim, unless most are no columns: as in a date, or in 14,772,512."""
    if len(items) >= n > 3:
        return True
    near = sum(number is not None and -1 <= number <= n for number in map(whole, items))
    return len(items) >= min(2, n) and 2 * near > len(items)


def is_digit_word(word: str, n: int) -> bool:
    if not (1 < n < 10 and len(word) == n and word.isascii() and word.isdigit()):
        return False
    return n > 3 or max(map(int, word)) <= n  # numbers so short are everywhere


def could_be_claim(text: str, n: int) -> bool:
    """For a line that its file's reader makes nothing of."""
    small = {number for number in map(int, _SMALL_NUMBER.findall(text)) if number <= n}
    words = words_of(text)
    return (
        len(small) >= max(4, n - 2)
        or any(len(run) >= max(3, n - 1) and resembles_columns(run, n) for run in runs_of(words))
        or (len(words) == 1 and n > 3 and is_digit_word(words[0], n))
        or any(written_boards(0, words, n))
        or (len(words) > 1 and all(map(_SQUARE.fullmatch, words)) and len({word[0] for word in words}) > 1)
        or len(_ASSIGNMENT.findall(text)) > 1
    )


def written_boards(line: int, words: Sequence[str], n: int) -> Iterator[Claim]:
    """FEN, chess names, and rows of marks one after another."""
    pieces = []
    if sum(map(len, words)) < n:
        return
    for word in words:
        ranks = fen_rows(word) if "/" in word else None
        if ranks and ("q" in word or [len(rank) for rank in ranks] == [n] * n):
            yield drawn_claim(line, [rank.lower() for rank in ranks], n)
        elif (
            MARKS.union("/").issuperset(word)
            and not _COLUMN_NAME.fullmatch(word)
            and (not is_value(word) or (word.isdigit() and len(word) == n > 2))
        ):
            pieces += word.split("/")
    marks = "".join(pieces)
    if set(marks) & set(QUEEN_MARKS + "x") and (n == 1 or len(set(marks)) > 1):
        if len(marks) == n * n:
            yield drawn_claim(line, [marks[start : start + n] for start in range(0, len(marks), n)], n)
        elif len(pieces) > 2 and min(map(len, pieces)) > 2:
            yield drawn_claim(line, pieces, n)
    squares = [(n - int(name[2]), ord(name[1]) - ord("a")) for word in words if (name := _SQUARE.fullmatch(word))]
    letters = {column for _, column in squares}
    if len(squares) >= min(n, max(3, n - 1)) and (len(letters) > 1 or letters == {0}):  # not q1 q2 ..., a header
        if sorted(row for row, _ in squares) == list(range(n)):
            yield Claim(line, tuple(column for _, column in sorted(squares)), drawn=True)
        else:
            yield Claim(line, problem="it does not have one queen in each row")


def drawn_claim(line: int, rows: Sequence[str], n: int) -> Claim:
    if len(rows) != n:
        return Claim(line, problem=f"it has {len(rows)} rows, not {n}")
    marks = "".join(rows)
    queens = set(QUEEN_MARKS)
    if queens.isdisjoint(marks):
        queens = set([mark for mark in _OTHER_QUEEN_MARKS if 0 < 2 * marks.count(mark) <= max(2, len(marks))][:1])
    columns = []
    for number, row in enumerate(rows):
        found = [column for column, mark in enumerate(row) if mark in queens]
        if len(row) != n or len(found) != 1:
            return Claim(line, problem=f"row {number} has {len(found)} queens on {len(row)} squares")
        columns += found
    return Claim(line, tuple(columns), drawn=True)
