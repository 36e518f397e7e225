"""Join the fragments of many boards in compiled code, for `board_writer`."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from queens_core.board_arrays import Stretch
from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import STRIP, Array, load, store

_TEXT_BYTES = 1 << 19  # so that the text is still in the CPU's cache when it is written
_DIGITS = 20  # of the largest number
_ZERO = ord("0")


def joiner(fields: Sequence[Sequence[str]], heading: str) -> Callable[[Stretch, int], Iterator[bytes]]:
    """Return a function that yields the text of an array of boards, given the array and its first board's number.

    The function does not check that each value has a fragment.
    """
    encoded = [[text.encode() for text in texts] for texts in (*fields, [heading])]
    most = max(map(len, encoded))
    lengths = np.array([[*map(len, texts), *[0] * (most - len(texts))] for texts in encoded], np.int64)
    padded = f"S{-(-int(lengths.max()) // STRIP) * STRIP}"
    table = np.array([texts + [b""] * (most - len(texts)) for texts in encoded], padded)[..., None].view(np.int8)
    at_once = _TEXT_BYTES // (int(lengths.max(axis=1).sum()) + _DIGITS)
    text = np.empty(_TEXT_BYTES + STRIP, np.int8)  # The last strip that is stored may run past the text.

    def join(boards: Stretch, number: int) -> Iterator[bytes]:
        for start in range(0, len(boards), at_once):
            array = np.ascontiguousarray(np.transpose(boards[start : start + at_once]))
            yield text[: _join(array, number + start, table, lengths, text)].tobytes()

    return join


@helper
def _put_fragment(text: Array, end: int, fragment: Array, length: int) -> int:
    store(text, end, load(fragment, 0))
    for at in range(STRIP, length, STRIP):
        store(text, end + at, load(fragment, at))
    return end + length


@helper
def _put_number(text: Array, end: int, number: int) -> int:
    rest = np.uint64(number)
    while rest:
        rest, end = rest // np.uint64(10), end + 1
    rest, at = np.uint64(number), end
    while rest:
        at -= 1
        text[np.uint64(at)], rest = _ZERO + np.int64(rest % np.uint64(10)), rest // np.uint64(10)
    return end


@kernel("the text writer")
def _join(array: Array, number: int, table: Array, lengths: Array, text: Array) -> int:
    """Write the boards of `array` to `text`, and return its length. `number`, that of the first board, is positive.

    `table[field, value]` is a fragment, which has `lengths[field, value]` bytes. The heading is `table[-1, 0]`.
    """
    end, fields = 0, len(table) - 1
    for board in range(array.shape[1]):
        if lengths[fields, 0]:
            end = _put_number(text, _put_fragment(text, end, table[fields, 0], lengths[fields, 0]), number + board)
        for field in range(fields):
            value = np.uint64(array[field, board])
            end = _put_fragment(text, end, table[field, value], lengths[field, value])
    return end
