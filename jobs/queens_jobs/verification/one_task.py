"""Check one task for `verify`, on a worker: compare its part with its record, and optionally with a new search."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from queens_core.board_arrays import BoardArray
from queens_core.sums import add_up
from queens_jobs.methods import method_of
from queens_jobs.methods.interface import Enumerated, Sums
from queens_jobs.model.job import Task
from queens_jobs.model.records import TaskRecord
from queens_jobs.running.run_task import all_terms
from queens_jobs.running.worker import until_cancelled
from queens_jobs.storage import parts
from queens_jobs.storage.parts import Damaged
from queens_jobs.storage.stores import Store
from queens_jobs.verification.rows import RowChecker


@dataclass(frozen=True)
class Inspection:
    task: Task
    record: TaskRecord
    recompute: bool  # whether to compute the task again, and compare the result with its part
    engine: str | None = None  # the engine for that computation; None for the default

    def __str__(self) -> str:
        return f"checking {self.task}"


class Finding(NamedTuple):
    task: int
    fault: str | None  # the first fault found, or None if the task passed the checks that were asked for


def inspect(store: Store, inspection: Inspection) -> Finding:
    """Check one task's part against its record, and return the first fault found, if any.

    A failure to read the part is raised, because it is no finding about the part.
    """
    task, part = inspection.task, inspection.record.part
    try:
        if part:
            parts.require_hash(store, task.index, part.sha256)
        anew = method_of(task.job).compute(task, inspection.engine)  # lazy: it searches only when it is read
        if isinstance(anew, Enumerated):
            _inspect_boards(store, inspection, anew)
        else:
            _inspect_sums(store, inspection, anew)
    except Damaged as fault:
        return Finding(task.index, str(fault))
    return Finding(task.index, None)


def _match_record(record: TaskRecord, rows: int, counts: dict[str, int]) -> None:
    """Raise `Damaged` unless a part's rows and sums match its record. A sum of zero counts as absent."""
    found, recorded = ({name: count for name, count in sums.items() if count} for sums in (counts, record.counts))
    recorded_rows = record.part.rows if record.part else 0
    if (rows, found) != (recorded_rows, recorded):
        raise Damaged(f"holds {rows:,} rows with counts {found}, but its record says {recorded_rows:,} and {recorded}")


def _inspect_boards(store: Store, inspection: Inspection, anew: Enumerated) -> None:
    task, counts = inspection.task, Counter[str]()
    hashed_columns = task.job.problem.n if inspection.recompute else 0
    groups = _checked_groups(store, task, counts) if inspection.record.part else ()
    stored = _digest(groups, hashed_columns)
    _match_record(inspection.record, stored.rows, counts)
    if inspection.recompute and (again := _digest(anew.arrays, hashed_columns)) != stored:
        raise Damaged(f"holds {stored.rows:,} rows that differ from the {again.rows:,} that a new search finds")


class _Digest(NamedTuple):
    """A summary by which two sequences of boards are compared. It does not depend on how the boards are batched."""

    rows: int  # the number of boards
    # For each board row, the SHA-256 of its queen's column in all the boards. Empty if the boards were only counted.
    column_hashes: list[bytes]


def _digest(found: Iterable[BoardArray], columns: int) -> _Digest:
    """Count the boards, and hash each of their first `columns` Parquet columns."""
    rows, digests = 0, [hashlib.sha256() for _ in range(columns)]
    for array in until_cancelled(found):
        rows += array.shape[1]
        for digest, column in zip(digests, array, strict=False):
            digest.update(column.tobytes())
    return _Digest(rows, [digest.digest() for digest in digests])


def _checked_groups(store: Store, task: Task, counts: Counter[str]) -> Iterator[BoardArray]:
    """Check and yield each nonempty row group of the task's part, and add its solutions and classes to `counts`.

    Boards must increase within the part and stay inside the task's range. The ranges increase from task to task, so
    this also proves that boards increase across parts.
    """
    n, unique = task.job.problem.n, task.job.unique
    checker, first_rows, rows_before = RowChecker(task.job.problem), [], 0
    with parts.examining(store, task.index, parts.schema_of(task.job, task.format)) as part:
        for group in range(part.num_row_groups):
            array = parts.read_group(part, group, strict=False)
            if array.shape[1] == 0:
                continue
            if fault := checker.first_fault(array) or _outside_range(task, array):
                index, reason = fault
                raise Damaged(f"row {rows_before + index:,}, {array[:n, index].tolist()}, {reason}")
            sizes = {size: int(np.count_nonzero(array[n] == size)) for size in (1, 2, 4, 8)} if unique else {}
            counts.update({f"orbit_{size}": classes for size, classes in sizes.items()})
            counts["total"] += sum(size * classes for size, classes in sizes.items()) if unique else array.shape[1]
            first_rows.append(tuple(array[:n, 0].tolist()))
            rows_before += array.shape[1]
            yield array
        if first_rows != parts.first_rows(part):
            raise Damaged("has a footer that misstates where its row groups begin")


def _outside_range(task: Task, array: BoardArray) -> tuple[int, str] | None:
    """Return the index of a board of the sorted `array` that is outside the task's range, with that as its fault."""
    for index in (0, array.shape[1] - 1):
        board = tuple(array[: task.job.problem.n, index].tolist())
        if board < task.start or (task.stop is not None and board >= task.stop):
            return index, "lies outside its task's range"
    return None


def _inspect_sums(store: Store, inspection: Inspection, anew: Sums) -> None:
    task, terms = inspection.task, []
    if inspection.record.part:
        with parts.examining(store, task.index, parts.SUMS) as part:
            terms = parts.terms_in(part.read(use_threads=False))
    _match_record(inspection.record, len(terms), add_up(terms))
    pieces = [(term.name, term.piece) for term in terms]
    if len(set(pieces)) < len(pieces):
        raise Damaged("counts a piece twice")
    if (planned := method_of(task.job).pieces(task)) is not None:
        _match_pieces(pieces, planned, "the plan")
    if inspection.recompute:
        again = all_terms(anew, None, task)
        _match_pieces(pieces, [(term.name, term.piece) for term in again], "a new count")
        for (name, piece, stored), (_, _, found) in zip(terms, again, strict=True):
            if stored != found:
                raise Damaged(f"its term {name} of piece {piece} is {stored:,}, but a new count finds {found:,}")


def _match_pieces(stored: list[tuple[str, int]], expected: list[tuple[str, int]], source: str) -> None:
    """Raise `Damaged` unless the `stored` (term name, piece) pairs are those that `source` expects, in order."""
    if lacking := set(expected) - set(stored):
        raise Damaged("lacks the term {} of piece {}, which is in {}".format(*min(lacking), source))
    if extra := set(stored) - set(expected):
        raise Damaged("has a term {} of piece {}, which is not in {}".format(*min(extra), source))
    if stored != expected:
        raise Damaged(f"has its terms in a different order from {source}")
