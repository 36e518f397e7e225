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
from queens_jobs.model.records import Ledger, Progress, Record
from queens_jobs.model.summary import Summary
from queens_jobs.running.executor import Executor, connect
from queens_jobs.running.run_task import perform
from queens_jobs.running.task_progress import MOST_TASKS, TaskReports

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
    do_task: Callable[[str | None, Task], Record],
    keep: Callable[[list[Record]], None],
    started: float,
) -> None:
    """Do the tasks that the ledger lacks, and pass their records to it and to `keep`.

    `do_task` takes the channel on which to report progress, if any, and the task.
    """
    reports = None
    if executor.connection and executor.shows_progress and len(ledger.plan.own_tasks) <= MOST_TASKS:
        reports = TaskReports(executor.connection.client)

    def receive(arrived: list[Record]) -> Progress:
        elapsed = round(time.monotonic() - started, 3)
        records = [replace(record, elapsed=elapsed) for record in arrived]
        for record in records:
            ledger.add(record)
        keep(records)
        return reports.progress(ledger) if reports else Progress(ledger.share, ledger.counts["total"])

    executor.run(
        partial(do_task, reports.channel if reports else None), map(ledger.plan.task, ledger.missing()), receive
    )
