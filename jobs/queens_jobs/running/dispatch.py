"""Decide how a job runs: at once in this process, or as tasks on a cluster."""

import os
import time
from dataclasses import dataclass, field

from queens_core.engines import PLAIN_PYTHON_UP_TO, choose_engine
from queens_jobs.planning.job import COLOUR_SPLIT, Job, Task
from queens_jobs.running.cluster_config import Cluster, Local
from queens_jobs.running.sums import add_up, task_terms
from queens_jobs.summary import Summary, summarise

_IN_PROCESS_UP_TO = {COLOUR_SPLIT: 18, "lanes": 16}  # counts that end before a cluster would have started


@dataclass(frozen=True)
class RunOptions:
    """How to run a job. None of this changes the output."""

    out: str | os.PathLike[str] | None = None
    cluster: Cluster = field(default_factory=Local)
    engine: str | None = None
    overwrite: bool = False
    force: bool = False
    progress: bool = False


def run_job(job: Job, options: RunOptions) -> Summary:
    n = job.puzzle.n
    engine = COLOUR_SPLIT if job.method == COLOUR_SPLIT else choose_engine(options.engine, n)
    wants_tasks = options.out is not None or job.depth or job.tasks or not isinstance(options.cluster, Local)
    if not wants_tasks and n <= _IN_PROCESS_UP_TO.get(engine, PLAIN_PYTHON_UP_TO):
        started = time.perf_counter()
        counts = add_up(task_terms(Task(job), engine))
        return summarise(job, counts, True, time.perf_counter() - started)

    from queens_jobs.running.driver import run_stored, run_unstored

    return run_unstored(job, engine, options) if options.out is None else run_stored(job, engine, options)
