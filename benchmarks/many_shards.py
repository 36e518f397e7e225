"""Time `queens status` on a directory of many shards. The shards have a real plan, but their counts are made up.

python benchmarks/many_shards.py 28 1000
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from measure import machine, print_header, print_row, queens
from queens_core.problem import Problem
from queens_jobs.methods import make_job, plan_for, summarise
from queens_jobs.model.records import Ledger, TaskRecord
from queens_jobs.model.shards import Shard, deal
from queens_jobs.storage.layout import write_plan
from queens_jobs.storage.manifest import write_manifest
from queens_jobs.storage.stores import LocalStore


def write_shards(n: int, shards: int, folder: Path) -> None:
    """Write a plan and a manifest with made-up counts for each shard of a count, except the last shard."""
    whole = plan_for(make_job("count", Problem(n)), None)
    owners = deal(whole.costs, shards)
    for number in range(1, shards):
        own = tuple(task for task, owner in enumerate(owners) if owner == number)
        ledger = Ledger(replace(whole, shard=Shard(number, shards), shard_tasks=own))
        for task in map(whole.task, own):
            ledger.add(TaskRecord(task.index, task.start, task.stop, {"total": 8}, None, 1.0, "none"))
        store = LocalStore(folder / f"shard-{number}")
        store.create()
        write_plan(store, ledger.plan)
        write_manifest(store, ledger, summarise(ledger))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("n", type=int)
    parser.add_argument("shards", type=int)
    arguments = parser.parse_args()
    print(machine())
    print_header("n", "Shards", "Tasks", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        write_shards(arguments.n, arguments.shards, Path(folder))
        timed = queens("status", folder)
    print_row(
        arguments.n, f"{arguments.shards:,}", f"{timed.json['tasks']:,}", f"{timed.seconds:.1f}", f"{timed.peak_mb:.0f}"
    )


if __name__ == "__main__":
    main()
