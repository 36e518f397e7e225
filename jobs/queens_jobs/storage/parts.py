"""Define the schemas of a run's parts, read parts, and write those that hold terms.

In a part that holds boards, each Parquet row is one board, and the Parquet column `q<r>` (`q0`, `q1`, ...) holds the
board column of the queen in board row r. If symmetry is used, a last column holds the `orbit`.
"""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import inf
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from queens_core.board_arrays import BoardArray
from queens_core.problem import Solution
from queens_core.sums import Term
from queens_core.util.work_time import setting_up
from queens_jobs.model.errors import cause
from queens_jobs.model.job import FORMAT, Job, column_bits
from queens_jobs.model.records import Ledger
from queens_jobs.model.work import Work
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.object_store import READ_BYTES
from queens_jobs.storage.stores import Store

# The boards in a row group. Writing a group's headers and metadata holds the GIL, so groups are large enough for that
# to cost little. They are also small enough to read a whole group when looking up one board.
ROW_GROUP = 1 << 19
BATCH_ROWS = 1 << 15  # Arrow decodes fastest in batches that stay in the CPU's cache.
_OFF_THE_BOARD = 127
_ROW_SECONDS, _PART_SECONDS = 5e-8, 0.02  # about how long it takes to read and check a row, and to open a remote part
_TERM_BYTES = 500  # the memory of one term, as Python objects
# The footer key that lists the first board of each row group. Parquet's statistics, being per column, cannot give it.
FIRST_ROWS = "queens.first_rows"
SUMS = pa.schema(
    pa.field(name, kind, nullable=False)
    for name, kind in (("term", pa.string()), ("piece", pa.int64()), ("value", pa.decimal128(38)))
)


def column_names(n: int, with_orbit: bool) -> list[str]:
    rows = [f"q{row}" for row in range(n)]
    return [*rows, "orbit"] if with_orbit else rows


def board_schema(n: int, with_orbit: bool, run_format: int = FORMAT) -> pa.Schema:
    """Return the schema of a part that holds boards.

    Users always get boards in the newest schema, whose int16 holds any sum or product of two columns.
    """
    kind = pa.type_for_alias(f"int{column_bits(run_format)}")
    return pa.schema(pa.field(name, kind, nullable=False) for name in column_names(n, with_orbit))


def schema_of(job: Job, run_format: int = FORMAT) -> pa.Schema:
    return board_schema(job.problem.n, job.unique, run_format) if job.stores_boards else SUMS


def reading_work(ledger: Ledger) -> Work:
    """Return the work of reading a run's parts. A task holds a row group as pages and in several arrays."""
    job, rows = ledger.plan.job, max((part.rows for part in ledger.parts.values()), default=0)
    each = 8 * (job.problem.n + 1) * min(rows, ROW_GROUP) if job.stores_boards else _TERM_BYTES * rows
    seconds = sum(_PART_SECONDS + _ROW_SECONDS * part.rows for part in ledger.parts.values())
    return Work(seconds if job.stores_boards else inf, each, max(1, ledger.tasks_done))


def write_sums(sink: BinaryIO, terms: Sequence[Term]) -> int:
    """Write `terms` to `sink` as a complete Parquet file, one term in each row, and return the number of rows."""
    # Arrow stores a whole decimal128 as a 16-byte integer. Building `Decimal` objects would hold the GIL far longer.
    values = b"".join([term.value.to_bytes(16, sys.byteorder, signed=True) for term in terms])
    with setting_up():
        pa.array([])  # pyarrow imports pandas when it first converts a list; keep that out of the task's time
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
    """Return the rows of a table with the `SUMS` schema as a list of terms."""
    return [Term(name, piece, int(value)) for name, piece, value in zip(*table.to_pydict().values(), strict=True)]


def open_part(store: Store, task: int) -> pq.ParquetFile:
    return pq.ParquetFile(store.open(part_path(task)), page_checksum_verification=True)


class Damaged(Exception):
    """Raised when a part could be read, and its contents are wrong. The message says how."""


def require_hash(store: Store, task: int, sha256: str) -> None:
    with pa.input_stream(store.open(part_path(task)), buffer_size=READ_BYTES) as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise Damaged("does not match its recorded hash")


class _WatchedFile:
    """A file for Arrow to read, which remembers whether a read has failed."""

    def __init__(self, file: pa.NativeFile) -> None:
        self._file = file
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read_buffer(self, size: int | None = None) -> pa.Buffer:
        try:
            return self._file.read_buffer(size)
        except OSError as error:
            self.failure = error
            raise

    read = read_buffer


@contextmanager
def examining(store: Store, task: int, schema: pa.Schema) -> Iterator[pq.ParquetFile]:
    """Open a task's part for a `with` block. Raise Damaged if it lacks the `schema`, or if it cannot be decoded.

    A failure of the store says nothing about the part, and stays an OSError. Arrow raises OSError for bad contents too,
    so the two are told apart by watching the file's own reads.
    """
    with store.open(part_path(task)) as opened:
        file = _WatchedFile(opened)
        try:
            part = pq.ParquetFile(file, page_checksum_verification=True)
            if not part.schema_arrow.equals(schema):
                raise Damaged("has the wrong columns")
            yield part
        except (OSError, UnicodeError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise file.failure or Damaged(f"cannot be read as Parquet: {cause(error)}") from None


def read_group(
    part: pq.ParquetFile, group: int, threads: bool = False, names: list[str] | None = None, strict: bool = True
) -> BoardArray:
    """Read one row group of a part into an int8 array, indexed by Parquet column and then by board.

    A value out of range raises ArrowInvalid, so the values can serve as indices. Without `strict` it is kept, but as
    127 if it is negative or larger, so that it cannot wrap around to a valid column. A Dask task has only one core, so
    only a caller outside Dask should set `threads`. `names` selects some of the columns.
    """
    stored = part.schema.names
    limits = [8 if name == "orbit" else len(stored) - ("orbit" in stored) - 1 for name in names or stored]
    array, start = np.empty((len(limits), part.metadata.row_group(group).num_rows), np.int8), 0
    for batch in part.iter_batches(BATCH_ROWS, [group], names, use_threads=threads):
        values = batch.to_tensor(row_major=False).to_numpy().T
        unsigned = values.view(f"u{values.itemsize}")
        if (unsigned.max(axis=1) > limits).any():
            if strict:
                raise pa.ArrowInvalid("it holds a queen off the board, or an impossible orbit")
            unsigned = np.minimum(unsigned, _OFF_THE_BOARD)
        array[:, start : start + len(batch)] = unsigned
        start += len(batch)
    return array[:, :start]


def group_sizes(part: pq.ParquetFile) -> list[int]:
    return [part.metadata.row_group(group).num_rows for group in range(part.num_row_groups)]


def column_spans(part: pq.ParquetFile, group: int) -> list[int]:
    """Return for each Parquet column a mask from its minimum to its maximum (2 to 4 is 0b11100), or -1 if unknown."""
    metadata = part.metadata.row_group(group)
    statistics = (metadata.column(column).statistics for column in range(metadata.num_columns))
    return [(2 << found.max) - (1 << found.min) if found and found.has_min_max else -1 for found in statistics]


def first_rows(part: pq.ParquetFile) -> list[Solution]:
    """Return the first board of each row group, as listed in the part's footer, or [] if the footer has no list."""
    return [tuple(board) for board in json.loads((part.metadata.metadata or {}).get(FIRST_ROWS.encode(), b"[]"))]
