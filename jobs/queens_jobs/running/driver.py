"""The driver's main loop, which runs the tasks of a plan. `stored_driver` adds the handling of a run directory."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf
from typing import TYPE_CHECKING

from queens_jobs.methods import method_of, need_of, summarise
from queens_jobs.model.job import Job, Task
from queens_jobs.model.options import RunOptions
from queens_jobs.model.records import Ledger, TaskRecord
from queens_jobs.model.summary import Summary
from queens_jobs.running.executor import Executor, connect
from queens_jobs.running.run_task import perform
from queens_jobs.running.task_progress import watch_progress

if TYPE_CHECKING:
    from queens_jobs.clusters.interface import Cluster

_LONG_SECONDS = 10
_log = logging.getLogger("queens")


def run_unstored(job: Job, cluster: Cluster | None, options: RunOptions) -> Summary:
    """Run a counting job without writing any files, and return its summary.

    If `cluster` is None, the job runs as a single task in this process. On a cluster, a job that is expected to be long
    logs a warning that it cannot be resumed, if `options.could_be_stored` is set.
    """
    method = method_of(job)
    if cluster is None:
        job = replace(job, tasks=1)
    elif options.could_be_stored and method.seconds(job) > _LONG_SECONDS:
        _log.warning("This count will not be resumable. To be able to resume it, give it a directory with --out.")
    ledger = Ledger(method.cut(job))
    with connect(cluster, None, options.progress, need_of(ledger.plan)) as executor:
        work(executor, ledger, partial(perform, options.engine), lambda records: None)
    ledger.sealed = True
    return summarise(ledger, stored=False)


def work(
    executor: Executor,
    ledger: Ledger,
    do_task: Callable[[str | None, Task], TaskRecord],
    keep: Callable[[list[TaskRecord]], None],
) -> None:
    """Run every task that the ledger does not yet list as done, and add each task's record to the ledger.

    `do_task(channel, task)` runs one task. `channel` is the id under which the task reports progress, or None for no
    reports. `keep` is called often with the list of new records, which may be empty, so that the caller can save them.
    """
    channel, progress = watch_progress(executor, ledger)
    earlier_seconds, began = ledger.seconds, inf
    for arrived in executor.arrivals(partial(do_task, channel), map(ledger.plan.task, ledger.missing()), progress):
        # The clock starts when the first task began to compute, so it omits queueing, start-up and kernel loading.
        now = time.monotonic()
        began = min([began, *(now - record.seconds for record in arrived)])
        records = [replace(record, elapsed=round(earlier_seconds + now - began, 3)) for record in arrived]
        for record in records:
            ledger.add(record)
        keep(records)
