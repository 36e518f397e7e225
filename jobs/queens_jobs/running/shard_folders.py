"""Runs that share a plan, such as the shards of a job: what `merge` and `status` both need to know of them."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import replace

from queens_core.problem import InputError
from queens_jobs.methods import engine_for
from queens_jobs.model.job import Plan, column_bits, field_difference
from queens_jobs.model.records import Ledger
from queens_jobs.model.shards import Shard, deal
from queens_jobs.storage import layout
from queens_jobs.storage.stores import Store

_TWO_RELEASES = (
    "Two releases of queens began them. Merge only the shards of one release, and then finish the merged run "
    "with the job's own command, without --shard"
)
_log = logging.getLogger("queens")


def read_plans(stores: Iterable[Store]) -> dict[Store, Plan]:
    """At least one, and all the same but for their shards."""
    plans: dict[Store, Plan] = {}
    for store in dict.fromkeys(stores):
        if plan := layout.find_plan(store):
            require_same_plan(plans, store, plan)
            plans[store] = plan
        elif store.is_folder():  # as when a shard was killed before it wrote its plan
            _log.warning(f"Passing over {store}, where no run has begun.")
        else:  # a name that leads nowhere is more likely a mistake
            raise InputError(f"there is no run in {store}")
    if not plans:
        raise InputError("give at least one run")
    return plans


def require_same_plan(others: dict[Store, Plan], store: Store, plan: Plan) -> None:
    first, ours = next(iter(others.items()), (store, plan))
    if ours.job != plan.job and ours.job == replace(plan.job, method=ours.job.method):
        raise InputError(
            f"{first} and {store} count one board by different methods, {ours.job.method} and {plan.job.method}. "
            f"Count the share of {store} again with --engine {engine_for(ours.job)}, "
            f"or that of {first} with --engine {engine_for(plan.job)}. Or merge only the shards of one method, "
            "and then finish the merged run with the job's own command, without --shard"
        )
    if differs := field_difference(ours.job.fields(), plan.job.fields()):
        raise InputError(
            f"{first} and {store} hold different jobs: "
            f"{differs.name} is {differs.first} in the first, and {differs.second} in the second"
        )
    if (ours.ordering, ours.starts) != (plan.ordering, plan.starts):
        raise InputError(
            f"{first} and {store} hold different plans of one job, with {len(ours):,} and {len(plan):,} tasks. "
            f"{_TWO_RELEASES}"
        )
    if plan.job.stores_boards and column_bits(ours.format) != column_bits(plan.format):
        raise InputError(
            f"{first} and {store} have the formats {ours.format} and {plan.format}, whose columns differ in type. "
            f"{_TWO_RELEASES}"
        )


def whole_plan(plans: Collection[Plan]) -> Plan:
    """It has the oldest format among them: parts of format 1 may have an encoding that a later one rules out."""
    return replace(next(iter(plans)), shard=None, shard_tasks=(), format=min(plan.format for plan in plans))


def missing_shards(whole: Ledger, plans: Iterable[Plan]) -> list[Shard]:
    """Those that the missing tasks belong to, if the plans agree on the number of shards."""
    counts, missing = {plan.shard.of for plan in plans if plan.shard}, whole.missing()
    if len(counts) != 1 or not missing:
        return []
    (count,) = counts
    owners = deal(whole.plan.costs, count)
    return [Shard(number, count) for number in sorted({owners[task] for task in missing})]
