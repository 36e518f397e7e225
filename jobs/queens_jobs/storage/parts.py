"""The Parquet parts of a run: their schemas, and reading them. `parquet/writer` writes those that hold boards."""

import json
import sys
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from queens_core._util.work_time import setting_up
from queens_core.board_arrays import BoardArray
from queens_core.problem import Solution
from queens_core.sums import Term
from queens_jobs.model.job import FORMAT, column_bits
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.stores import Store

ROW_GROUP = 1 << 19  # large enough that framing, which holds the GIL, costs little; small enough for a lookup
_OFF_THE_BOARD = 127
FIRST_ROWS = "queens.first_rows"  # footer key: each row group's first board, which statistics cannot give
SUMS = pa.schema(
    pa.field(name, kind, nullable=False)
    for name, kind in (("term", pa.string()), ("piece", pa.int64()), ("value", pa.decimal128(38)))
)


def column_names(n: int, with_orbit: bool) -> list[str]:
    rows = [f"q{row}" for row in range(n)]
    return [*rows, "orbit"] if with_orbit else rows


def board_schema(n: int, with_orbit: bool, run_format: int = FORMAT) -> pa.Schema:
    """Return the schema of a part. Users get the newest: its int16 holds any sum or product of two columns."""
    kind = pa.type_for_alias(f"int{column_bits(run_format)}")
    return pa.schema(pa.field(name, kind, nullable=False) for name in column_names(n, with_orbit))


def write_sums(sink: BinaryIO, terms: Sequence[Term]) -> int:
    """Write a whole file of partial sums, and return its number of rows."""
    # A decimal with no fraction is an integer of 16 bytes. Making each a `Decimal` would hold the GIL far longer.
    values = b"".join([term.value.to_bytes(16, sys.byteorder, signed=True) for term in terms])
    with setting_up():
        pa.array([])  # the first list that pyarrow is given makes it import pandas
    columns = [
        [term.name for term in terms],
        [term.piece for term in terms],
        pa.Array.from_buffers(SUMS.field("value").type, len(terms), [None, pa.py_buffer(values)]),
    ]
    pq.write_table(
        pa.table(columns, schema=SUMS), sink, compression="zstd", use_dictionary=["term"], write_page_checksum=True
    )
    return len(terms)


def terms_in(table: pa.Table) -> list[Term]:
    return [Term(name, piece, int(value)) for name, piece, value in zip(*table.to_pydict().values(), strict=True)]


def open_part(store: Store, task: int) -> pq.ParquetFile:
    """It checks page checksums as it reads."""
    return pq.ParquetFile(store.open(part_path(task)), page_checksum_verification=True)


def read_group(part: pq.ParquetFile, group: int, threads: bool = False) -> BoardArray:
    """A task has one core, so only a reader outside Dask should ask for `threads`."""
    table = part.read_row_group(group, use_threads=threads)
    array = np.empty((table.num_columns, table.num_rows), np.int8)
    for field, column in zip(array, table.columns, strict=True):
        values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        size = values.type.byte_width
        unsigned = np.frombuffer(values.buffers()[1], f"u{size}", len(values), values.offset * size)
        is_damaged = unsigned.max(initial=0) > _OFF_THE_BOARD  # such a value must not wrap onto the board
        field[:] = np.minimum(unsigned, _OFF_THE_BOARD) if is_damaged else unsigned
    return array


def group_sizes(part: pq.ParquetFile) -> list[int]:
    return [part.metadata.row_group(group).num_rows for group in range(part.num_row_groups)]


def column_spans(part: pq.ParquetFile, group: int) -> list[int]:
    """For each column, a mask of the values from its least to its greatest in this row group."""
    metadata = part.metadata.row_group(group)
    statistics = (metadata.column(column).statistics for column in range(metadata.num_columns))
    return [(2 << found.max) - (1 << found.min) if found and found.has_min_max else -1 for found in statistics]


def first_rows(part: pq.ParquetFile) -> list[Solution]:
    return [tuple(board) for board in json.loads((part.metadata.metadata or {}).get(FIRST_ROWS.encode(), b"[]"))]
