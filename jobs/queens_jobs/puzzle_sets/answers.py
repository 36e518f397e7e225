"""The board in an answer: a list of columns, n² cells, or a text."""

import json
import re
from contextlib import suppress
from typing import Any

from queens_core.puzzle import InputError
from queens_jobs.checking.readers.documents import text_of
from queens_jobs.checking.readers.in_bulk import locate_columns
from queens_jobs.checking.readers.text import claims_in_text
from queens_jobs.puzzle_sets.completions import OPEN

_TAGGED = re.compile(r"<answer>(.*?)</answer>", re.DOTALL | re.IGNORECASE)
_DIGITS = re.compile(r"([0-9]{1,9})")
_TEMPLATES_KEPT = 1000


def as_list(value: Any) -> Any:
    """CSV holds a list as its JSON text."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


class AnswerReader:
    def __init__(self, n: int) -> None:
        self._n = n
        self._starts: dict[
            tuple[str, ...], int
        ] = {}  # for a template, the index of the number that is the first column

    def read(self, answer: Any) -> list[int] | None:
        """n columns from 0, with OPEN where a row has no queen on the board. None if it cannot be read."""
        columns, n = self._columns(as_list(answer)), self._n
        if columns is None:
            return None
        if len(columns) != n:
            return [OPEN] * n
        if max(columns) == n and min(columns) > 0:  # it counts from 1
            columns = [column - 1 for column in columns]
        if min(columns) < 0 or max(columns) >= n:
            return [column if 0 <= column < n else OPEN for column in columns]
        return columns

    def _columns(self, answer: Any) -> list[int] | None:
        if isinstance(answer, list) and set(map(type, answer)) == {int}:
            return _queens_of_cells(answer, self._n) if len(answer) == self._n**2 > 1 else answer
        text = answer if isinstance(answer, str) else text_of(answer)
        text = (_TAGGED.findall(text) or [text])[-1]
        parts = _DIGITS.split(text)
        template, numbers = tuple(parts[::2]), list(map(int, parts[1::2]))
        if (start := self._starts.get(template)) is not None:
            return numbers[start : start + self._n]
        columns = self._in_text(text)
        if columns and self._n > 3 and len(self._starts) < _TEMPLATES_KEPT:
            step, start = locate_columns(columns, numbers, self._n)
            if step == 1:
                self._starts[template] = start
        return columns

    def _in_text(self, text: str) -> list[int] | None:
        """Its one full board. Beside that it may repeat the puzzle, or show boards with open rows."""
        try:
            claims = claims_in_text(text, self._n)
        except InputError:
            return None
        full = {claim.columns for claim in claims if len(claim.columns) == self._n and min(claim.columns) > OPEN}
        from_zero = {tuple(column - min(1, min(board)) for column in board) for board in full}
        if len(from_zero) == 1:
            return list(min(full))
        return [] if claims and not full else None


def _queens_of_cells(cells: list[int], n: int) -> list[int] | None:
    """Of two kinds of cell, the rarer is a queen. For n=2 no answer is right."""
    kinds = sorted(set(cells), key=cells.count)
    if len(kinds) > 2:
        return None
    rows = (cells[start : start + n] for start in range(0, n * n, n))
    return [row.index(kinds[0]) for row in rows if kinds[0] in row] if cells.count(kinds[0]) == n else []
