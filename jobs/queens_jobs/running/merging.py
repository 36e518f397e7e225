"""Merge several runs of the same plan, such as the shards of a job, into one run. The source runs are only read."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from queens_core.problem import InputError
from queens_jobs.methods import summarise
from queens_jobs.model.errors import RunError, first_few
from queens_jobs.model.job import Plan
from queens_jobs.model.records import Ledger, TaskRecord
from queens_jobs.model.results import Merged
from queens_jobs.model.summary import summary_fields
from queens_jobs.model.work import Work
from queens_jobs.running.run_directory import begin, resumable, seal, working_in
from queens_jobs.running.run_stored_task import describe_part, publish_part
from queens_jobs.running.shard_folders import missing_shards, read_plans, require_same_plan, runs_among, whole_plan
from queens_jobs.running.spec import Spec
from queens_jobs.running.worker import Marker
from queens_jobs.storage import journal, layout
from queens_jobs.storage.manifest import all_records, read_ledger, read_manifest
from queens_jobs.storage.stores import Store

_log = logging.getLogger("queens")


class _Copy(NamedTuple):
    """One source run's result for a task."""

    source: Store
    record: TaskRecord


@dataclass(frozen=True)
class _MergeTask:
    task: int
    copies: list[_Copy]

    def __str__(self) -> str:
        return f"merging task {self.task}"


class _Damage(NamedTuple):
    """A task whose part is missing or corrupt in one source run."""

    task: int
    message: str


class _Outcome(NamedTuple):
    record: TaskRecord | None  # None if the part is damaged in every source
    damage: list[_Damage]


@dataclass
class _Sources:
    plans: dict[Store, Plan]
    copies: dict[int, list[_Copy]] = field(default_factory=lambda: defaultdict(list))  # by the index of the task
    damage: list[_Damage] = field(default_factory=list)


def merge(stores: Sequence[Store], out: Store, spec: Spec) -> Merged:
    """Merge the finished tasks of the runs in `stores` into the run `out`, and report what is missing or damaged.

    Tasks that `out` already holds are kept, so an interrupted merge can be repeated.
    """
    sources = _read_sources(stores := runs_among(stores), out)
    ledger = _earlier_work(out, sources)
    if ledger is None:
        layout.require_plain_path(out)
    if ledger and out not in stores:  # tasks that were merged earlier must also agree with the sources
        _gather_copies(sources, out, ledger.plan)
    if ledger and ledger.sealed:
        return _result(ledger, sources)
    work = Work(tasks=max(1, len(sources.copies)))
    with working_in(out) as lease, spec.connect(work, Marker(out, lease.name)) as executor, resumable(out):
        ledger = begin(lease, whole_plan(sources.plans.values()), _earlier_work(out, sources))
        tasks = [_MergeTask(task, copies) for task, copies in sorted(sources.copies.items()) if not ledger.done[task]]
        with journal.appending(lease) as keep:
            for arrived in executor.arrivals(partial(_merge_task, Marker(out, lease.name)), tasks, len(tasks)):
                records = [replace(outcome.record, merged=True, rebuilt=False) for outcome in arrived if outcome.record]
                for record in records:
                    ledger.add(record)
                keep(records)
                sources.damage += (damage for outcome in arrived for damage in outcome.damage)
        if ledger.tasks_done == len(ledger.plan):
            seal(lease, ledger)
    return _result(ledger, sources)


def _read_sources(stores: Sequence[Store], out: Store) -> _Sources:
    for store in stores:
        if out.canonical_path.startswith(f"{store.canonical_path}/"):
            raise InputError(f"{out} lies inside {store}, which a merge must leave alone; choose another --out")
    sources = _Sources(read_plans(stores))
    for store, plan in sources.plans.items():
        _gather_copies(sources, store, plan)
    return sources


def _gather_copies(sources: _Sources, store: Store, plan: Plan) -> None:
    """Add the finished tasks of one run to `sources.copies`, or to `sources.damage` if a part is missing or resized."""
    # Read the manifest before the journal. A live run writes the manifest last, so the journal is then complete.
    stated = read_manifest(store, plan)
    sizes, recorded = store.sizes(layout.DATA), Ledger(plan)
    for record in all_records(store, plan, stated):
        recorded.add(record)
        if record.part and sizes.get(layout.part_name(record.task)) != record.part.bytes:
            name = layout.part_path(record.task)
            # A live run may have published the part after the sizes were listed. Such a part is not damaged.
            just_published = store.has(name) and layout.part_name(record.task) not in sizes
            if not just_published:
                sources.damage.append(_Damage(record.task, f"{store}/{name}: is missing, or has the wrong size"))
            continue
        copies = sources.copies[record.task]
        if copies and Counter(copies[0].record.counts) != Counter(record.counts):
            raise RunError(
                f"{copies[0].source} and {store} disagree about {plan.task(record.task)}, so nothing was merged. "
                "`queens verify --recompute` can tell which is right"
            )
        copies.append(_Copy(store, record))
    if stated is None:
        return
    if unusable := [task for task in recorded.missing() if task in stated.parts]:
        sources.damage += (
            _Damage(task, f"{store}/{layout.part_path(task)}: is missing or damaged") for task in unusable
        )
    elif (stated.counts, stated.parts) != (recorded.counts, recorded.parts):
        raise RunError(
            f"the {'data' if recorded.rebuilt else 'journal'} of {store} disagrees with its manifest, "
            "so nothing was merged. Try `queens verify`"
        )


def _earlier_work(out: Store, sources: _Sources) -> Ledger | None:
    plan = layout.find_plan(out)
    if plan is None:
        return None
    if plan.shard:
        raise InputError(f"{out} holds shard {plan.shard}; the merged run needs a directory of its own")
    require_same_plan(sources.plans, out, plan)
    return read_ledger(out, plan)


def _merge_task(out: Marker, wanted: _MergeTask) -> _Outcome:
    """Publish the first intact copy of a task's part in the merged run. This runs on a worker.

    The hash is checked on the fetched draft, so the bytes that are checked are the bytes that are published.
    """
    name, damage = layout.part_path(wanted.task), list[_Damage]()
    for source, record in wanted.copies:
        if record.part is None:
            return _Outcome(record, damage)
        with out.store.draft() as draft:
            source.fetch(name, draft)
            if describe_part(draft, record.part.rows) == record.part:
                publish_part(out, draft, wanted.task)
                return _Outcome(record, damage)
        damage.append(_Damage(wanted.task, f"{source}/{name}: does not match its recorded hash"))
    return _Outcome(None, damage)


def _result(ledger: Ledger, sources: _Sources) -> Merged:
    """Return the result of the merge. A damaged part is a fault only if no other source had an intact copy."""
    if replaced := [message for task, message in sources.damage if ledger.done[task]]:
        _log.warning(f"These damaged parts were replaced by intact copies:\n{first_few(replaced)}")
    return Merged(
        **summary_fields(summarise(ledger)),
        tasks=len(ledger.plan),
        tasks_done=ledger.tasks_done,
        missing=ledger.missing(),
        missing_shards=missing_shards(ledger, sources.plans.values()),
        faults=[message for task, message in sorted(sources.damage) if not ledger.done[task]],
    )
