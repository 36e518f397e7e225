"""The quick way through many lines with one template. One of them is read, and shows where the columns stand in all."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from queens_jobs.formats.templates import FAR_OFF, counts_off
from queens_jobs.solver_output.readers.claims import Batch, Record
from queens_jobs.solver_output.readers.source import lines_of

_MOST_DIGITS = 9
_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_FEWEST_LINES = 16  # fewer are read as quickly one by one
Columns = Callable[[Record], Sequence[int]]  # those of a line that is one claim and nothing more; or else none


def batches_and_lines(first: int, chunk: str, n: int, columns_in: Columns) -> Iterator[Batch | Record]:
    """The chunk's lines in their order, with those that can be as batches."""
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
        if step == 2:  # pairs, whose rows must count off
            in_order = (rows[:, ::2] - rows[:, :1] == np.arange(n)).all(axis=1) & (rows[:, 0] <= 1)
            lines, rows = lines[in_order], rows[in_order, 1::2]
        is_quick[lines] = rows.max(initial=0) < FAR_OFF
    quick, done = np.flatnonzero(is_quick), 0
    others = np.flatnonzero(~is_quick & (np.diff(ends) > 1))
    for start, stop in pairwise([0, *np.searchsorted(quick, others).tolist(), len(quick)]):
        if stop - start >= _FEWEST_LINES:
            yield from lines_of(first + done, text[ends[done] + 1 : ends[quick[start]]].decode())
            yield Batch(first + quick[start:stop], rows[start:stop])
            done = int(quick[stop - 1]) + 1
    yield from lines_of(first + done, text[ends[done] + 1 :].decode())


def _numbers(text: bytes, ends: NDArray[np.intp]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The value of each series of digits, and how many of them come before each line's end."""
    digits = np.frombuffer(text, np.uint8) - np.uint8(ord("0"))
    is_digit = digits < 10
    lasts, digits = np.flatnonzero(is_digit[:-1] > is_digit[1:]), digits * is_digit
    # Nearly all have one digit or two, and those are added up as bytes. The text begins with a line's end.
    numbers = (digits[1:] + np.uint8(10) * digits[:-1]).take(lasts - 1).astype(np.int32)
    longer = np.searchsorted(lasts, np.flatnonzero(is_digit[:-3] & is_digit[1:-2] & is_digit[2:-1] & ~is_digit[3:]) + 2)
    for place in range(2, _MOST_DIGITS):
        numbers[longer] += digits[lasts[longer] - place] * np.int32(10**place)
        longer = longer[is_digit[lasts[longer] - place - 1]]
    numbers[longer] = FAR_OFF
    return numbers, np.searchsorted(lasts, ends)


def _template_keys(text: bytes, counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """The same for lines with as many numbers, and the same text round them."""
    if not text.translate(None, b"0123456789 \n"):
        return counts
    zeroed = np.frombuffer(text.translate(_TO_ZERO), np.uint8)
    is_digit = zeroed == ord("0")
    rest = b"\n" + zeroed[1:][~(is_digit[1:] & is_digit[:-1])].tobytes()  # with each number as one 0
    known: dict[bytes, int] = {}
    return counts + len(text) * np.array([known.setdefault(line, len(known)) for line in rest.split(b"\n")[1:-1]])


def locate_columns(columns: Sequence[int], numbers: list[int], n: int) -> tuple[int, int]:
    """How many numbers go to a queen, and the index of the first; or zeros. The rest must be too few for a board."""
    found = [
        (step, start)
        for step in (1, 2)
        if len(set(columns)) == n > len(numbers) - step * n
        for start in range(len(numbers) - step * n + 1)
        if numbers[start + step - 1 :: step][:n] == list(columns) and (step == 1 or counts_off(numbers[start::2][:n]))
    ]
    return found[0] if len(found) == 1 else (0, 0)
