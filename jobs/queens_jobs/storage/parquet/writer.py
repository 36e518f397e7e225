"""Write boards as Parquet. The bytes depend on the rows alone: not on the engine, the CPU or how the rows arrive."""

import json
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np

from queens_core._util.buffer_pool import BufferPool
from queens_core.board_arrays import BoardArray
from queens_core.problem import MAX_N
from queens_core.simd.vectors import Array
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
    """Write a whole file, and return its number of rows. With `in_order`, it declares that `q0` is sorted."""
    names = column_names(n, with_orbit)
    # The whole order could be declared, but Polars 1.10 to 1.30 would take each column to be sorted by itself.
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
    """Put each row group in turn into `group`, and yield its number of rows."""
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
    """The bytes of each field's first cells."""
    content, field_bytes = fields.data.cast("B"), fields.strides[0]
    lengths = (sizes * fields.itemsize).tolist()
    return [content[field * field_bytes :][:length] for field, length in enumerate(lengths)]
