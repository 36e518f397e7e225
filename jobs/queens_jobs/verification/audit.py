"""The driver's share of `verify`: the plan, the journal, the manifest and the totals; and repair."""

import json
import random
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from queens_jobs.clusters.interface import Cluster
from queens_jobs.methods import method_of, summarise
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import Plan
from queens_jobs.model.oeis import publisher
from queens_jobs.model.records import Ledger, Progress
from queens_jobs.model.results import Stats, Verdict
from queens_jobs.model.summary import oeis_differences, summary_fields, summary_json
from queens_jobs.running.executor import Executor, connect
from queens_jobs.running.worker import Marker
from queens_jobs.storage import journal
from queens_jobs.storage.journal import Standing
from queens_jobs.storage.layout import DATA, MANIFEST, PLAN, entries, part_name, part_path, part_task, read_plan
from queens_jobs.storage.lease import hold_lease
from queens_jobs.storage.manifest import from_manifest
from queens_jobs.storage.stores import Store
from queens_jobs.verification.tasks import Finding, Inspection, inspect

STRAYS = "_strays"
_RESUME = "Run its command again to resume"


@dataclass(frozen=True)
class Audit:
    recompute: int  # how many random tasks to do again
    seed: int | None
    repair: bool
    progress: bool


@dataclass(frozen=True)
class Fault:
    message: str
    task: int | None = None  # the task to redo
    stray: str | None = None  # the file in data/ that belongs to no task


def audit(store: Store, cluster: Cluster, asked: Audit) -> Verdict:
    plan = read_plan(store)
    ledger = Ledger(plan)
    if faults := list(_plan_faults(plan)):  # no task has a meaning then, so there is nothing to check or to redo
        return _verdict(ledger, faults, 0, False, "Restore the plan, or begin the run anew")
    with hold_lease(store) if asked.repair else nullcontext() as lease:
        manifest = store.read(MANIFEST)
        faults = list(_journal_faults(store, ledger))
        faults += _file_faults(store, ledger, finished=manifest is not None)
        faulty = {fault.task for fault in faults}
        sound = [task for task in plan.own_tasks if ledger.done[task] and task not in faulty]
        again = set(random.Random(asked.seed).sample(sound, min(asked.recompute, len(sound))))
        with connect(cluster, Marker(store, PLAN), asked.progress) as executor:
            faults += _part_faults(store, ledger, executor, set(sound), again)
        if manifest is not None:
            faults += _manifest_faults(ledger, manifest)
        repairable = bool(faults)
        if lease and repairable:
            lease.check()
            _repair(store, faults, plan)
    if repairable and asked.repair:
        remedy = f"They are dropped. {_RESUME}"
    elif repairable:
        remedy = "--repair drops them, so that resuming redoes their tasks"
    elif manifest is None:
        remedy = _RESUME
    else:  # if the totals are wrong now, no task is known to be at fault
        ledger.sealed, remedy = True, f"--recompute {len(plan.own_tasks)} finds the task at fault"
        faults += _total_faults(ledger)
    if manifest is None:
        done = f"{ledger.tasks_done:,} of {len(plan.own_tasks):,} tasks are done"
        faults.append(Fault(f"{MANIFEST}: is missing, so the run is unfinished; {done}"))
    return _verdict(ledger, faults, len(again), asked.repair and repairable, remedy)


def _verdict(ledger: Ledger, faults: list[Fault], recomputed: int, repaired: bool, remedy: str) -> Verdict:
    ledger.sealed = not faults
    return Verdict(
        **summary_fields(summarise(ledger)),
        faults=[fault.message for fault in faults],
        parts=len(ledger.parts),
        recomputed=recomputed,
        repaired=repaired,
        remedy=remedy if faults else None,
    )


def _plan_faults(plan: Plan) -> Iterator[Fault]:
    """Starts that rise from the root cover the tree exactly once."""
    method = method_of(plan.job)
    if plan.starts[0] != ():
        yield Fault(f"{PLAN}: no task covers what lies before {plan.task(0)}")
    for index, (start, stop) in enumerate(pairwise(plan.starts)):
        if start >= stop:
            yield Fault(f"{PLAN}: {plan.task(index)} does not run forwards, so tasks overlap")
        elif not method.is_bound(plan, stop):
            yield Fault(f"{PLAN}: {plan.task(index)} stops outside the tree")


def _journal_faults(store: Store, ledger: Ledger) -> Iterator[Fault]:
    """Also fills the ledger."""
    for file, record, standing in journal.lines(store, ledger.plan):
        if record is None:
            yield Fault(f"{file}: has a line that is no record of this run")
        elif standing is Standing.MISFIT:
            yield Fault(f"{file}: {ledger.plan.task(record.task)} was searched over another range", record.task)
        elif standing is Standing.HOLDS:
            ledger.add(record)


def _file_faults(store: Store, ledger: Ledger, finished: bool) -> Iterator[Fault]:
    plan, sizes = ledger.plan, entries(store, DATA)
    for index in plan.own_tasks:
        size, part = sizes.get(part_name(index)), ledger.parts.get(index)
        if finished and not ledger.done[index]:
            yield Fault(f"{plan.task(index)}: has no record in the journal", index)
        elif part and size != part.bytes:
            problem = "is missing" if size is None else f"has {size:,} bytes, not the recorded {part.bytes:,}"
            yield Fault(f"{part_path(index)}: {problem}", index)
    for name in sizes:
        # A part without a record is one whose driver died just then; its task will replace it.
        task = part_task(name)
        if task is None or not plan.owns(task) or (ledger.done[task] and task not in ledger.parts):
            yield Fault(f"{DATA}/{name}: is extra; no task wrote it", stray=name)


def _part_faults(store: Store, ledger: Ledger, executor: Executor, sound: set[int], again: set[int]) -> list[Fault]:
    plan, faults, checked = ledger.plan, [], 0

    def receive(findings: list[Finding]) -> Progress:
        nonlocal checked
        for task, problem in findings:
            if problem:
                where = part_path(task) if task in ledger.parts else plan.task(task)
                faults.append(Fault(f"{where}: {problem}", task))
        checked += len(findings)
        return Progress(checked / max(1, len(sound)))

    records = (record for record in journal.records(store, plan) if record.task in sound)
    inspections = (Inspection(plan.task(record.task), record, record.task in again) for record in records)
    executor.run(partial(inspect, store), inspections, receive)
    return sorted(faults, key=lambda fault: fault.message)


def _manifest_faults(ledger: Ledger, text: bytes) -> Iterator[Fault]:
    stated = from_manifest(ledger.plan, text)
    if stated is None:
        yield Fault(f"{MANIFEST}: cannot be read, or is that of another shard")
        return
    if ledger.tasks_done < len(ledger.plan.own_tasks):
        return  # the missing records are reported, and explain any difference
    for task in sorted(stated.parts.keys() | ledger.parts.keys()):
        if stated.parts.get(task) != ledger.parts.get(task):
            yield Fault(f"{MANIFEST}: disagrees with the journal about {part_path(task)}")
    try:
        stated_fields, derived = json.loads(text), summary_json(summarise(stated))
    except RunError as error:
        yield Fault(f"{MANIFEST}: {error}")
        return
    wrong = [
        key for key in ("n", "total", "unique", "orbits", "complete", "rows") if stated_fields.get(key) != derived[key]
    ]
    if wrong or +stated.counts != +ledger.counts:
        yield Fault(f"{MANIFEST}: disagrees with the journal about {', '.join(wrong) or 'the counts'}")


def _total_faults(ledger: Ledger) -> Iterator[Fault]:
    summary = summarise(ledger)
    for difference in oeis_differences(summary) or ():
        yield Fault(f"{MANIFEST}: disagrees with the published count ({publisher(summary.n)}): {difference}")
    if isinstance(summary, Stats) and summary.complete:
        lines = [*summary.squares, *zip(*summary.squares, strict=True)]
        if any(sum(line) != summary.total for line in lines):
            yield Fault(f"{MANIFEST}: the squares of some row or column do not add up to the total")


def _repair(store: Store, faults: list[Fault], plan: Plan) -> None:
    """Leave a run that resuming makes right."""
    dropped = {fault.task for fault in faults if fault.task is not None}
    store.delete(MANIFEST)
    journal.forget(store, plan, dropped)
    for task in dropped:
        store.delete(part_path(task))
    for name in filter(None, (fault.stray for fault in faults)):  # not ours to delete
        store.move(f"{DATA}/{name}", f"{STRAYS}/{time.time_ns()}-{name}")
