"""Make one run of several that share a plan. The sources are only read."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from queens_core.puzzle import InputError
from queens_jobs.clusters.interface import Cluster
from queens_jobs.methods import engine_for, summarise
from queens_jobs.model.errors import RunError, first_few
from queens_jobs.model.job import Plan, field_difference
from queens_jobs.model.records import Ledger, Progress, Record
from queens_jobs.model.results import Merged
from queens_jobs.model.shards import Shard, deal
from queens_jobs.model.summary import summary_fields
from queens_jobs.running.executor import connect
from queens_jobs.running.folder import begin, resumable, seal, working_in
from queens_jobs.running.publishing import describe_part, publish_part
from queens_jobs.running.worker import Marker
from queens_jobs.storage import journal, layout
from queens_jobs.storage.manifest import from_manifest, read_ledger
from queens_jobs.storage.stores import LocalStore, Store

_log = logging.getLogger("queens")


class _Offer(NamedTuple):
    source: Store
    record: Record


@dataclass(frozen=True)
class _Errand:
    """One task, and each source that has done it."""

    task: int
    offers: list[_Offer]

    def __str__(self) -> str:
        return f"merging task {self.task}"


class _Taken(NamedTuple):
    task: int
    record: Record | None  # None if no source's part is sound
    damage: list[str]


@dataclass
class _Sources:
    plan: Plan  # of the whole job
    first: Store
    offers: dict[int, list[_Offer]] = field(default_factory=lambda: defaultdict(list))
    shard_counts: set[int] = field(default_factory=set)
    damage: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))  # by task


def merge(stores: Sequence[Store], out: Store, cluster: Cluster, progress: bool) -> Merged:
    sources = _read_sources(stores, out)
    ledger = _earlier_work(out, sources)
    if ledger and out not in stores:  # what was merged before must agree with the sources too
        _gather_offers(sources, out, ledger.plan)
    if ledger and ledger.sealed:
        return _result(ledger, sources)
    with working_in(out) as lease, connect(cluster, Marker(out, lease.name), progress) as executor, resumable(out):
        ledger = begin(lease, sources.plan, _earlier_work(out, sources))
        errands = [_Errand(task, offers) for task, offers in sorted(sources.offers.items()) if not ledger.done[task]]
        handled = 0
        with journal.appending(lease) as keep:

            def receive(arrived: list[_Taken]) -> Progress:
                nonlocal handled
                records = [replace(taken.record, merged=True) for taken in arrived if taken.record]
                for record in records:
                    ledger.add(record)
                keep(records)
                for taken in arrived:
                    if taken.damage:
                        sources.damage[taken.task] += taken.damage
                handled += len(arrived)
                return Progress(handled / max(1, len(errands)))

            executor.run(partial(_take, Marker(out, lease.name)), errands, receive)
        if ledger.tasks_done == len(ledger.plan):
            seal(lease, ledger)
    return _result(ledger, sources)


def _read_sources(stores: Sequence[Store], out: Store) -> _Sources:
    sources = None
    for store in dict.fromkeys(stores):
        if out.place.startswith(f"{store.place}/"):
            raise InputError(f"{out} lies inside {store}, which a merge must leave alone; choose another --out")
        plan = layout.find_plan(store)
        if plan is None and _exists(store):  # as when a shard was killed before it wrote its plan
            _log.warning(f"Passing over {store}, where no run has begun.")
            continue
        if plan is None:  # a name that leads nowhere is more likely a mistake
            raise InputError(f"there is no run in {store}")
        sources = sources or _Sources(replace(plan, shard=None, shard_tasks=()), store)
        _require_same_plan(sources, store, plan)
        # Parts of format 1 may have an encoding that a later format rules out.
        sources.plan = replace(sources.plan, format=min(sources.plan.format, plan.format))
        if plan.shard:
            sources.shard_counts.add(plan.shard.of)
        _gather_offers(sources, store, plan)
    if sources is None:
        raise InputError("give at least one run to merge")
    return sources


def _exists(store: Store) -> bool:
    return store.root.is_dir() if isinstance(store, LocalStore) else bool(store.sizes())


def _require_same_plan(sources: _Sources, store: Store, plan: Plan) -> None:
    ours, first = sources.plan, sources.first
    if ours.job != plan.job and ours.job == replace(plan.job, method=ours.job.method):
        raise InputError(
            f"{first} and {store} count one board by different methods, {ours.job.method} and {plan.job.method}. "
            f"Count the share of {store} again with --engine {engine_for(ours.job)}, "
            f"or that of {first} with --engine {engine_for(plan.job)}"
        )
    if differs := field_difference(ours.job.fields(), plan.job.fields()):
        raise InputError(
            f"{first} and {store} hold different jobs: "
            f"{differs.name} is {differs.first} in the first, and {differs.second} in the second"
        )
    if (ours.frame, ours.starts) != (plan.frame, plan.starts):
        raise InputError(
            f"{first} and {store} hold different plans of one job, with {len(ours):,} and {len(plan):,} tasks. "
            "Begin every shard with the same release of queens; or merge those of one plan, and resume the merged run"
        )


def _gather_offers(sources: _Sources, store: Store, plan: Plan) -> None:
    manifest = store.read(layout.MANIFEST)  # first, since a live run writes it after its journal
    sizes, recorded = store.sizes(layout.DATA), Ledger(plan)
    for record in journal.records(store, plan):
        recorded.add(record)
        if record.part and sizes.get(layout.part_name(record.task)) != record.part.bytes:
            name = layout.part_path(record.task)
            if not store.has(name) or layout.part_name(record.task) in sizes:  # or else a live run has just added it
                sources.damage[record.task].append(f"{store}/{name}: is missing, or of another size")
            continue
        offers = sources.offers[record.task]
        if offers and offers[0].record.counts != record.counts:
            raise RunError(
                f"{offers[0].source} and {store} disagree about {plan.task(record.task)}, so nothing was merged. "
                "`queens verify --recompute` can tell which is right"
            )
        offers.append(_Offer(store, record))
    stated = from_manifest(plan, manifest) if manifest else None
    if stated and (+stated.counts, stated.parts) != (+recorded.counts, recorded.parts):
        raise RunError(
            f"the journal of {store} disagrees with its manifest, so nothing was merged. Try `queens verify`"
        )


def _earlier_work(out: Store, sources: _Sources) -> Ledger | None:
    plan = layout.find_plan(out)
    if plan is None:
        return None
    if plan.shard:
        raise InputError(f"{out} holds shard {plan.shard}; the merged run needs a folder of its own")
    _require_same_plan(sources, out, plan)
    return read_ledger(out, plan)


def _take(out: Marker, errand: _Errand) -> _Taken:
    """On a worker. What is hashed is the very file that is published."""
    name, damage = layout.part_path(errand.task), list[str]()
    for source, record in errand.offers:
        if record.part is None:
            return _Taken(errand.task, record, damage)
        with out.store.draft() as draft:
            source.fetch(name, draft)
            if describe_part(draft, record.part.rows) == record.part:
                publish_part(out, draft, errand.task)
                return _Taken(errand.task, record, damage)
        damage.append(f"{source}/{name}: does not match its recorded hash")
    return _Taken(errand.task, None, damage)


def _result(ledger: Ledger, sources: _Sources) -> Merged:
    if replaced := [text for task, texts in sources.damage.items() if ledger.done[task] for text in texts]:
        _log.warning(f"Sound copies took the place of these:\n{first_few(replaced)}")
    missing, shards = ledger.missing(), []
    if missing and len(sources.shard_counts) == 1:
        (count,) = sources.shard_counts
        owners = deal(ledger.plan.costs, count)
        shards = [Shard(number, count) for number in sorted({owners[task] for task in missing})]
    return Merged(
        **summary_fields(summarise(ledger)),
        tasks=len(ledger.plan),
        tasks_done=ledger.tasks_done,
        missing=missing,
        missing_shards=shards,
        faults=[text for task in missing for text in sources.damage.get(task, ())],
    )
