"""What every reader gives the judge."""

import re
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.puzzle import InputError

FAR_OFF = 10**9  # no column of any board; what is nearer fits 32 bits
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?")
_NULLS = frozenset(("null", "none", "nan", "na", "<na>", "nil", "inf", "-inf"))


class Claim(NamedTuple):
    line: int
    columns: tuple[int, ...] = ()
    drawn: bool = False  # its columns count from 0, whatever the numbers in the file do
    problem: str | None = None  # why it is not even one queen in each row


class Batch(NamedTuple):
    """Many claims of n whole numbers each."""

    lines: NDArray[np.int64]
    columns: NDArray[np.int32]


def is_value(item: Any) -> bool:
    """Whether it stands where a column would: a number, or the lack of one."""
    if isinstance(item, str):
        return bool(_NUMBER.fullmatch(item)) or item.lower() in _NULLS
    return item is None or (isinstance(item, Real | Decimal) and not isinstance(item, bool))


def whole(item: Any) -> int | None:
    """1.0 is 1, and 1.9 is None."""
    if type(item) is str and len(item) < 10 and item.isdecimal():
        return int(item)
    if item is None or not is_value(item) or (isinstance(item, str) and item.lower() in _NULLS):
        return None
    number = Decimal(item) if isinstance(item, str) else item
    return int(number) if number == number and -FAR_OFF < number < FAR_OFF and number == int(number) else None


def shown(item: Any, most: int = 20) -> str:
    text = " ".join(str(item)[: 4 * most].split())
    return text if len(text) <= most else f"{text[:most]}..."


def claim_of(line: int, items: Sequence[Any]) -> Claim:
    columns = tuple(map(whole, items))
    if None in columns:
        return Claim(line, problem=f"{shown(items[columns.index(None)]) or 'a blank'} is not the number of a column")
    return Claim(line, columns)  # type: ignore[arg-type]


def claim_of_squares(line: int, squares: Sequence[Sequence[Any]], n: int) -> Claim:
    """From pairs of a row and a column. Rows may count from 0 or from 1."""
    by_row = {whole(row): column for row, column in squares}
    first = 0 if 0 in by_row else 1
    if len(squares) != n or any(row not in by_row for row in range(first, first + n)):
        return Claim(line, problem="it does not have one queen in each row")
    return claim_of(line, [by_row[row] for row in range(first, first + n)])


def refusal(line: int, text: str, reason: str) -> InputError:
    return InputError(f"line {line}: {reason}\n  {shown(text, 100)}")
