"""The worker's share of `verify`: one task's part against its record, and perhaps against a new search."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from queens_core.board_arrays import BoardArray
from queens_core.sums import add_up
from queens_jobs.methods import method_of
from queens_jobs.methods.interface import Boards, Sums
from queens_jobs.model.errors import cause
from queens_jobs.model.job import Task
from queens_jobs.model.records import TaskRecord
from queens_jobs.running.run_task import all_terms
from queens_jobs.running.worker import until_cancelled
from queens_jobs.storage import parts
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.object_store import READ_BYTES
from queens_jobs.storage.stores import Store
from queens_jobs.verification.rows import RowChecker


@dataclass(frozen=True)
class Inspection:
    task: Task
    record: TaskRecord
    recompute: bool
    engine: str | None = None

    def __str__(self) -> str:
        return f"checking {self.task}"


class Finding(NamedTuple):
    task: int
    problem: str | None  # its first fault


class _Faulty(Exception):
    pass


def inspect(store: Store, inspection: Inspection) -> Finding:
    task, part = inspection.task, inspection.record.part
    try:
        if part:
            with pa.input_stream(store.open(part_path(task.index)), buffer_size=READ_BYTES) as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != part.sha256:
                    raise _Faulty("does not match its recorded hash")
        anew = method_of(task.job).compute(task, inspection.engine)  # lazy: nothing is searched unless it is read
        if isinstance(anew, Boards):
            _inspect_boards(store, inspection, anew)
        else:
            _inspect_sums(store, inspection, anew)
    except _Faulty as fault:
        return Finding(task.index, str(fault))
    return Finding(task.index, None)


@contextmanager
def _reading(problem: str = "cannot be read as Parquet") -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        raise _Faulty(f"{problem}: {cause(error)}") from None


def _read(store: Store, task: Task, schema: pa.Schema) -> pq.ParquetFile:
    with _reading():
        part = parts.open_part(store, task.index)
    if not part.schema_arrow.equals(schema):
        raise _Faulty("has the wrong columns")
    return part


def _match_record(record: TaskRecord, rows: int, counts: dict[str, int]) -> None:
    found, recorded = ({name: count for name, count in sums.items() if count} for sums in (counts, record.counts))
    recorded_rows = record.part.rows if record.part else 0
    if (rows, found) != (recorded_rows, recorded):
        raise _Faulty(f"holds {rows:,} rows with counts {found}, but its record says {recorded_rows:,} and {recorded}")


def _inspect_boards(store: Store, inspection: Inspection, anew: Boards) -> None:
    task, counts = inspection.task, Counter[str]()
    hashed_columns = task.job.problem.n if inspection.recompute else 0
    stored = _digest(_checked_groups(store, task, counts) if inspection.record.part else (), hashed_columns)
    _match_record(inspection.record, stored.rows, counts)
    if inspection.recompute and (again := _digest(anew.arrays, hashed_columns)) != stored:
        raise _Faulty(f"holds {stored.rows:,} rows that differ from the {again.rows:,} that a new search finds")


class _Digest(NamedTuple):
    """It does not depend on how the rows are grouped."""

    rows: int
    column_hashes: list[bytes]


def _digest(found: Iterable[BoardArray], columns: int) -> _Digest:
    rows, digests = 0, [hashlib.sha256() for _ in range(columns)]
    for array in until_cancelled(found):
        rows += array.shape[1]
        for digest, column in zip(digests, array, strict=False):
            digest.update(column.tobytes())
    return _Digest(rows, [digest.digest() for digest in digests])


def _checked_groups(store: Store, task: Task, counts: Counter[str]) -> Iterator[BoardArray]:
    """Rows rise within a part and stay inside its range, and the ranges rise: so rows rise across parts too."""
    n, unique = task.job.problem.n, task.job.unique
    part, checker = _read(store, task, parts.board_schema(n, unique, task.format)), RowChecker(task.job.problem)
    first_rows, before = [], 0
    for group in range(part.num_row_groups):
        with _reading(f"row group {group} cannot be read"):
            array = parts.read_group(part, group)
        if array.shape[1] == 0:
            continue
        fault = checker.first_fault(array)
        for index in (0, array.shape[1] - 1):
            board = tuple(array[:n, index].tolist())
            if board < task.start or (task.stop is not None and board >= task.stop):
                fault = fault or (index, "lies outside its task's range")
        if fault:
            raise _Faulty(f"row {before + fault[0]:,}, {array[:n, fault[0]].tolist()}, {fault[1]}")
        sizes = np.bincount(array[n]).tolist() if unique else []
        counts.update({f"orbit_{size}": classes for size, classes in enumerate(sizes)})
        counts["total"] += int(array[n].sum()) if unique else array.shape[1]
        first_rows.append(tuple(array[:n, 0].tolist()))
        before += array.shape[1]
        yield array
    if first_rows != parts.first_rows(part):
        raise _Faulty("has a footer that misstates where its row groups begin")


def _inspect_sums(store: Store, inspection: Inspection, anew: Sums) -> None:
    task, terms = inspection.task, []
    if inspection.record.part:
        with _reading():
            terms = parts.terms_in(_read(store, task, parts.SUMS).read(use_threads=False))
    _match_record(inspection.record, len(terms), add_up(terms))
    pieces = [(term.name, term.piece) for term in terms]
    if len(set(pieces)) < len(pieces):
        raise _Faulty("counts a piece twice")
    if (planned := method_of(task.job).pieces(task)) is not None:
        _match_pieces(pieces, planned, "the plan")
    if inspection.recompute:
        again = all_terms(anew, None, task)
        _match_pieces(pieces, [(term.name, term.piece) for term in again], "a new count")
        for (name, piece, stored), (_, _, found) in zip(terms, again, strict=True):
            if stored != found:
                raise _Faulty(f"its term {name} of piece {piece} is {stored:,}, but a new count finds {found:,}")


def _match_pieces(stored: list[tuple[str, int]], expected: list[tuple[str, int]], source: str) -> None:
    if lacking := set(expected) - set(stored):
        raise _Faulty("lacks the term {} of piece {}, which is in {}".format(*min(lacking), source))
    if extra := set(stored) - set(expected):
        raise _Faulty("has a term {} of piece {}, which is not in {}".format(*min(extra), source))
    if stored != expected:
        raise _Faulty(f"has its terms in another order than {source}")
