"""Read and compare runs that share a plan, such as the shards of a job. Both `merge` and `status` use this module."""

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


def runs_among(stores: Iterable[Store]) -> list[Store]:
    """Return the stores, with each directory that holds runs replaced by those runs."""
    return [run for store in stores for run in _runs_in(store) or [store]]


def _runs_in(folder: Store) -> list[Store]:
    if folder.has(layout.PLAN) or not folder.is_folder():
        return []
    return [child for child in map(folder.child, sorted(layout.entries(folder))) if child.has(layout.PLAN)]


def read_plans(stores: Iterable[Store]) -> dict[Store, Plan]:
    """Return the plan of each store, after checking that the plans differ only in their shards."""
    plans: dict[Store, Plan] = {}
    for store in dict.fromkeys(stores):
        if plan := layout.find_plan(store):
            require_same_plan(plans, store, plan)
            plans[store] = plan
        elif store.is_folder():  # for example, a shard that was killed before it wrote its plan
            _log.warning(f"Skipping {store}, where no run has begun.")
        else:  # a path that does not exist is probably a mistake
            raise InputError(f"there is no run in {store}")
    if not plans:
        raise InputError("give at least one run")
    return plans


def require_same_plan(others: dict[Store, Plan], store: Store, plan: Plan) -> None:
    """Raise InputError unless `plan` can be merged with `others`, which must already match each other."""
    first, known = next(iter(others.items()), (store, plan))
    only_methods_differ = known.job != plan.job and known.job == replace(plan.job, method=known.job.method)
    if only_methods_differ:
        raise InputError(
            f"{first} and {store} count one board by different methods, {known.job.method} and {plan.job.method}. "
            f"Count the share of {store} again with --engine {engine_for(known.job)}, "
            f"or that of {first} with --engine {engine_for(plan.job)}. Or merge only the shards of one method, "
            "and then finish the merged run with the job's own command, without --shard"
        )
    if differs := field_difference(known.job.fields(), plan.job.fields()):
        raise InputError(
            f"{first} and {store} hold different jobs: "
            f"{differs.name} is {differs.first} in the first, and {differs.second} in the second"
        )
    if (known.ordering, known.starts) != (plan.ordering, plan.starts):
        raise InputError(
            f"{first} and {store} hold different plans of one job, with {len(known):,} and {len(plan):,} tasks. "
            f"{_TWO_RELEASES}"
        )
    if plan.job.stores_boards and column_bits(known.format) != column_bits(plan.format):
        raise InputError(
            f"{first} and {store} have the formats {known.format} and {plan.format}, whose columns differ in type. "
            f"{_TWO_RELEASES}"
        )


def whole_plan(plans: Collection[Plan]) -> Plan:
    """Return the plan of the whole job, given the plans of some of its shards, each of which lists all the tasks.

    It has their oldest format, because parts of format 1 may use an encoding that later formats do not allow.
    """
    return replace(next(iter(plans)), shard=None, shard_tasks=(), format=min(plan.format for plan in plans))


def missing_shards(whole: Ledger, plans: Iterable[Plan]) -> list[Shard]:
    """Return the shards that own the tasks which are not yet done in `whole`, the ledger of the whole job.

    `plans` give only the number of shards, so the result can name a shard that has no run yet.
    """
    counts, missing = {plan.shard.of for plan in plans if plan.shard}, whole.missing()
    if len(counts) != 1 or not missing:
        return []
    (count,) = counts
    owners = deal(whole.plan.costs, count)
    return [Shard(number, count) for number in sorted({owners[task] for task in missing})]
