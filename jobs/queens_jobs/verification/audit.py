"""The driver's share of `verify`: the plan, the journal, the manifest and the totals; and repair."""

import json
import random
import time
from collections.abc import Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from queens_core.colour_split.units import all_units
from queens_jobs.errors import RunError
from queens_jobs.planning.job import COLOUR_SPLIT, Plan
from queens_jobs.running.cluster_config import Cluster
from queens_jobs.running.clusters import connect
from queens_jobs.running.progress import progress_display
from queens_jobs.running.runner import check_workers, run_calls
from queens_jobs.storage import journal
from queens_jobs.storage.layout import DATA, MANIFEST, PLAN, part_name, part_path, part_task, read_plan
from queens_jobs.storage.lease import hold_lease
from queens_jobs.storage.ledger import Ledger, from_manifest
from queens_jobs.storage.stores import Store
from queens_jobs.summary import Summary, oeis_differences
from queens_jobs.verification.tasks import Inspection, inspect

STRAYS = "_strays"


@dataclass(frozen=True)
class Fault:
    message: str
    task: int | None = None  # the task to redo
    stray: str | None = None  # the file in data/ that belongs to no task


@dataclass(frozen=True)
class Verdict:
    summary: Summary  # of the records that fit the plan
    faults: list[Fault]
    parts: int
    recomputed: int
    repaired: bool
    remedy: str  # for the faults


def verify(store: Store, cluster: Cluster, recompute: int, seed: int | None, repair: bool, progress: bool) -> Verdict:
    plan = read_plan(store)
    if faults := list(_plan_faults(plan)):  # no task has a meaning then, so there is nothing to check or to redo
        return Verdict(Ledger(plan).summary(), faults, 0, 0, False, "Restore the plan, or run again with --overwrite")
    with hold_lease(store) if repair else nullcontext():
        manifest, ledger = store.read(MANIFEST), Ledger(plan)
        faults = list(_journal_faults(store, ledger))
        faults += _file_faults(store, ledger, finished=manifest is not None)
        faulty = {fault.task for fault in faults}
        sound = [task for task in range(len(plan)) if ledger.done[task] and task not in faulty]
        again = set(random.Random(seed).sample(sound, min(recompute, len(sound))))
        faults += _part_faults(store, ledger, cluster, set(sound), again, progress)
        if manifest is not None:
            faults += _manifest_faults(ledger, manifest)
        ledger.sealed = not faults and manifest is not None
        faults += _total_faults(ledger)
        repairable = bool(faults) and not ledger.sealed  # sealed: only the totals are wrong, and no task is to blame
        if repair and repairable:
            _repair(store, faults, len(plan))
    remedy = f"--recompute {len(plan)} finds the task at fault" if ledger.sealed else "Run its command again to resume"
    if repairable:
        remedy = f"They are dropped. {remedy}" if repair else "--repair drops them, so that resuming redoes their tasks"
    if manifest is None:
        done = f"{ledger.tasks_done:,} of {len(plan):,} tasks are done"
        faults.append(Fault(f"{MANIFEST}: is missing, so the run is unfinished; {done}"))
    ledger.sealed = not faults
    return Verdict(ledger.summary(), faults, len(ledger.parts), len(again), repair and repairable, remedy)


def _plan_faults(plan: Plan) -> Iterator[Fault]:
    """Starts that rise from the root cover the tree exactly once."""
    n = plan.job.puzzle.n
    rows, limit = (1, all_units(n)) if plan.job.method == COLOUR_SPLIT else (n, n)
    if plan.starts[0] != ():
        yield Fault(f"{PLAN}: no task covers what lies before {plan.task(0)}")
    for index, (start, stop) in enumerate(pairwise(plan.starts)):
        if start >= stop:
            yield Fault(f"{PLAN}: {plan.task(index)} does not run forwards, so tasks overlap")
        elif len(stop) > rows or not 0 <= min(stop) <= max(stop) < limit:
            yield Fault(f"{PLAN}: {plan.task(index)} stops outside the tree")


def _journal_faults(store: Store, ledger: Ledger) -> Iterator[Fault]:
    """Also fills the ledger."""
    plan, seen = ledger.plan, bytearray(len(ledger.plan))
    for name, records in journal.files(store):
        for record in records:
            if record is None or not 0 <= record.task < len(plan):
                yield Fault(f"{name}: has a line that is no record of this run")
            elif not seen[record.task]:
                seen[record.task], task = 1, plan.task(record.task)
                if (record.start, record.stop) == (task.start, task.stop):
                    ledger.add(record)
                else:
                    yield Fault(f"{name}: {task} was searched over another range", task.index)


def _file_faults(store: Store, ledger: Ledger, finished: bool) -> Iterator[Fault]:
    plan, sizes = ledger.plan, store.sizes(DATA)
    for index in range(len(plan)):
        size, part = sizes.get(part_name(index)), ledger.parts.get(index)
        if finished and not ledger.done[index]:
            yield Fault(f"{plan.task(index)}: has no record in the journal", index)
        elif part and size != part.bytes:
            problem = "is missing" if size is None else f"has {size:,} bytes, not the recorded {part.bytes:,}"
            yield Fault(f"{part_path(index)}: {problem}", index)
    for name in sizes:
        # A part without a record is one whose driver died just then; its task will replace it.
        task = part_task(name)
        if task is None or task >= len(plan) or (ledger.done[task] and task not in ledger.parts):
            yield Fault(f"{DATA}/{name}: is extra; no task wrote it", stray=name)


def _part_faults(
    store: Store, ledger: Ledger, cluster: Cluster, sound: set[int], again: set[int], progress: bool
) -> list[Fault]:
    plan, faults, checked = ledger.plan, [], 0
    records = (record for record in journal.records(store, len(plan)) if record.task in sound)
    inspections = (Inspection(plan.task(record.task), record, record.task in again) for record in records)
    with connect(cluster) as client:
        check_workers(client, (store, PLAN))
        with (
            closing(run_calls(client, partial(inspect, store), inspections, (store, PLAN))) as arrivals,
            progress_display(progress) as show,
        ):
            for results in arrivals:
                for task, problem in results:
                    if problem:
                        where = part_path(task) if task in ledger.parts else plan.task(task)
                        faults.append(Fault(f"{where}: {problem}", task))
                checked += len(results)
                show(checked / len(sound), None)
    return sorted(faults, key=lambda fault: fault.message)


def _manifest_faults(ledger: Ledger, text: bytes) -> Iterator[Fault]:
    stated = from_manifest(ledger.plan, text)
    if stated is None:
        yield Fault(f"{MANIFEST}: cannot be read")
        return
    if ledger.tasks_done < len(ledger.plan):
        return  # the missing records are reported, and explain any difference
    for task in sorted(stated.parts.keys() | ledger.parts.keys()):
        if stated.parts.get(task) != ledger.parts.get(task):
            yield Fault(f"{MANIFEST}: disagrees with the journal about {part_path(task)}")
    try:
        stated_fields, derived = json.loads(text), stated.manifest()
    except RunError as error:
        yield Fault(f"{MANIFEST}: {error}")
        return
    wrong = [
        key for key in ("n", "total", "unique", "orbits", "complete", "rows") if stated_fields.get(key) != derived[key]
    ]
    if wrong or +stated.counts != +ledger.counts:
        yield Fault(f"{MANIFEST}: disagrees with the journal about {', '.join(wrong) or 'the counts'}")


def _total_faults(ledger: Ledger) -> Iterator[Fault]:
    for difference in oeis_differences(ledger.summary()) or ():
        yield Fault(f"{MANIFEST}: disagrees with the OEIS: {difference}")


def _repair(store: Store, faults: list[Fault], tasks: int) -> None:
    """Leave a run that resuming makes right."""
    dropped = {fault.task for fault in faults if fault.task is not None}
    store.delete(MANIFEST)
    journal.forget(store, tasks, dropped)
    for task in dropped:
        store.delete(part_path(task))
    for name in filter(None, (fault.stray for fault in faults)):  # not ours to delete
        store.move(f"{DATA}/{name}", f"{STRAYS}/{time.time_ns()}-{name}")
