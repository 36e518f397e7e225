"""Run `queens verify` on the driver: check a run's plan, journal, files, manifest and totals, and repair the run.

The contents of the parts are checked on workers, by `one_task.py`.
"""

import json
import random
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from math import inf, isclose

from queens_core.problem import InputError
from queens_jobs.methods import method_of, summarise
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import Plan
from queens_jobs.model.records import Ledger
from queens_jobs.model.results import Piece, Verdict
from queens_jobs.model.summary import summary_fields, summary_json
from queens_jobs.model.work import Work
from queens_jobs.running.executor import Executor
from queens_jobs.running.spec import Spec
from queens_jobs.running.worker import Marker
from queens_jobs.storage import journal, layout
from queens_jobs.storage.journal import LineState
from queens_jobs.storage.layout import DATA, JOURNAL, MANIFEST, PLAN, STRAYS, part_name, part_path, part_task
from queens_jobs.storage.lease import hold_lease
from queens_jobs.storage.manifest import from_manifest, records_in
from queens_jobs.storage.parts import reading_work
from queens_jobs.storage.rebuilding import rebuilt_records
from queens_jobs.storage.stores import Store
from queens_jobs.verification import independent
from queens_jobs.verification.one_task import Inspection, inspect
from queens_jobs.verification.totals import check_totals

# The keys of the manifest that can be computed from its counts, its parts and the plan.
_DERIVED_KEYS = "n", "total", "unique", "orbits", "complete", "rows", "bytes"
_RESUME = "Run the original command again to resume"


@dataclass(frozen=True)
class Audit:
    """The options of `verify`."""

    recompute: int  # how many random tasks to compute again
    tasks: frozenset[int]  # particular tasks to compute again, in addition to the random ones
    independent: int  # how many random pieces to compute again with independent code
    seed: int | None  # if None, the random tasks vary from call to call, and the run's hashes choose the pieces
    repair: bool  # whether to drop faulty files and records from the run, so that resuming redoes their tasks


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a run, and the task or stray, if any, that `--repair` must remove because of it."""

    message: str
    task: int | None = None  # the task that must be redone
    stray: str | None = None  # the name of a file in data/ that belongs to no task


@dataclass
class _Outcome:
    faults: list[Fault] = field(default_factory=list)
    recomputed: list[int] = field(default_factory=list)  # the tasks that were computed again
    pieces: list[Piece] = field(default_factory=list)  # the pieces that independent code computed again
    seed: int = 0  # chooses those pieces, and seeds the estimate of the total
    compared_with: str | None = None  # what the total was compared with, as in `TotalCheck`; None if it was not checked


def audit(store: Store, asked: Audit, spec: Spec) -> Verdict:
    """Check the run in `store`, and return the faults found and their remedy.

    The run is changed only if `asked.repair` is set. The totals are checked only if the whole job is done and no other
    fault was found. An unfinished run is reported as a fault.
    """
    plan = layout.read_plan(store)
    _require_own_tasks(store, plan, asked.tasks)
    ledger, outcome = Ledger(plan), _Outcome(list(_plan_faults(plan)))
    if outcome.faults:  # with a faulty plan the tasks are not defined, so none can be checked or redone
        return _verdict(ledger, outcome, False, "Restore the plan, or begin the run anew")
    with hold_lease(store) if asked.repair else nullcontext() as lease:
        manifest = store.read(MANIFEST)
        stated = from_manifest(plan, manifest) if manifest else None
        outcome.faults += _journal_faults(store, ledger, stated)
        outcome.faults += _file_faults(store, ledger, stated)
        outcome.seed = independent.seed_of_result(ledger) if asked.seed is None else asked.seed
        with spec.connect(_work(ledger, asked), Marker(store, PLAN)) as executor:
            _check_parts(store, ledger, executor, asked, outcome)
            if asked.independent:
                _check_pieces(store, ledger, executor, asked.independent, outcome)
        if manifest is not None:
            outcome.faults += _manifest_faults(ledger, stated, manifest)
        repairable = bool(outcome.faults)
        if lease and repairable:
            lease.check()
            _repair(store, outcome.faults, ledger)
    repaired = repairable and asked.repair
    if repaired:
        remedy = f"The faulty files and records were moved to {STRAYS}/. {_RESUME}"
    elif repairable:
        remedy = f"--repair moves the faulty files and records to {STRAYS}/, so that resuming redoes their tasks"
    elif plan.shard or ledger.missing():  # only the totals of a whole job can be checked
        remedy = _RESUME
    else:  # a wrong total cannot be repaired, because it does not show which task is at fault
        ledger.sealed = True
        reasons, outcome.compared_with = check_totals(ledger, outcome.seed)
        source = MANIFEST if manifest else JOURNAL
        outcome.faults += (Fault(f"{source}: {reason}") for reason in reasons)
        remedy = f"--recompute {len(plan)} finds the task at fault" if reasons else _RESUME
    if manifest is None:
        done = f"{ledger.tasks_done:,} of {len(plan.own_tasks):,} tasks are done"
        outcome.faults.append(Fault(f"{MANIFEST}: is missing, so the run is unfinished; {done}"))
    elif not repairable and layout.is_marked_unfinished(store):
        outcome.faults.append(Fault(f"{DATA}/{layout.UNFINISHED}: is still there, so the run is unfinished"))
    return _verdict(ledger, outcome, repaired, remedy)


def _work(ledger: Ledger, asked: Audit) -> Work:
    """Return work that covers both stages of the audit: checking the parts, and computing pieces again."""
    plan, reading = ledger.plan, reading_work(ledger)
    again = method_of(plan.job).memory(plan) if asked.recompute or asked.tasks else 0
    pieces = independent.memory_bytes(plan.job) if asked.independent else 0
    seconds = inf if asked.recompute or asked.tasks or asked.independent else reading.seconds
    return Work(seconds, max(reading.memory + again, pieces), max(reading.tasks, asked.independent))


def _require_own_tasks(store: Store, plan: Plan, tasks: Iterable[int]) -> None:
    for task in sorted(tasks):
        if task >= len(plan):
            raise InputError(f"the plan in {store} has the tasks 0 to {len(plan) - 1}, so no task {task}")
        if not plan.owns(task):
            raise InputError(f"task {task} is not in {store}, which is shard {plan.shard}; its tasks are in its {PLAN}")


def _verdict(ledger: Ledger, outcome: _Outcome, repaired: bool, remedy: str) -> Verdict:
    """Build the result of `verify`. This also sets `ledger.sealed` to whether no fault was found."""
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
    """Yield a fault for each place where the plan's tasks fail to cover the whole job exactly once."""
    method = method_of(plan.job)
    if plan.starts[0] != ():
        yield Fault(f"{PLAN}: no task covers what lies before {plan.task(0)}")
    for index, (start, stop) in enumerate(pairwise(plan.starts)):
        if start >= stop:
            yield Fault(f"{PLAN}: {plan.task(index)} does not stop after it starts, so tasks overlap")
        elif not method.is_bound(plan, stop):
            yield Fault(f"{PLAN}: {plan.task(index)} stops at a bound that is outside the job")


def _journal_faults(store: Store, ledger: Ledger, stated: Ledger | None) -> Iterator[Fault]:
    """Fill `ledger` with the journal's valid records and any rebuilt ones, and yield a fault for each bad line.

    `stated` is the manifest's ledger. A bad line is no evidence against the task's part.
    """
    disputed = []
    for file, record, state in journal.lines(store, ledger.plan):
        if record is None:
            yield Fault(f"{file}: has a line that is no record of this run")
        elif state is LineState.MISFIT:
            yield Fault(f"{file}: {ledger.plan.task(record.task)} was searched over another range")
        elif state is LineState.HOLDS and stated and stated.parts.get(record.task, record.part) != record.part:
            disputed.append((file, record))
        elif state is LineState.HOLDS:
            ledger.add(record)
    for record in list(rebuilt_records(store, stated, ledger)) if stated else ():
        ledger.add(record)
    for file, record in disputed:
        if ledger.done[record.task]:
            yield Fault(f"{file}: misdescribes {part_path(record.task)}, which matches the manifest")
        else:
            ledger.add(record)


def _file_faults(store: Store, ledger: Ledger, stated: Ledger | None) -> Iterator[Fault]:
    """Yield a fault for each missing, wrongly sized or extra file, and each unrecorded task of a finished run."""
    plan, sizes = ledger.plan, layout.entries(store, DATA)
    for index in plan.own_tasks:
        is_unrecorded = stated is not None and not ledger.done[index]
        size, part = sizes.get(part_name(index)), (stated if stated and is_unrecorded else ledger).parts.get(index)
        if part and size != part.bytes:
            reason = "is missing" if size is None else f"has {size:,} bytes, not the recorded {part.bytes:,}"
            yield Fault(f"{part_path(index)}: {reason}", index)
        elif part and is_unrecorded:
            yield Fault(f"{part_path(index)}: does not match the manifest's hash, or is not Parquet", index)
        elif is_unrecorded:  # any part of this task stays, since nothing is known against it
            yield Fault(f"{plan.task(index)}: has no record in the journal, and the manifest does not account for it")
    for name in sorted(sizes.keys() - {layout.UNFINISHED}):
        if _is_stray(ledger, name):
            yield Fault(f"{DATA}/{name}: is extra; no task wrote it", stray=name)


def _is_stray(ledger: Ledger, name: str) -> bool:
    """Return whether the file `name` in data/ is one that no task of this run should have written.

    A part whose task has no record is not a stray: the driver died before recording it, and a redo will replace it.
    """
    task = part_task(name)
    if task is None or not ledger.plan.owns(task):
        return True
    is_recorded, record_has_part = bool(ledger.done[task]), task in ledger.parts
    return is_recorded and not record_has_part


def _sound_tasks(ledger: Ledger, outcome: _Outcome) -> list[int]:
    faulty = {fault.task for fault in outcome.faults}
    return [task for task in ledger.plan.own_tasks if ledger.done[task] and task not in faulty]


def _task_fault(ledger: Ledger, task: int, reason: str) -> Fault:
    subject = part_path(task) if task in ledger.parts else ledger.plan.task(task)
    return Fault(f"{subject}: {reason}", task)


def _check_parts(store: Store, ledger: Ledger, executor: Executor, asked: Audit, outcome: _Outcome) -> None:
    """Check the part of each sound task on the workers, and recompute the tasks that were asked for."""
    plan, sound = ledger.plan, set(_sound_tasks(ledger, outcome))
    others = sorted(sound - asked.tasks)
    drawn = random.Random(asked.seed).sample(others, min(asked.recompute, len(others)))
    to_recompute = (sound & asked.tasks).union(drawn)

    records = (record for record in records_in(store, ledger) if record.task in sound)
    inspections = (Inspection(plan.task(record.task), record, record.task in to_recompute) for record in records)
    findings = executor.results(partial(inspect, store), inspections, len(sound))
    faulty = [finding for finding in findings if finding.fault]
    outcome.faults += (_task_fault(ledger, task, str(reason)) for task, reason in sorted(faulty))
    outcome.recomputed = sorted(to_recompute)


def _check_pieces(store: Store, ledger: Ledger, executor: Executor, k: int, outcome: _Outcome) -> None:
    sound = _sound_tasks(ledger, outcome)
    for piece, reason in independent.recount(store, ledger, sound, k, outcome.seed, executor):
        outcome.pieces.append(piece)
        if reason:
            outcome.faults.append(_task_fault(ledger, piece.task, reason))


def _manifest_faults(ledger: Ledger, stated: Ledger | None, text: bytes) -> Iterator[Fault]:
    """Yield a fault wherever the manifest, parsed as `stated`, disagrees with itself or with the journal's `ledger`."""
    if stated is None:
        yield Fault(f"{MANIFEST}: cannot be read, or belongs to another shard")
        return
    if ledger.tasks_done < len(ledger.plan.own_tasks):
        return  # the missing records are reported already, and would explain any difference
    for task in sorted(stated.parts.keys() | ledger.parts.keys()):
        if stated.parts.get(task) != ledger.parts.get(task):
            yield Fault(f"{MANIFEST}: disagrees with the journal about {part_path(task)}")
    try:
        stated_fields, derived = json.loads(text), summary_json(summarise(stated))
    except RunError as error:
        yield Fault(f"{MANIFEST}: {error}")
        return
    wrong_keys = [key for key in _DERIVED_KEYS if stated_fields.get(key) != derived[key]]
    timed = stated if ledger.rebuilt else ledger  # a rebuilt record has no time of its own
    has_made_by = bool(stated.efforts)  # manifests of release 1.0.0 have neither made_by nor core_hours
    if has_made_by and not _same_efforts(stated, timed):
        wrong_keys.append("made_by")
    hours = stated_fields.get("core_hours", timed.effort.core_hours)
    hours_agree = isinstance(hours, float | int) and isclose(hours, timed.effort.core_hours)
    if not hours_agree:
        wrong_keys.append("core_hours")
    counts_agree = stated.counts == ledger.counts  # a Counter takes a missing entry for zero
    if wrong_keys or not counts_agree:
        source = "the parts" if ledger.rebuilt else "the journal"
        yield Fault(f"{MANIFEST}: disagrees with {source} about {', '.join(wrong_keys) or 'the counts'}")


def _same_efforts(stated: Ledger, recorded: Ledger) -> bool:
    """Return whether two ledgers agree on the number of tasks and the seconds spent for each origin."""
    if stated.efforts.keys() != recorded.efforts.keys():
        return False
    pairs = ((effort, recorded.efforts[origin]) for origin, effort in stated.efforts.items())
    return all(one.tasks == other.tasks and isclose(one.seconds, other.seconds) for one, other in pairs)


def _repair(store: Store, faults: list[Fault], ledger: Ledger) -> None:
    """Mark the run as unfinished, and set aside its manifest and what the `faults` name. Nothing is deleted."""
    dropped = {fault.task for fault in faults if fault.task is not None}
    layout.mark_unfinished(store)
    journal.append(store, [record for record in ledger.rebuilt if record.task not in dropped])
    layout.set_aside(store, MANIFEST)
    journal.forget(store, ledger.plan, dropped)
    for task in dropped:
        layout.set_aside(store, part_path(task))
    for name in filter(None, (fault.stray for fault in faults)):
        layout.set_aside(store, f"{DATA}/{name}")
