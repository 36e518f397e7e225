"""Encode the columns of a row group as the uncompressed bodies of Parquet's dictionary pages and data pages.

A column's dictionary page lists its distinct values. Its data page gives each row's value as an index into that
dictionary, in Parquet's hybrid of run-length encoding and bit packing. If the runs of equal values are long on average,
the whole page is run-length encoded. Otherwise the whole page is bit-packed. A packed index takes 4 or 8 bits, so that
no index crosses a byte boundary. zstd compresses such bytes better than it would a tighter packing.

In this module, rows and columns are those of the Parquet file, so `rows` is a number of boards. A "run" is a sequence
of equal values, and a "strip" is `STRIP` (64) consecutive values, which are processed as one vector. Whole strips are
accessed, so a column must end in "padding": `PADDING` spare elements that repeat its last value, which `pack` fills in.
The `_put_*` functions write into the byte array `body` at the offset `end`, and return the offset after the last byte
of their output.
"""

from typing import NamedTuple

import numpy as np

from queens_core.simd.compiling import helper, kernel
from queens_core.simd.vectors import STRIP, Array, load, mask_bits, nibbles, ones, store, where

PADDING = 2 * STRIP
# Run-length encoding is used if the average run has more than this many rows. An encoded run takes at most this many
# bytes if the row group has fewer than `_MOST_ROWS` rows, so the runs never need more than a byte for each row.
_LONG_RUN = 4
_MOST_ROWS = 1 << 20


class Pages(NamedTuple):
    """The buffers in which `pack` puts the pages of one row group. The first index of each array is the column."""

    dictionaries: Array  # each column's distinct values in ascending order, as little-endian int32
    dictionary_sizes: Array  # the number of values in each dictionary
    bodies: Array  # the bytes of each data page: a short header, and at most a byte for each row
    body_sizes: Array  # the number of bytes in use in each body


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
    """Return whether `value` occurs in the first `rows` values of `column`, whose padding must repeat the last one."""
    at = 0
    while at < rows and not mask_bits(load(column, at) == value):
        at += STRIP
    return at < rows


@helper
def _list_values(column: Array, rows: int, dictionary: Array) -> int:
    """Write the distinct values of `column[:rows]` to `dictionary` in ascending order, and return their number."""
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
    """Replace each value of `column[:rows]`, in place, by its index in the ascending list `dictionary[:size]`.

    For the dictionary [2, 3, 6], subtracting 2 from the values of 6 or more, and then 2 from the values of 2 or more,
    gives 0, 1 and 2. Each gap in the dictionary thus takes one pass over the column, from the highest gap down. A
    column has few gaps, so this is faster than looking up each value.
    """
    for index in range(size - 1, -1, -1):
        value = dictionary[index]
        gap = value - dictionary[index - 1] - 1 if index else value
        if gap:
            for at in range(0, rows + STRIP, STRIP):
                strip = load(column, at)
                store(column, at, where(strip < value, strip, strip - gap))


@helper
def _run_ends(column: Array, at: int) -> int:
    """Return 64 bits, of which bit i is set if a run ends at `column[at + i]`, because the next value differs."""
    return mask_bits(load(column, at) != load(column, at + 1))


@helper
def _put_varint(body: Array, end: int, number: int) -> int:
    """Append `number` with 7 bits in each byte, lowest first."""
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
    """Append indices of 4 or 8 bits. Parquet packs them in eights, so the padding fills up the last group."""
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
    """Encode the first `rows` rows of `group` into `pages`, as a dictionary page and a data page for each column.

    `group` is an int8 array, indexed by column and then by row. `rows` must be at least 1, and each column must have
    `PADDING` spare elements after those rows. The function overwrites both the values and the spare elements.
    """
    for field in range(len(group)):
        column, dictionary, body = group[field], pages.dictionaries[field], pages.bodies[field]
        column[rows : rows + PADDING] = column[rows - 1]  # so that the padding adds no new value and no new run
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
