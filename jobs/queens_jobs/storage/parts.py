"""Parquet parts. Their bytes depend on their rows alone: not on the engine, the CPU or how the rows arrive."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from queens_core.blocks import Block
from queens_core.counting import Term
from queens_core.puzzle import Solution
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.stores import Store

ROW_GROUP = 1 << 17  # also the page: zstd's blocks are this long, so each byte stream fills one
SMALL_PART_BYTES = 2000  # roughly what a part costs before its first row
_FIRST_ROWS = "queens.first_rows"  # footer key: each row group's first board, which statistics cannot give
SUMS = pa.schema(
    pa.field(name, kind, nullable=False)
    for name, kind in (("term", pa.string()), ("piece", pa.int64()), ("value", pa.decimal128(38)))
)


def column_names(n: int, with_orbit: bool) -> list[str]:
    return [f"q{row}" for row in range(n)] + ["orbit"] * with_orbit


def board_schema(n: int, with_orbit: bool) -> Any:
    return pa.schema(pa.field(name, pa.int8(), nullable=False) for name in column_names(n, with_orbit))


def as_table(block: Block, schema: Any) -> Any:
    # Unlike pa.array, from_buffers does not import pandas.
    buffers = (pa.py_buffer(np.ascontiguousarray(column)) for column in block)
    return pa.Table.from_arrays(
        [pa.Array.from_buffers(pa.int8(), block.shape[1], [None, b]) for b in buffers], schema=schema
    )


def _row_groups(blocks: Iterable[Block], columns: int) -> Iterator[Block]:
    group, filled = np.empty((columns, ROW_GROUP), np.int8), 0
    for block in blocks:
        while block.shape[1]:
            taken = min(block.shape[1], ROW_GROUP - filled)
            group[:, filled : filled + taken] = block[:, :taken]
            block, filled = block[:, taken:], filled + taken
            if filled == ROW_GROUP:
                yield group
                filled = 0
    if filled:
        yield group[:, :filled]


def write_boards(sink: Any, n: int, with_orbit: bool, blocks: Iterable[Block]) -> int:
    """Write a whole file to a pyarrow stream, and return its number of rows."""
    schema, rows, first_rows = board_schema(n, with_orbit), 0, []
    # Parquet widens int8 to four bytes. Splitting those into streams leaves zstd one stream of data and
    # three of zeros: as small as a dictionary, at half its cost.
    with pq.ParquetWriter(
        sink,
        schema,
        use_dictionary=False,
        column_encoding="BYTE_STREAM_SPLIT",
        compression="zstd",
        compression_level=1,
        max_rows_per_page=ROW_GROUP,
        write_page_checksum=True,
    ) as writer:
        for group in _row_groups(blocks, len(schema)):
            writer.write_table(as_table(group, schema))
            first_rows.append(group[:n, 0].tolist())
            rows += group.shape[1]
        writer.add_key_value_metadata({_FIRST_ROWS: json.dumps(first_rows, separators=(",", ":"))})
    return rows


def write_sums(sink: Any, terms: Sequence[Term]) -> int:
    """Write a whole file of partial sums, and return its number of rows."""
    columns = [
        [name for name, _, _ in terms],
        [piece for _, piece, _ in terms],
        [Decimal(value) for *_, value in terms],
    ]
    pq.write_table(
        pa.table(columns, schema=SUMS), sink, compression="zstd", use_dictionary=["term"], write_page_checksum=True
    )
    return len(terms)


def sha256(file: Any) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(1 << 20):
        digest.update(chunk)
    return digest.hexdigest()


def open_part(store: Store, task: int) -> Any:
    """A `ParquetFile` that checks page checksums as it reads."""
    return pq.ParquetFile(store.open(part_path(task)), page_checksum_verification=True)


def read_group(part: Any, group: int, threads: bool = False) -> Block:
    """A task has one core, so only a reader outside Dask should ask for `threads`."""
    table = part.read_row_group(group, use_threads=threads)
    block = np.empty((table.num_columns, table.num_rows), np.int8)
    for line, column in zip(block, table.columns, strict=True):
        values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        line[:] = np.frombuffer(values.buffers()[1], np.int8, len(values), values.offset)
    return block


def group_sizes(part: Any) -> list[int]:
    return [part.metadata.row_group(group).num_rows for group in range(part.num_row_groups)]


def first_rows(part: Any) -> list[Solution]:
    return [tuple(board) for board in json.loads((part.metadata.metadata or {}).get(_FIRST_ROWS.encode(), b"[]"))]
