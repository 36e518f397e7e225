"""Work through a plan. `stored` adds all that a run directory needs."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from queens_jobs.methods import method_of, summarise
from queens_jobs.model.job import Job, Task
from queens_jobs.model.options import RunOptions
from queens_jobs.model.records import Ledger, Record
from queens_jobs.model.summary import Summary
from queens_jobs.running.executor import Executor, connect
from queens_jobs.running.progress import Progress
from queens_jobs.running.tasks import perform

if TYPE_CHECKING:
    from queens_jobs.clusters.interface import Cluster

_LONG_SECONDS = 10
_log = logging.getLogger("queens")


def run_unstored(job: Job, cluster: Cluster | None, options: RunOptions) -> Summary:
    """With no cluster, the job is one task in this process."""
    started, method = time.monotonic(), method_of(job)
    if cluster is None:
        job = replace(job, tasks=1)
    elif options.could_be_stored and method.seconds(job) > _LONG_SECONDS:
        _log.warning("This count will not be resumable. To be able to resume it, give it a folder with --out.")
    ledger = Ledger(method.cut(job))
    with connect(cluster, None, options.progress, method.memory(ledger.plan)) as executor:
        work(executor, ledger, partial(perform, options.engine), lambda records: None, started)
    ledger.sealed = True
    return summarise(ledger, stored=False)


def work(
    executor: Executor,
    ledger: Ledger,
    do_task: Callable[[Task], Record],
    keep: Callable[[list[Record]], None],
    started: float,
) -> None:
    """Do the tasks that the ledger lacks, and pass their records to it and to `keep`."""

    def receive(arrived: list[Record]) -> Progress:
        elapsed = round(time.monotonic() - started, 3)
        records = [replace(record, elapsed=elapsed) for record in arrived]
        for record in records:
            ledger.add(record)
        keep(records)
        return Progress(ledger.share, ledger.counts["total"])

    executor.run(do_task, map(ledger.plan.task, ledger.missing()), receive)
