"""The worker's share of `verify`: one task's part against its record, and perhaps against a new search."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from queens_core.blocks import Block, blocks
from queens_core.counting import Term
from queens_core.engines import choose_engine
from queens_jobs.errors import cause
from queens_jobs.planning.job import Task
from queens_jobs.running.sums import add_up, task_terms
from queens_jobs.running.worker import until_cancelled
from queens_jobs.storage import parts
from queens_jobs.storage.journal import Record
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.stores import Store

_READ_BYTES = 8 << 20  # each read of an object store is a request


@dataclass(frozen=True)
class Inspection:
    task: Task
    record: Record
    recompute: bool

    def __str__(self) -> str:
        return f"checking {self.task}"


class _Faulty(Exception):
    pass


def inspect(store: Store, inspection: Inspection) -> tuple[int, str | None]:
    """The task's number, and its first fault if it has one."""
    task, record = inspection.task, inspection.record
    try:
        if record.sha256:
            with pa.input_stream(store.open(part_path(task.index)), buffer_size=_READ_BYTES) as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != record.sha256:
                    raise _Faulty("does not match its recorded hash")
        (_inspect_boards if task.job.stores_boards else _inspect_sums)(store, inspection)
    except _Faulty as fault:
        return task.index, str(fault)
    return task.index, None


def _read(store: Store, task: Task, schema: Any) -> Any:
    try:
        part = parts.open_part(store, task.index)
    except (OSError, pa.ArrowException) as error:
        raise _Faulty(f"cannot be read as Parquet: {cause(error)}") from None
    if not part.schema_arrow.equals(schema):
        raise _Faulty("has the wrong columns")
    return part


def _match_record(record: Record, rows: int, counts: dict[str, int]) -> None:
    found, recorded = ({name: count for name, count in sums.items() if count} for sums in (counts, record.counts))
    if (rows, found) != (record.rows, recorded):
        raise _Faulty(f"holds {rows:,} rows with counts {found}, but its record says {record.rows:,} and {recorded}")


def _inspect_boards(store: Store, inspection: Inspection) -> None:
    task, counts = inspection.task, Counter[str]()
    n, unique = task.job.puzzle.n, task.job.unique
    groups = _checked_groups(store, task, counts) if inspection.record.sha256 else iter(())
    rows, digest = _digest(groups, n * inspection.recompute)
    _match_record(inspection.record, rows, counts)
    if inspection.recompute:
        again = _digest(blocks(n, task.regions(), unique, choose_engine(None, n)), n)
        if again != (rows, digest):
            raise _Faulty(f"holds {rows:,} rows that differ from the {again[0]:,} that a new search finds")


def _digest(found: Iterable[Block], columns: int) -> tuple[int, list[bytes]]:
    """The number of rows and a hash of the first columns, neither of which depends on how rows are grouped."""
    rows, digests = 0, [hashlib.sha256() for _ in range(columns)]
    for block in until_cancelled(found):
        rows += block.shape[1]
        for digest, column in zip(digests, block, strict=False):
            digest.update(column.tobytes())
    return rows, [digest.digest() for digest in digests]


def _checked_groups(store: Store, task: Task, counts: Counter[str]) -> Iterator[Block]:
    """Rows rise within a part and stay inside its range, and the ranges rise: so rows rise across parts too."""
    from queens_jobs.verification.rows import RowChecker

    n, unique = task.job.puzzle.n, task.job.unique
    part, checker = _read(store, task, parts.board_schema(n, unique)), RowChecker(task.job.puzzle)
    first_rows, before = [], 0
    for group in range(part.num_row_groups):
        try:
            block = parts.read_group(part, group)
        except (OSError, pa.ArrowException) as error:
            raise _Faulty(f"row group {group} cannot be read: {cause(error)}") from None
        if block.shape[1] == 0:
            continue
        fault = checker.first_fault(block)
        for index in (0, block.shape[1] - 1):
            board = tuple(block[:n, index].tolist())
            if board < task.start or (task.stop is not None and board >= task.stop):
                fault = fault or (index, "lies outside its task's range")
        if fault:
            raise _Faulty(f"row {before + fault[0]:,}, {block[:n, fault[0]].tolist()}, {fault[1]}")
        sizes = np.bincount(block[n]).tolist() if unique else []
        counts.update({f"orbit_{size}": classes for size, classes in enumerate(sizes)})
        counts["total"] += int(block[n].sum()) if unique else block.shape[1]
        first_rows.append(tuple(block[:n, 0].tolist()))
        before += block.shape[1]
        yield block
    if first_rows != parts.first_rows(part):
        raise _Faulty("has a footer that misstates where its row groups begin")


def _inspect_sums(store: Store, inspection: Inspection) -> None:
    task, terms = inspection.task, []
    if inspection.record.sha256:
        table = _read(store, task, parts.SUMS).read(use_threads=False).to_pydict()
        terms = [Term(name, piece, int(value)) for name, piece, value in zip(*table.values(), strict=True)]
    _match_record(inspection.record, len(terms), add_up(terms))
    if len({term[:2] for term in terms}) < len(terms):
        raise _Faulty("counts a piece twice")
    if inspection.recompute and task_terms(task, choose_engine(None, task.job.puzzle.n)) != terms:
        raise _Faulty("holds partial sums that differ from those of a new count")
