"""What the readers give: records to be read, and claims to be judged."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.problem import InputError
from queens_jobs.formats.templates import whole

_NAMES_KEPT = 8
_SAYS_NONE = re.compile(
    r"\b(no|0|zero) (\w+ ){0,2}(solution|answer|result|placement)|unsat|infeasible|impossible|unsolvable|empty data"
    r"|not (exist|possible|solvable)|(solutions|total|found|count|models)\W+0(?!\W*\d|[.:])|(solution|result)s?\W+none"
    r"|^\s*(0|\[\]|\(\)|\{\}|set\(\)|none|nil|no|false)\.?\s*$"
)
_SAYS_ERROR = re.compile(
    r"error\b|\bfault|segfault\b|exception|traceback|abort|killed|panic|fatal|time ?out|timed out"
    r"|: not found|out of memory"
)


class Record(NamedTuple):
    """A line of text, or a value of a structured file as text."""

    line: int
    text: str
    key: str = ""  # where a value stands, such as "the column answer"

    @property
    def name(self) -> str:
        return self.key or f"line {self.line}"


class Claim(NamedTuple):
    line: int
    columns: tuple[int, ...] = ()
    drawn: bool = False  # it shows its squares, however the numbers in the file are to be taken
    fault: str | None = None  # why it is not even one queen in each row


class Batch(NamedTuple):
    """Many claims of n whole numbers each."""

    lines: NDArray[np.int64]
    columns: NDArray[np.int32]


@dataclass
class Account:
    """Of reading one file: what in it was no claim."""

    keys: dict[str, None] = field(default_factory=dict)  # and columns, by their names
    lines: int = 0
    first_lines: list[str] = field(default_factory=list)
    says_none: bool = False  # it is an empty list or table, or states that there are no solutions
    says_error: bool = False
    is_drawn: bool = False
    first_skipped: tuple[int, str] | None = None  # the line and the text of the first number beside a board

    @property
    def left_out(self) -> int:
        return len(self.keys) + self.lines

    def leave_out(self, record: Record, prefix: str = "") -> None:
        if record.key:
            self.keys[prefix + record.key] = None
            return
        self.lines += 1
        if self.lines <= _NAMES_KEPT:
            self.first_lines.append(prefix + record.name)

    def skip_numbers(self, line: int, numbers: Sequence[str], items: Sequence[Any]) -> None:
        """Note the first of a record's numbers that is in none of its board's items, which may be pairs."""
        used = [number for item in items for number in (item if isinstance(item, tuple) else [item])]
        if len(numbers) > len(used) and not (self.first_skipped and self.first_skipped[0] <= line):
            self.first_skipped = line, next(iter(Counter(numbers) - Counter(used)))

    def note(self, key: str, text: str, n: int) -> None:
        is_stray_number = not key and whole(text.strip()) not in (None, 0, n)
        is_error = _SAYS_ERROR.search(text) or (_SAYS_ERROR.search(key) and re.search("[a-z] [a-z]", text))
        self.says_none = self.says_none or bool(_SAYS_NONE.search(text))
        self.says_error = self.says_error or is_stray_number or bool(is_error)

    def names_text(self) -> str:
        names = [*self.keys, *self.first_lines][:_NAMES_KEPT]
        return ", ".join(names) + (", ..." if self.left_out > _NAMES_KEPT else "")


def shown(item: Any, most: int = 20) -> str:
    text = " ".join(str(item)[: 4 * most].split())
    return text if len(text) <= most else f"{text[:most]}..."


def claim_of(line: int, items: Sequence[Any]) -> Claim:
    columns = tuple(map(whole, items))
    if None in columns:
        return Claim(line, fault=f"{shown(items[columns.index(None)]) or 'a blank'} is not the number of a column")
    return Claim(line, columns)  # type: ignore[arg-type]


def claim_of_pairs(line: int, pairs: Sequence[Sequence[Any]], n: int, first_rows: Sequence[int] = (0, 1)) -> Claim:
    """Each is a row and a column."""
    by_row = {whole(row): column for row, column in pairs}
    for first in first_rows:
        if len(pairs) == n and by_row.keys() == set(range(first, first + n)):
            return claim_of(line, [by_row[row] for row in range(first, first + n)])
    return Claim(line, fault="it does not have one queen in each row")


def refusal(record: Record, reason: str) -> InputError:
    return InputError(f"{record.name}: {reason}\n  {shown(record.text, 100)}")
