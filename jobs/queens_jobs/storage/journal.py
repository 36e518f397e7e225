"""The records of finished tasks. A record is written only after its part is in place."""

import json
import time
import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from queens_core.regions import Prefix
from queens_jobs.storage.layout import JOURNAL, JOURNAL_FILE
from queens_jobs.storage.stores import Store, write


@dataclass(frozen=True)
class Record:
    task: int
    start: Prefix
    stop: Prefix | None
    counts: dict[str, int]
    rows: int
    bytes: int
    sha256: str | None  # None when the task wrote no part
    seconds: float
    worker: str
    elapsed: float = 0.0  # the run's wall time when the driver received this


def append(store: Store, records: Iterable[Record]) -> None:
    lines = [
        json.dumps({**vars(record), "counts": {name: str(count) for name, count in record.counts.items()}}) + "\n"
        for record in records
    ]
    if lines:
        write(store, f"{JOURNAL}/{time.time_ns():020d}-{uuid.uuid4().hex[:8]}.jsonl", "".join(lines))


def _parse(line: bytes) -> Record | None:
    try:
        fields = json.loads(line)
        return Record(
            task=int(fields["task"]),
            start=tuple(fields["start"]),
            stop=None if fields["stop"] is None else tuple(fields["stop"]),
            counts={name: int(count) for name, count in fields["counts"].items()},
            rows=int(fields["rows"]),
            bytes=int(fields["bytes"]),
            sha256=fields["sha256"],
            seconds=float(fields["seconds"]),
            worker=fields["worker"],
            elapsed=float(fields["elapsed"]),
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def files(store: Store) -> Iterator[tuple[str, list[Record | None]]]:
    """Each journal file's name and records, newest file first. None stands for a line that cannot be read."""
    for name in sorted(filter(JOURNAL_FILE.fullmatch, store.sizes(JOURNAL)), reverse=True):
        yield f"{JOURNAL}/{name}", [_parse(line) for line in (store.read(f"{JOURNAL}/{name}") or b"").splitlines()]


def records(store: Store, tasks: int) -> Iterator[Record]:
    """The latest record of each task that has one."""
    seen = bytearray(tasks)
    for _, lines in files(store):
        for record in lines:
            if record and 0 <= record.task < tasks and not seen[record.task]:
                seen[record.task] = 1
                yield record


def forget(store: Store, tasks: int, dropped: Collection[int]) -> None:
    """Remove the dropped tasks' records, and every line that is not the latest record of a task."""
    seen = set(dropped)
    for name, lines in files(store):
        kept = {
            record.task: record for record in lines if record and 0 <= record.task < tasks and record.task not in seen
        }
        seen.update(kept)
        if len(kept) < len(lines):
            append(store, kept.values())
            store.delete(name)
