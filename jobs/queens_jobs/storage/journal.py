"""Read and write the journal, which has one line of JSON (a `TaskRecord`) for each finished task.

A record is written only after the task's part is in place. The journal is a directory of files whose names begin with
the time, so that a newer file sorts later. A record's "range" is the pair of bounds (`start`, `stop`) of its task.
"""

import time
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

import msgspec

from queens_core.problem import Prefix
from queens_jobs.model.job import Plan
from queens_jobs.model.provenance import Origin
from queens_jobs.model.records import Part, TaskRecord
from queens_jobs.storage.layout import JOURNAL, JOURNAL_FILE, set_aside
from queens_jobs.storage.lease import Lease
from queens_jobs.storage.stores import Store, write
from queens_jobs.storage.typed_json import Count, Duration, Natural, Time, decode, encode

_FLUSH_SECONDS = 0.5  # if the driver dies, the records of at most this many seconds are lost
# An end time outside these years is read as unknown. Arithmetic with such a time could overflow, and a worker's wrong
# clock must not invalidate the task's result.
_SANE_YEARS = range(2000, 3000)


class LineState(Enum):
    """Whether a line of the journal counts, and if not, why."""

    HOLDS = auto()  # valid: the latest record of its task, and its range matches the plan
    SUPERSEDED = auto()  # a later record of the same task replaces this one
    MISFIT = auto()  # the latest record of its task, but its range differs from the plan's
    FOREIGN = auto()  # the line cannot be parsed, or its task does not belong to this run


class Line(NamedTuple):
    file: str
    record: TaskRecord | None  # None if the line cannot be parsed, or its task does not belong to this run
    state: LineState


def lines(store: Store, plan: Plan) -> Iterator[Line]:
    """Yield every line, newest file first. All readers use this function, so they agree on which records count."""
    seen = bytearray(len(plan))
    for name in sorted(filter(JOURNAL_FILE.fullmatch, store.sizes(JOURNAL)), reverse=True):
        file = f"{JOURNAL}/{name}"
        for record in map(_parse, (store.read(file) or b"").splitlines()):
            if record is None or not plan.owns(record.task):
                yield Line(file, None, LineState.FOREIGN)
            elif seen[record.task]:
                yield Line(file, record, LineState.SUPERSEDED)
            else:
                seen[record.task], task = 1, plan.task(record.task)
                fits = (record.start, record.stop) == (task.start, task.stop)
                yield Line(file, record, LineState.HOLDS if fits else LineState.MISFIT)


def records(store: Store, plan: Plan) -> Iterator[TaskRecord]:
    """Yield the journal's valid records: for each task its latest record, if the range in it matches the plan."""
    return _valid_records(lines(store, plan))


def _valid_records(some: Iterable[Line]) -> Iterator[TaskRecord]:
    return (line.record for line in some if line.record and line.state is LineState.HOLDS)


def forget(store: Store, plan: Plan, dropped: Collection[int]) -> None:
    """Remove from the journal the records of the `dropped` tasks, and every line that is not a valid record.

    Files are not edited. The records that remain of a file are written to a new file, and the old file is set aside.
    """
    for file, group in groupby(lines(store, plan), lambda line: line.file):
        in_file = list(group)
        kept = [record for record in _valid_records(in_file) if record.task not in dropped]
        if len(kept) < len(in_file):
            append(store, kept)
            set_aside(store, file)


def _new_file() -> str:
    return f"{JOURNAL}/{time.time_ns():020d}-{uuid.uuid4().hex[:8]}.jsonl"


def append(store: Store, new: Iterable[TaskRecord], file: str | None = None) -> None:
    if text := "".join(map(_format, new)):
        write(store, file or _new_file(), text)


@contextmanager
def appending(lease: Lease) -> Iterator[Callable[[list[TaskRecord]], None]]:
    """Yield a function that takes a list of new records, and writes them to the journal in batches.

    Call the function often, even with an empty list, because only a call checks the lease and writes a batch that is
    due. The remaining records are written when the `with` block ends.
    """
    unwritten: list[TaskRecord] = []
    due, store = time.monotonic(), lease.store
    # The name is chosen before the write, so that repeating an interrupted write does not leave a second file.
    file = _new_file()

    def add(new: list[TaskRecord]) -> None:
        nonlocal due, file
        unwritten.extend(new)
        lease.check()
        if unwritten and time.monotonic() >= due:
            append(store, unwritten, file)
            unwritten.clear()
            due, file = time.monotonic() + _FLUSH_SECONDS, _new_file()

    try:
        yield add
    except BaseException:
        with suppress(OSError):  # a failure here must not hide the original exception
            if store.hasty().has(lease.name):
                append(store.hasty(), unwritten, file)
        raise
    lease.check()
    append(store, unwritten, file)


class _Fields(msgspec.Struct):
    """The JSON keys of one line of the journal. docs/format.md explains each key."""

    task: int
    start: Prefix  # `start` and `stop` are the task's bounds; `stop` is None for the plan's last task
    stop: Prefix | None
    counts: dict[str, Count]
    rows: Natural  # `rows`, `bytes` and `sha256` describe the task's part; they are 0, 0 and None if it has none
    bytes: Natural
    sha256: str | None
    seconds: Duration
    worker: str
    elapsed: Duration
    # Release 1.0.0 wrote none of the keys below.
    merged: bool = False
    ended: Time | None = None
    release: str | None = None
    fingerprint: str | None = None
    cpu: str | None = None
    engine: str | None = None
    tier: str | None = None


def _format(record: TaskRecord) -> str:
    fields = _Fields(
        task=record.task,
        start=record.start,
        stop=record.stop,
        counts={name: str(count) for name, count in record.counts.items()},
        rows=record.part.rows if record.part else 0,
        bytes=record.part.bytes if record.part else 0,
        sha256=record.part.sha256 if record.part else None,
        seconds=record.seconds,
        worker=record.worker,
        elapsed=record.elapsed,
        merged=record.merged,
        ended=record.ended,
        **record.origin._asdict(),
    )
    return encode(fields)


def _parse(line: bytes) -> TaskRecord | None:
    try:
        fields = decode(line, _Fields)
    except ValueError:
        return None
    return TaskRecord(
        task=fields.task,
        start=fields.start,
        stop=fields.stop,
        counts={name: int(count) for name, count in fields.counts.items()},
        part=Part(fields.rows, fields.bytes, fields.sha256) if fields.sha256 else None,
        seconds=fields.seconds,
        worker=fields.worker,
        elapsed=fields.elapsed,
        merged=fields.merged,
        origin=Origin(fields.release, fields.fingerprint, fields.cpu, fields.engine, fields.tier),
        ended=fields.ended if fields.ended and fields.ended.year in _SANE_YEARS else None,
    )
