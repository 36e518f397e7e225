"""Read and write the manifest of a finished run, and load the ledger of any run, finished or not."""

from collections.abc import Iterator

import msgspec

from queens_jobs.model.job import Plan
from queens_jobs.model.provenance import Effort, Origin
from queens_jobs.model.records import Ledger, Part, TaskRecord
from queens_jobs.model.summary import Summary, summary_json
from queens_jobs.storage import journal
from queens_jobs.storage.layout import DATA, MANIFEST, is_marked_unfinished, part_name, part_task
from queens_jobs.storage.rebuilding import rebuilt_records
from queens_jobs.storage.stores import Store, write
from queens_jobs.storage.typed_json import Count, Duration, Natural, Time, decode, encode


class _PartFields(msgspec.Struct):
    name: str
    rows: Natural
    bytes: Natural
    sha256: str


class _MakerFields(msgspec.Struct):
    """One entry of the manifest's `made_by`: the fields of an `Origin`, and then its `Effort`."""

    release: str | None
    fingerprint: str | None
    cpu: str | None
    engine: str | None
    tier: str | None
    tasks: Natural
    core_hours: Duration
    began: Time | None
    ended: Time | None


class _Fields(msgspec.Struct):
    """The keys of the manifest that are read back. The other keys can be computed from these and the plan."""

    counts: dict[str, Count]  # the tasks' counts, added up by name
    seconds: Duration  # the run's elapsed time, and not the sum of the tasks' times
    parts: list[_PartFields]
    shard: tuple[int, int] | None = None
    made_by: list[_MakerFields] = []  # release 1.0.0 did not write this key


def write_manifest(store: Store, ledger: Ledger, summary: Summary) -> None:
    manifest = {
        "format": ledger.plan.format,
        **summary_json(summary),
        "core_hours": ledger.effort.core_hours,
        "made_by": [
            _MakerFields(*origin, effort.tasks, effort.core_hours, effort.began, effort.ended)
            for origin, effort in ledger.efforts.items()
        ],
        "counts": {name: str(count) for name, count in sorted(ledger.counts.items())},
        "parts": [_PartFields(part_name(task), *ledger.parts[task]) for task in sorted(ledger.parts)],
    }
    write(store, MANIFEST, encode(manifest))


def missing_parts(store: Store, ledger: Ledger) -> list[str]:
    """Return the file names of the ledger's parts that are missing from the store, or have the wrong size."""
    sizes = store.sizes(DATA)
    return [part_name(task) for task, part in ledger.parts.items() if sizes.get(part_name(task)) != part.bytes]


def from_manifest(plan: Plan, text: bytes) -> Ledger | None:
    """Return the ledger in a manifest, or None if it is malformed or does not fit `plan`. No part is checked."""
    ledger = Ledger(plan)
    try:
        fields = decode(text, _Fields)
    except ValueError:
        return None
    if fields.shard != plan.shard:
        return None
    ledger.counts.update({name: int(count) for name, count in fields.counts.items()})
    ledger.seconds = fields.seconds
    for part in fields.parts:
        if (task := part_task(part.name)) is None or not plan.owns(task):
            return None
        ledger.parts[task] = Part(part.rows, part.bytes, part.sha256)
    for maker in fields.made_by:
        origin = Origin(maker.release, maker.fingerprint, maker.cpu, maker.engine, maker.tier)
        ledger.efforts[origin] += Effort(maker.tasks, maker.core_hours * 3600, maker.began, maker.ended)
    for task in plan.own_tasks:
        ledger.done[task] = 1
    ledger.tasks_done, ledger.cost_done, ledger.sealed = len(plan.own_tasks), plan.own_cost, True
    return ledger


def read_manifest(store: Store, plan: Plan) -> Ledger | None:
    text = store.read(MANIFEST)
    return from_manifest(plan, text) if text else None


def all_records(store: Store, plan: Plan, stated: Ledger | None) -> Iterator[TaskRecord]:
    """Yield the journal's valid records, and then those that can be rebuilt from `stated`, the manifest's ledger."""
    recorded = Ledger(plan)
    for record in journal.records(store, plan):
        if stated:
            recorded.add(record)
        yield record
    if stated:
        yield from rebuilt_records(store, stated, recorded)


def records_in(store: Store, ledger: Ledger) -> Iterator[TaskRecord]:
    """Yield the records that were added to `ledger`: its rebuilt ones, and the journal's for all other tasks."""
    rebuilt = {record.task for record in ledger.rebuilt}
    yield from (record for record in journal.records(store, ledger.plan) if record.task not in rebuilt)
    yield from ledger.rebuilt


def read_ledger(store: Store, plan: Plan) -> Ledger:
    """Return the ledger of a run: the manifest's if the run is finished and whole, and otherwise that of its records.

    A task that wrote a part counts as done only if the part is present with the recorded size.
    """
    # A driver may die after it writes the manifest and before it deletes the UNFINISHED file. That run is unfinished.
    is_marked, stated = is_marked_unfinished(store), read_manifest(store, plan)
    if stated and not is_marked and not missing_parts(store, stated):
        return stated
    ledger, sizes = Ledger(plan), store.sizes(DATA)
    for record in all_records(store, plan, stated):
        if record.part is None or sizes.get(part_name(record.task)) == record.part.bytes:
            ledger.add(record)
    return ledger


def with_efforts(store: Store, ledger: Ledger) -> Ledger:
    """Return `ledger`, after filling in its efforts from the journal if its manifest, from release 1.0.0, has none."""
    if ledger.sealed and not ledger.efforts:
        for record in journal.records(store, ledger.plan):
            ledger.efforts[record.origin] += record.effort
    return ledger
