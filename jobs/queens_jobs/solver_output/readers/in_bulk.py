"""Read many lines that share a template quickly, with NumPy.

One line of each template is read in the ordinary way. That line shows which of its numbers are the columns, and the
numbers in the same positions are then taken from the other lines.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from queens_jobs.formats.templates import FAR_OFF, counts_off
from queens_jobs.solver_output.readers.claims import ClaimArray, Record
from queens_jobs.solver_output.readers.source import lines_of

_MOST_DIGITS = 9
_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_FEWEST_LINES = 16  # for fewer lines than this, reading them one by one is just as fast
# Returns the columns of a line that holds exactly one claim, and an empty sequence for any other line.
Columns = Callable[[Record], Sequence[int]]


def batches_and_lines(first: int, chunk: str, n: int, columns_in: Columns) -> Iterator[ClaimArray | Record]:
    """Yield a chunk's lines, numbered from `first`: as a `ClaimArray` where many can be read at once, or as records."""
    text = f"\n{chunk}\n".encode()
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    numbers, starts = _numbers(text, ends)
    counts = np.diff(starts)
    _, samples, templates, sizes = np.unique(_template_keys(text, counts), True, True, True)
    steps, places = np.zeros((2, len(samples)), np.intp)
    for template in np.flatnonzero(sizes >= _FEWEST_LINES):
        line = samples[template]
        columns = columns_in(Record(first + line, text[ends[line] + 1 : ends[line + 1]].decode()))
        steps[template], places[template] = locate_columns(
            columns, numbers[starts[line] : starts[line + 1]].tolist(), n
        )
    step, is_quick, rows = int(steps.max()), np.zeros(len(counts), bool), np.empty((0, n), np.int32)
    if step:
        lines = np.flatnonzero(steps[templates] == step)
        rows = sliding_window_view(numbers, step * n)[starts[lines] + places[templates[lines]]]
        if step == 2:  # (row, column) pairs, whose rows must be 0, 1, 2 ... or 1, 2, 3 ...
            in_order = (rows[:, ::2] - rows[:, :1] == np.arange(n)).all(axis=1) & (rows[:, 0] <= 1)
            lines, rows = lines[in_order], rows[in_order, 1::2]
        is_quick[lines] = rows.max(initial=0) < FAR_OFF
    quick, done = np.flatnonzero(is_quick), 0
    others = np.flatnonzero(~is_quick & (np.diff(ends) > 1))
    for start, stop in pairwise([0, *np.searchsorted(quick, others).tolist(), len(quick)]):
        if stop - start >= _FEWEST_LINES:
            yield from lines_of(first + done, text[ends[done] + 1 : ends[quick[start]]].decode())
            yield ClaimArray(first + quick[start:stop], rows[start:stop])
            done = int(quick[stop - 1]) + 1
    yield from lines_of(first + done, text[ends[done] + 1 :].decode())


def _numbers(text: bytes, ends: NDArray[np.intp]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Return the value of each run of digits in the text, and how many runs come before each position in `ends`.

    A run of more than nine digits gets the value `FAR_OFF`.
    """
    digits = np.frombuffer(text, np.uint8) - np.uint8(ord("0"))
    is_digit = digits < 10
    lasts, digits = np.flatnonzero(is_digit[:-1] > is_digit[1:]), digits * is_digit
    # Nearly all numbers have one or two digits, and are computed in bytes. The text begins with a line break, so
    # every digit has a character before it.
    numbers = (digits[1:] + np.uint8(10) * digits[:-1]).take(lasts - 1).astype(np.int32)
    longer = np.searchsorted(lasts, np.flatnonzero(is_digit[:-3] & is_digit[1:-2] & is_digit[2:-1] & ~is_digit[3:]) + 2)
    for place in range(2, _MOST_DIGITS):
        numbers[longer] += digits[lasts[longer] - place] * np.int32(10**place)
        longer = longer[is_digit[lasts[longer] - place - 1]]
    numbers[longer] = FAR_OFF
    return numbers, np.searchsorted(lasts, ends)


def _template_keys(text: bytes, counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return a key for each line. Lines have equal keys if they have as many numbers, with the same text around them.

    `text` begins and ends with a line break, and `counts` says how many numbers each line has.
    """
    if not text.translate(None, b"0123456789 \n"):
        return counts
    zeroed = np.frombuffer(text.translate(_TO_ZERO), np.uint8)
    is_digit = zeroed == ord("0")
    rest = b"\n" + zeroed[1:][~(is_digit[1:] & is_digit[:-1])].tobytes()  # each number becomes a single 0
    known: dict[bytes, int] = {}
    return counts + len(text) * np.array([known.setdefault(line, len(known)) for line in rest.split(b"\n")[1:-1]])


def locate_columns(columns: Sequence[int], numbers: list[int], n: int) -> tuple[int, int]:
    """Find a claim's columns among the numbers of its line. Return (step, start), or (0, 0) in case of doubt.

    `step` is 1 for plain columns, and 2 for (row, column) pairs. `start` is the index of the board's first number.
    """
    found = [
        (step, start)
        for step in (1, 2)
        if len(set(columns)) == n > len(numbers) - step * n
        for start in range(len(numbers) - step * n + 1)
        if numbers[start + step - 1 :: step][:n] == list(columns) and (step == 1 or counts_off(numbers[start::2][:n]))
    ]
    return found[0] if len(found) == 1 else (0, 0)
