"""Refuse a job that cannot fit, before it starts."""

from typing import Any

import psutil

from queens_core.colour_split.model import memory_bytes
from queens_core.puzzle import InputError
from queens_jobs.formats.units import size_text
from queens_jobs.planning.job import COLOUR_SPLIT, Job
from queens_jobs.planning.planner import survey
from queens_jobs.running.cluster_config import Batch, Cluster, Local
from queens_jobs.storage.layout import DATA, part_task
from queens_jobs.storage.ledger import Ledger
from queens_jobs.storage.stores import Store


def check_disk(job: Job, store: Store, earlier: Ledger | None, overwrite: bool) -> None:
    free = store.free_bytes()
    if free is None or not job.stores_boards:
        return
    if overwrite:
        free += sum(size for name, size in store.sizes(DATA).items() if part_task(name) is not None)
    remaining = 1 - earlier.share if earlier else 1
    if survey(job)[1].solutions * job.puzzle.n * remaining < free:  # a square never takes a whole byte
        return

    from queens_jobs.planning.forecast import forecast

    if (needed := forecast(job).bytes * remaining) > free:
        raise InputError(
            f"the output needs about {size_text(needed)}, and the disk of {store} has {size_text(free)} free. "
            f"`queens count {job.puzzle.n}` stores no boards; --force starts anyway"
        )


def check_memory(job: Job, cluster: Cluster, client: Any) -> None:
    """Only the colour split's memory grows with n."""
    if job.method != COLOUR_SPLIT:
        return
    if isinstance(cluster, Batch):
        workers = [("each worker job", cluster.cores, cluster.memory_bytes)]
    else:
        from distributed.system import MEMORY_LIMIT

        here = min(MEMORY_LIMIT, psutil.virtual_memory().total)
        workers = [
            ("this machine", info["nthreads"], here)
            if isinstance(cluster, Local)
            else (f"worker {address}", info["nthreads"], info["memory_limit"])
            for address, info in client.scheduler_info(n_workers=-1)["workers"].items()
        ]
    each = memory_bytes(job.puzzle.n)
    for name, threads, limit in workers:
        if limit and threads * each > limit:
            raise InputError(
                f"counting n={job.puzzle.n} needs {size_text(each)} for each of {threads} threads, and {name} "
                f"has {size_text(limit)}. Use fewer threads, or more memory"
            )
