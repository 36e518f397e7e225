"""The records of finished tasks. A record is written only after its part is in place."""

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
from queens_jobs.storage.layout import JOURNAL, JOURNAL_FILE
from queens_jobs.storage.lease import Lease
from queens_jobs.storage.stores import Store, write
from queens_jobs.storage.typed_json import Count, Duration, Natural, Time, decode, encode

_FLUSH_SECONDS = 0.5  # at most this much finished work is lost with the driver
_SANE_YEARS = range(2000, 3000)  # a clock that is wrong spoils no result, and other times could overflow


class LineState(Enum):
    HOLDS = auto()
    SUPERSEDED = auto()  # by a later record of its task
    MISFIT = auto()  # its task's latest, but for another range than the plan's
    FOREIGN = auto()  # it cannot be read, or names no task of this run


class Line(NamedTuple):
    file: str
    record: TaskRecord | None  # None if FOREIGN
    state: LineState


def lines(store: Store, plan: Plan) -> Iterator[Line]:
    """Every line and what it is worth, newest file first. All readers of the journal go by this."""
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
    """Those that hold: at most one for each task."""
    return _holding(lines(store, plan))


def _holding(some: Iterable[Line]) -> Iterator[TaskRecord]:
    return (line.record for line in some if line.record and line.state is LineState.HOLDS)


def forget(store: Store, plan: Plan, dropped: Collection[int]) -> None:
    """Remove the dropped tasks' records, and every line that does not hold."""
    for file, group in groupby(lines(store, plan), lambda line: line.file):
        in_file = list(group)
        kept = [record for record in _holding(in_file) if record.task not in dropped]
        if len(kept) < len(in_file):
            append(store, kept)
            store.delete(file)


def _new_file() -> str:
    return f"{JOURNAL}/{time.time_ns():020d}-{uuid.uuid4().hex[:8]}.jsonl"


def append(store: Store, new: Iterable[TaskRecord], file: str | None = None) -> None:
    if text := "".join(map(_format, new)):
        write(store, file or _new_file(), text)


@contextmanager
def appending(lease: Lease) -> Iterator[Callable[[list[TaskRecord]], None]]:
    """Yields a function to call often, with any new records. It writes them now and then, and the rest at the end."""
    unwritten: list[TaskRecord] = []
    due, store = time.monotonic(), lease.store
    file = _new_file()  # named beforehand, so that a write that is interrupted and repeated leaves one file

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
        with suppress(OSError):  # the first fault is the one to report
            if store.hasty().has(lease.name):
                append(store.hasty(), unwritten, file)
        raise
    lease.check()
    append(store, unwritten, file)


class _Fields(msgspec.Struct):
    task: int
    start: Prefix
    stop: Prefix | None
    counts: dict[str, Count]
    rows: Natural
    bytes: Natural
    sha256: str | None
    seconds: Duration
    worker: str
    elapsed: Duration
    # Release 1.0.0 wrote none of the rest.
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
