"""The driver's main loop, which runs the tasks of a plan. `stored_driver` adds the handling of a run directory."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf

from queens_jobs.methods import method_of, summarise, work_of
from queens_jobs.methods.interface import default_tasks
from queens_jobs.model.job import Job, Task
from queens_jobs.model.records import Ledger, TaskRecord
from queens_jobs.model.summary import Summary
from queens_jobs.running.executor import Executor
from queens_jobs.running.run_task import perform
from queens_jobs.running.spec import Spec
from queens_jobs.running.task_progress import watch_progress


def run_unstored(job: Job, spec: Spec, engine: str | None = None) -> Summary:
    """Run a counting job without writing any files. Quick work is a single task in this process."""
    method = method_of(job)
    whole = method.work(job, engine)._replace(needs_cluster=bool(job.depth or job.tasks))
    in_driver = spec.is_in_driver(whole)
    if in_driver:
        job = replace(job, tasks=1)
    elif whole.holds_gil and not whole.needs_cluster:  # the usual number of tasks suits the fastest engine
        job = replace(job, tasks=default_tasks(whole.seconds / 4))  # fewer, since Dask waits for the GIL at each one
    ledger = Ledger(method.cut(job))
    with spec.connect(whole if in_driver else work_of(ledger.plan, engine)) as executor:
        work(executor, ledger, partial(perform, engine), lambda records: None)
    ledger.sealed = True
    return summarise(ledger, stored=False)


def work(
    executor: Executor,
    ledger: Ledger,
    do_task: Callable[[str | None, Task], TaskRecord],
    keep: Callable[[list[TaskRecord]], None],
) -> None:
    """Call `do_task(channel, task)` for every task that the ledger lacks, and add each record to the ledger.

    `keep` is called often with the list of new records, which may be empty, so that the caller can save them.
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
