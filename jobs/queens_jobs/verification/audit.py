"""The driver's share of `verify`: the plan, the journal, the manifest and the totals; and repair."""

import json
import random
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from math import isclose

from queens_core.problem import InputError
from queens_jobs.clusters.interface import Cluster
from queens_jobs.methods import method_of, summarise
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import Plan
from queens_jobs.model.records import Ledger
from queens_jobs.model.results import Piece, Verdict
from queens_jobs.model.summary import summary_fields, summary_json
from queens_jobs.running.executor import Executor, connect
from queens_jobs.running.worker import Marker
from queens_jobs.storage import journal, layout
from queens_jobs.storage.journal import LineState
from queens_jobs.storage.layout import DATA, JOURNAL, MANIFEST, PLAN, part_name, part_path, part_task
from queens_jobs.storage.lease import hold_lease
from queens_jobs.storage.manifest import from_manifest
from queens_jobs.storage.stores import Store
from queens_jobs.verification import independent
from queens_jobs.verification.one_task import Inspection, inspect
from queens_jobs.verification.totals import check_totals

STRAYS = "_strays"
_DERIVED_KEYS = "n", "total", "unique", "orbits", "complete", "rows", "bytes"
_RESUME = "Run its command again to resume"


@dataclass(frozen=True)
class Audit:
    recompute: int  # how many random tasks to do again
    tasks: frozenset[int]  # to do again, beside those
    independent: int  # how many pieces to compute by other code
    seed: int | None
    repair: bool
    progress: bool


@dataclass(frozen=True)
class Fault:
    message: str
    task: int | None = None  # the task to redo
    stray: str | None = None  # the file in data/ that belongs to no task


@dataclass
class _Outcome:
    faults: list[Fault] = field(default_factory=list)
    recomputed: list[int] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    seed: int = 0
    compared_with: str | None = None


def audit(store: Store, cluster: Cluster, asked: Audit) -> Verdict:
    plan = layout.read_plan(store)
    _require_own_tasks(store, plan, asked.tasks)
    ledger, outcome = Ledger(plan), _Outcome(list(_plan_faults(plan)))
    if outcome.faults:  # no task has a meaning then, so there is nothing to check or to redo
        return _verdict(ledger, outcome, False, "Restore the plan, or begin the run anew")
    with hold_lease(store) if asked.repair else nullcontext() as lease:
        manifest = store.read(MANIFEST)
        outcome.faults += _journal_faults(store, ledger)
        outcome.faults += _file_faults(store, ledger, finished=manifest is not None)
        outcome.seed = independent.seed_of_result(ledger) if asked.seed is None else asked.seed
        memory = independent.memory_bytes(plan.job) if asked.independent else 0
        with connect(cluster, Marker(store, PLAN), asked.progress, memory) as executor:
            _check_parts(store, ledger, executor, asked, outcome)
            if asked.independent:
                _check_pieces(store, ledger, executor, asked.independent, outcome)
        if manifest is not None:
            outcome.faults += _manifest_faults(ledger, manifest)
        repairable = bool(outcome.faults)
        if lease and repairable:
            lease.check()
            _repair(store, outcome.faults, plan)
    if repairable and asked.repair:
        remedy = f"They are dropped. {_RESUME}"
    elif repairable:
        remedy = "--repair drops them, so that resuming redoes their tasks"
    elif plan.shard or ledger.missing():
        remedy = _RESUME
    else:  # if the totals are wrong now, no task is known to be at fault
        ledger.sealed = True
        problems, outcome.compared_with = check_totals(ledger, outcome.seed)
        outcome.faults += (Fault(f"{MANIFEST if manifest else JOURNAL}: {problem}") for problem in problems)
        remedy = f"--recompute {len(plan)} finds the task at fault" if problems else _RESUME
    if manifest is None:
        done = f"{ledger.tasks_done:,} of {len(plan.own_tasks):,} tasks are done"
        outcome.faults.append(Fault(f"{MANIFEST}: is missing, so the run is unfinished; {done}"))
    elif not repairable and layout.is_marked_unfinished(store):
        outcome.faults.append(Fault(f"{DATA}/{layout.UNFINISHED}: is still there, so the run is unfinished"))
    return _verdict(ledger, outcome, asked.repair and repairable, remedy)


def _require_own_tasks(store: Store, plan: Plan, tasks: Iterable[int]) -> None:
    for task in sorted(tasks):
        if task >= len(plan):
            raise InputError(f"the plan in {store} has the tasks 0 to {len(plan) - 1}, so no task {task}")
        if not plan.owns(task):
            raise InputError(f"task {task} is not in {store}, which is shard {plan.shard}; its tasks are in its {PLAN}")


def _verdict(ledger: Ledger, outcome: _Outcome, repaired: bool, remedy: str) -> Verdict:
    ledger.sealed = not outcome.faults
    return Verdict(
        **summary_fields(summarise(ledger)),
        faults=[fault.message for fault in outcome.faults],
        parts=len(ledger.parts),
        recomputed_tasks=outcome.recomputed,
        independent=outcome.pieces,
        seed=outcome.seed,
        compared_with=outcome.compared_with,
        repaired=repaired,
        remedy=remedy if outcome.faults else None,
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
    for file, record, state in journal.lines(store, ledger.plan):
        if record is None:
            yield Fault(f"{file}: has a line that is no record of this run")
        elif state is LineState.MISFIT:
            yield Fault(f"{file}: {ledger.plan.task(record.task)} was searched over another range", record.task)
        elif state is LineState.HOLDS:
            ledger.add(record)


def _file_faults(store: Store, ledger: Ledger, finished: bool) -> Iterator[Fault]:
    plan, sizes = ledger.plan, layout.entries(store, DATA)
    for index in plan.own_tasks:
        size, part = sizes.get(part_name(index)), ledger.parts.get(index)
        if finished and not ledger.done[index]:
            yield Fault(f"{plan.task(index)}: has no record in the journal", index)
        elif part and size != part.bytes:
            problem = "is missing" if size is None else f"has {size:,} bytes, not the recorded {part.bytes:,}"
            yield Fault(f"{part_path(index)}: {problem}", index)
    for name in sorted(sizes.keys() - {layout.UNFINISHED}):
        # A part without a record is one whose driver died just then; its task will replace it.
        task = part_task(name)
        if task is None or not plan.owns(task) or (ledger.done[task] and task not in ledger.parts):
            yield Fault(f"{DATA}/{name}: is extra; no task wrote it", stray=name)


def _sound_tasks(ledger: Ledger, outcome: _Outcome) -> list[int]:
    """Those that are done, and in which no fault has been found so far."""
    faulty = {fault.task for fault in outcome.faults}
    return [task for task in ledger.plan.own_tasks if ledger.done[task] and task not in faulty]


def _task_fault(ledger: Ledger, task: int, problem: str) -> Fault:
    return Fault(f"{part_path(task) if task in ledger.parts else ledger.plan.task(task)}: {problem}", task)


def _check_parts(store: Store, ledger: Ledger, executor: Executor, asked: Audit, outcome: _Outcome) -> None:
    plan, sound = ledger.plan, set(_sound_tasks(ledger, outcome))
    others = sorted(sound - asked.tasks)
    again = (sound & asked.tasks).union(random.Random(asked.seed).sample(others, min(asked.recompute, len(others))))

    records = (record for record in journal.records(store, plan) if record.task in sound)
    inspections = (Inspection(plan.task(record.task), record, record.task in again) for record in records)
    faulty = [found for found in executor.results(partial(inspect, store), inspections, len(sound)) if found.problem]
    outcome.faults += (_task_fault(ledger, task, str(problem)) for task, problem in sorted(faulty))
    outcome.recomputed = sorted(again)


def _check_pieces(store: Store, ledger: Ledger, executor: Executor, k: int, outcome: _Outcome) -> None:
    for piece, problem in independent.recount(store, ledger, _sound_tasks(ledger, outcome), k, outcome.seed, executor):
        outcome.pieces.append(piece)
        if problem:
            outcome.faults.append(_task_fault(ledger, piece.task, problem))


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
    wrong = [key for key in _DERIVED_KEYS if stated_fields.get(key) != derived[key]]
    if stated.efforts and not _same_efforts(stated, ledger):
        wrong.append("made_by")
    hours = stated_fields.get("core_hours", ledger.effort.core_hours)
    if not (isinstance(hours, float | int) and isclose(hours, ledger.effort.core_hours)):
        wrong.append("core_hours")
    if wrong or +stated.counts != +ledger.counts:
        yield Fault(f"{MANIFEST}: disagrees with the journal about {', '.join(wrong) or 'the counts'}")


def _same_efforts(stated: Ledger, recorded: Ledger) -> bool:
    if stated.efforts.keys() != recorded.efforts.keys():
        return False
    pairs = ((effort, recorded.efforts[origin]) for origin, effort in stated.efforts.items())
    return all(one.tasks == other.tasks and isclose(one.seconds, other.seconds) for one, other in pairs)


def _repair(store: Store, faults: list[Fault], plan: Plan) -> None:
    """Leave a run that resuming makes right."""
    dropped = {fault.task for fault in faults if fault.task is not None}
    layout.mark_unfinished(store)
    store.delete(MANIFEST)
    journal.forget(store, plan, dropped)
    for task in dropped:
        store.delete(part_path(task))
    for name in filter(None, (fault.stray for fault in faults)):  # not ours to delete
        store.move(f"{DATA}/{name}", f"{STRAYS}/{time.time_ns()}-{name}")
