"""Write boards as a Parquet file, with one board in each Parquet row.

The same boards in the same order always give the same bytes, whichever engine or CPU found them, and however they are
divided into arrays.
"""

import json
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np

from queens_core.board_arrays import BoardArray
from queens_core.problem import MAX_N
from queens_core.simd.vectors import Array
from queens_core.util.buffer_pool import BufferPool
from queens_jobs.model.job import FORMAT, column_bits
from queens_jobs.storage.parquet.metadata import FileWriter
from queens_jobs.storage.parquet.pages import PADDING, new_pages, pack
from queens_jobs.storage.parts import FIRST_ROWS, ROW_GROUP, column_names

_groups = BufferPool(lambda: np.empty((MAX_N + 1, ROW_GROUP + PADDING), np.int8))
_pages = BufferPool(lambda: new_pages(MAX_N + 1, ROW_GROUP))


def write_boards(
    sink: BinaryIO,
    n: int,
    with_orbit: bool,
    arrays: Iterable[BoardArray],
    in_order: bool = True,
    run_format: int = FORMAT,
) -> int:
    """Write the boards in `arrays` to `sink` as a complete Parquet file, and return the number of boards.

    Each array is indexed by Parquet column and then by board. `in_order` declares the boards sorted, and is not
    checked.
    """
    names = column_names(n, with_orbit)
    # Boards in order are sorted by all their columns, but only `q0` is declared. Polars 1.10 to 1.30 would wrongly
    # assume that each declared column is sorted on its own.
    writer = FileWriter(sink, names, column_bits(run_format), sorted_columns=1 if in_order else 0)
    first_rows = []
    with _groups.borrow() as widest, _pages.borrow() as pages:
        group = widest[: len(names)]
        for rows in _refill(group, arrays):
            first_rows.append(group[:n, 0].tolist())
            pack(group, rows, pages)
            dictionaries = list(map(bytes, _filled(pages.dictionaries, pages.dictionary_sizes[: len(names)])))
            writer.add_row_group(rows, dictionaries, _filled(pages.bodies, pages.body_sizes[: len(names)]))
    writer.finish({FIRST_ROWS: json.dumps(first_rows, separators=(",", ":"))})
    return writer.rows


def _refill(group: BoardArray, arrays: Iterable[BoardArray]) -> Iterator[int]:
    """Copy the boards into `group`, and yield the size of each row group before the next one overwrites it."""
    filled = 0
    for array in arrays:
        while array.shape[1]:
            taken = min(array.shape[1], ROW_GROUP - filled)
            group[:, filled : filled + taken] = array[:, :taken]
            array, filled = array[:, taken:], filled + taken
            if filled == ROW_GROUP:
                yield filled
                filled = 0
    if filled:
        yield filled


def _filled(fields: Array, sizes: Array) -> list[memoryview]:
    """Return, for each i in `range(len(sizes))`, a view of the bytes of `fields[i, : sizes[i]]`, without copying."""
    content, field_bytes = fields.data.cast("B"), fields.strides[0]
    lengths = (sizes * fields.itemsize).tolist()
    return [content[field * field_bytes :][:length] for field, length in enumerate(lengths)]
