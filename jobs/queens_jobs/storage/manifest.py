"""The manifest of a finished run, and the state of any run."""

import json

from queens_jobs.model.job import Plan
from queens_jobs.model.records import Ledger, Part
from queens_jobs.model.shards import checked_shard
from queens_jobs.model.summary import Summary, summary_json
from queens_jobs.storage import journal
from queens_jobs.storage.layout import DATA, MANIFEST, part_name, part_task
from queens_jobs.storage.stores import Store, write


def write_manifest(store: Store, ledger: Ledger, summary: Summary) -> None:
    manifest = {
        "format": ledger.plan.format,
        **summary_json(summary),
        "counts": {name: str(count) for name, count in sorted(ledger.counts.items())},
        "parts": [{"name": part_name(task), **ledger.parts[task]._asdict()} for task in sorted(ledger.parts)],
    }
    write(store, MANIFEST, json.dumps(manifest) + "\n")


def missing_parts(store: Store, ledger: Ledger) -> list[str]:
    sizes = store.sizes(DATA)
    return [part_name(task) for task, part in ledger.parts.items() if sizes.get(part_name(task)) != part.bytes]


def from_manifest(plan: Plan, text: bytes) -> Ledger | None:
    """None if the manifest cannot be read, or is that of another shard."""
    ledger = Ledger(plan)
    try:
        manifest = json.loads(text)
        if checked_shard(manifest.get("shard")) != plan.shard:
            return None
        ledger.counts.update({name: int(count) for name, count in manifest["counts"].items()})
        ledger.seconds = float(manifest["seconds"])
        for entry in manifest["parts"]:
            if (task := part_task(entry["name"])) is None or not plan.owns(task):
                return None
            ledger.parts[task] = Part(int(entry["rows"]), int(entry["bytes"]), entry["sha256"])
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    for task in plan.own_tasks:
        ledger.done[task] = 1
    ledger.tasks_done, ledger.cost_done, ledger.sealed = len(plan.own_tasks), plan.own_cost, True
    return ledger


def read_ledger(store: Store, plan: Plan) -> Ledger:
    """The state of a run. A task is done only if its record fits the plan and its part is there, at its size."""
    text = store.read(MANIFEST)
    if text and (finished := from_manifest(plan, text)) and not missing_parts(store, finished):
        return finished
    ledger, sizes = Ledger(plan), store.sizes(DATA)
    for record in journal.records(store, plan):
        if record.part is None or sizes.get(part_name(record.task)) == record.part.bytes:
            ledger.add(record)
    return ledger
