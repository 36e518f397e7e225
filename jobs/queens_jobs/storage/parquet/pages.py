"""Pack the columns of a row group into the bodies of Parquet's dictionary pages and data pages.

A data page holds indices into its column's dictionary, in Parquet's hybrid of runs and bit packing: all runs where
those are long, else one packed stretch. An index takes 4 or 8 bits. zstd then sees whole values in each byte, and
squeezes them further than it would a tighter packing.
"""

from typing import NamedTuple

import numpy as np

from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import STRIP, Array, load, mask_bits, nibbles, ones, store, where

PADDING = 2 * STRIP  # the cells that a column needs past its last row
_LONG_RUN = 4  # rows; a run takes at most this many bytes, in a row group of under _MOST_ROWS
_MOST_ROWS = 1 << 20


class Pages(NamedTuple):
    """Each array has a field for each column."""

    dictionaries: Array  # the different values, rising, as Parquet's plain INT32
    dictionary_sizes: Array
    bodies: Array  # of the data pages: a short header, and at most a byte for each row
    body_sizes: Array


def new_pages(columns: int, rows: int) -> Pages:
    assert rows < _MOST_ROWS
    return Pages(
        dictionaries=np.empty((columns, 256), "<i4"),
        dictionary_sizes=np.empty(columns, np.int64),
        bodies=np.empty((columns, rows + PADDING), np.uint8),
        body_sizes=np.empty(columns, np.int64),
    )


@helper
def _holds(column: Array, rows: int, value: int) -> bool:
    at = 0
    while at < rows and not mask_bits(load(column, at) == value):
        at += STRIP
    return at < rows


@helper
def _list_values(column: Array, rows: int, dictionary: Array) -> int:
    lowest = highest = column[0]
    for row in range(rows):
        lowest, highest = min(lowest, column[row]), max(highest, column[row])
    size = 0
    for value in range(lowest, highest + 1):
        if _holds(column, rows, value):
            dictionary[size] = value
            size += 1
    return size


@helper
def _turn_into_indices(column: Array, rows: int, dictionary: Array, size: int) -> None:
    """Close each gap between values, from the highest down. A column has few gaps, so this beats a lookup."""
    for index in range(size - 1, -1, -1):
        value = dictionary[index]
        gap = value - dictionary[index - 1] - 1 if index else value
        if gap:
            for at in range(0, rows + STRIP, STRIP):
                strip = load(column, at)
                store(column, at, where(strip < value, strip, strip - gap))


@helper
def _run_ends(column: Array, at: int) -> int:
    """A bit for each value of a strip that differs from the next."""
    return mask_bits(load(column, at) != load(column, at + 1))


@helper
def _put_varint(body: Array, end: int, number: int) -> int:
    while number > 0x7F:
        body[np.uint64(end)] = number & 0x7F | 0x80
        number >>= 7
        end += 1
    body[np.uint64(end)] = number
    return end + 1


@helper
def _put_run(body: Array, end: int, index: int, length: int) -> int:
    end = _put_varint(body, end, length << 1)
    body[np.uint64(end)] = index
    return end + 1


@helper
def _put_runs(body: Array, end: int, indices: Array, rows: int) -> int:
    start = 0
    for at in range(0, rows, STRIP):
        ends = _run_ends(indices, at)
        while ends:
            stop = at + ones(ends ^ (ends - 1))
            end = _put_run(body, end, indices[np.uint64(start)], stop - start)
            start, ends = stop, ends & (ends - 1)
    return _put_run(body, end, indices[start], rows - start)


@helper
def _put_packed(body: Array, end: int, indices: Array, rows: int, bit_width: int) -> int:
    eights = (rows + 7) // 8
    end = _put_varint(body, end, eights << 1 | 1)
    for at in range(0, rows, STRIP):
        if bit_width == 4:
            store(body, end + (at >> 1), nibbles(load(indices, at)))
        else:
            store(body, end + at, load(indices, at))
    return end + eights * bit_width


@kernel("the Parquet writer")
def pack(group: Array, rows: int, pages: Pages) -> None:
    """Fill `pages` from the first `rows` cells, at least one, of each field of `group`.

    This spoils those cells, and the PADDING that must follow them.
    """
    for field in range(len(group)):
        column, dictionary, body = group[field], pages.dictionaries[field], pages.bodies[field]
        column[rows : rows + PADDING] = column[rows - 1]  # so that a last strip adds no value and no run
        size = _list_values(column, rows, dictionary)
        _turn_into_indices(column, rows, dictionary, size)
        runs = 1
        for at in range(0, rows, STRIP):
            runs += ones(_run_ends(column, at))
        bit_width = 4 if size <= 16 else 8
        body[0] = bit_width
        pages.dictionary_sizes[field] = size
        if runs * _LONG_RUN < rows:
            pages.body_sizes[field] = _put_runs(body, 1, column, rows)
        else:
            pages.body_sizes[field] = _put_packed(body, 1, column, rows, bit_width)
