"""How far a run has come: the sum of its records, which becomes its manifest."""

import json
from collections import Counter
from typing import Any, NamedTuple

from queens_jobs.planning.job import Plan
from queens_jobs.storage import journal
from queens_jobs.storage.journal import Record
from queens_jobs.storage.layout import DATA, FORMAT, MANIFEST, part_name, part_task
from queens_jobs.storage.stores import Store, write
from queens_jobs.summary import Summary, summarise, summary_json


class Part(NamedTuple):
    rows: int
    bytes: int
    sha256: str


class Ledger:
    """Holds sums, a flag for each task and three values for each part; never the records themselves."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.done = bytearray(len(plan))
        self.parts: dict[int, Part] = {}
        self.counts: Counter[str] = Counter()
        self.tasks_done = self.cost_done = 0
        self.seconds = 0.0
        self.sealed = False  # the manifest is written, and every part that it lists is there
        self._cost = sum(plan.costs)

    def add(self, record: Record) -> None:
        self.done[record.task] = 1
        self.tasks_done += 1
        self.cost_done += self.plan.costs[record.task]
        self.counts.update(record.counts)
        self.seconds = max(self.seconds, record.elapsed)
        if record.sha256:
            self.parts[record.task] = Part(record.rows, record.bytes, record.sha256)

    @property
    def share(self) -> float:
        return self.cost_done / self._cost

    def summary(self, stored: bool = True) -> Summary:
        rows, size = sum(part.rows for part in self.parts.values()), sum(part.bytes for part in self.parts.values())
        return summarise(self.plan.job, self.counts, self.sealed, self.seconds, rows, size if stored else None)

    def manifest(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            **summary_json(self.summary()),
            "counts": {name: str(count) for name, count in sorted(self.counts.items())},
            "parts": [{"name": part_name(task), **self.parts[task]._asdict()} for task in sorted(self.parts)],
        }

    def missing_parts(self, store: Store) -> list[str]:
        sizes = store.sizes(DATA)
        return [part_name(task) for task, part in self.parts.items() if sizes.get(part_name(task)) != part.bytes]


def write_manifest(store: Store, ledger: Ledger) -> None:
    write(store, MANIFEST, json.dumps(ledger.manifest()) + "\n")


def from_manifest(plan: Plan, text: bytes) -> Ledger | None:
    """None if the manifest cannot be read."""
    ledger = Ledger(plan)
    try:
        manifest = json.loads(text)
        ledger.counts.update({name: int(count) for name, count in manifest["counts"].items()})
        ledger.seconds = float(manifest["seconds"])
        for entry in manifest["parts"]:
            if (task := part_task(entry["name"])) is None or task >= len(plan):
                return None
            ledger.parts[task] = Part(int(entry["rows"]), int(entry["bytes"]), entry["sha256"])
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    ledger.done = bytearray(b"\1") * len(plan)
    ledger.tasks_done, ledger.cost_done, ledger.sealed = len(plan), sum(plan.costs), True
    return ledger


def read_ledger(store: Store, plan: Plan) -> Ledger:
    """The state of a run. A task is done only if its record fits the plan and its part is there, at its size."""
    text = store.read(MANIFEST)
    if text and (finished := from_manifest(plan, text)) and not finished.missing_parts(store):
        return finished
    ledger, sizes = Ledger(plan), store.sizes(DATA)
    for record in journal.records(store, len(plan)):
        task = plan.task(record.task)
        in_place = not record.sha256 or sizes.get(part_name(record.task)) == record.bytes
        if in_place and (record.start, record.stop) == (task.start, task.stop):
            ledger.add(record)
    return ledger
