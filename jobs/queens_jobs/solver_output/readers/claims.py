"""The data that the readers produce: records, claims, and an account of what they skipped."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.problem import InputError
from queens_jobs.formats.notation import Series, board_of
from queens_jobs.formats.templates import whole
from queens_jobs.formats.text import shown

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
    line: int  # the number of its line or table row; in JSON a running number, which an object's values may share
    text: str
    key: str = ""  # where a cell or a value is, such as "the column answer"; empty for a line of text

    @property
    def name(self) -> str:
        return self.key or f"line {self.line}"


class Claim(NamedTuple):
    """A board that a list offers as a solution. `line` is its position in the list: a line, row or board number."""

    line: int
    columns: tuple[int, ...] = ()  # the numbers as written, from 0 or 1 (from 0 if `drawn`); empty if there is a fault
    drawn: bool = False  # the board shows or names its squares, so --one-based and --by-column do not apply to it
    fault: str | None = None  # why the claim could not be read as one column for each row


class ClaimArray(NamedTuple):
    """Many claims as two arrays, so that they can be tested together. The claims need not be valid."""

    lines: NDArray[np.int64]  # shape (count,): each claim's position in the list, as a line, row or board number
    columns: NDArray[np.int32]  # shape (count, n): each claim's numbers as written, counting from 0 or from 1


@dataclass
class Account:
    """The lines, JSON keys and table columns that were skipped while reading a file, and what the skipped text said."""

    total: Callable[[], int | None] = lambda: None  # gives the number of solutions, with which a short list may end
    keys: dict[str, None] = field(default_factory=dict)  # an ordered set of the skipped keys and columns
    lines: int = 0  # the number of lines that were skipped, in whole or in part
    first_lines: list[str] = field(default_factory=list)  # the first few skipped lines, such as "line 3"
    says_none: bool = False  # no claims would be no surprise: the file is a table, or says that it has no solutions
    says_error: bool = False  # the skipped text has an error message, or an unexplained number on its own line
    is_drawn: bool = False  # the file's boards are grids, drawn with one row per line
    first_skipped: tuple[int, str] | None = None  # the line and the text of the first skipped number beside a board

    @property
    def left_out(self) -> int:
        return len(self.keys) + self.lines

    def leave_out(self, record: Record, prefix: str = "") -> None:
        """Note that a record was skipped. `prefix` goes before its name, as in "a part of line 4"."""
        if record.key:
            self.keys[prefix + record.key] = None
            return
        self.lines += 1
        if self.lines <= _NAMES_KEPT:
            self.first_lines.append(prefix + record.name)

    def skip_numbers(self, line: int, numbers: Sequence[str], items: Sequence[Any]) -> None:
        """Keep in `first_skipped` the earliest number that stands beside a board, such as a counter or a time.

        `numbers` are all the numbers on the line, and `items` are the board's columns or (row, column) pairs.
        """
        used = [number for item in items for number in (item if isinstance(item, tuple) else [item])]
        has_earlier_one = self.first_skipped is not None and self.first_skipped[0] <= line
        if len(numbers) > len(used) and not has_earlier_one:
            self.first_skipped = line, next(iter(Counter(numbers) - Counter(used)))

    def note(self, key: str, text: str, n: int) -> None:
        """Note whether a skipped text says that there are no solutions, or suggests that the solver failed."""
        is_stray_number = not key and whole(text.strip()) not in (None, 0, n)
        is_error = _SAYS_ERROR.search(text) or (_SAYS_ERROR.search(key) and re.search("[a-z] [a-z]", text))
        self.says_none = self.says_none or bool(_SAYS_NONE.search(text))
        self.says_error = self.says_error or is_stray_number or bool(is_error)

    def names_text(self) -> str:
        """Return the first few things that were skipped, such as "the column id, line 1 and line 7"."""
        names = [*self.keys, *self.first_lines][:_NAMES_KEPT]
        if self.left_out > _NAMES_KEPT:
            names.append(f"{self.left_out - _NAMES_KEPT:,} more")
        return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def claim_of(line: int, items: Sequence[Any]) -> Claim:
    return claim_of_series(line, Series("numbers", items), len(items))


def claim_of_series(line: int, series: Series, n: int) -> Claim:
    if series.stray is not None and series.size >= n:
        return Claim(line, fault=f"its list has an item too many: {shown(series.stray) or 'a blank'}")
    columns, drawn, fault = board_of(series, n)
    return Claim(line, fault=fault) if fault else Claim(line, tuple(columns), drawn)


def refusal(record: Record, reason: str) -> InputError:
    return InputError(f"{record.name}: {reason}\n  {shown(record.text, 100)}")
