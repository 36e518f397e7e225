"""Keep a fixed number of worker jobs in the batch queue. Replace each job that ends, and give up if none starts."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Protocol, Self

from distributed import Scheduler, SchedulerPlugin

from queens_jobs.clusters.job_scripts import JOB_NAME
from queens_jobs.clusters.queues import Listed
from queens_jobs.model.errors import RunError, cause

ATTEMPTS = 5  # give up after this many failures in a row, if no worker has ever joined
# Once a worker has joined, the settings are known to be right, and failures are an outage that may take this long.
_OUTAGE_SECONDS = 12 * 3600
_BACKOFF_SECONDS = 2, 300  # the first and the longest delay after a failure; the delay doubles each time
_LISTING_SECONDS = 2, 60  # the shortest and longest pause between queue listings; the pause grows while jobs wait
_RETURN_SECONDS = 15  # how long to wait for a worker that disconnected, since Dask may restart it inside its job
_PAUSE_SECONDS = 0.25
_log = logging.getLogger("queens")


class JobQueue(Protocol):
    """Where worker jobs run: `queues.Queue`, which documents the methods, or `processes.Processes`."""

    def submit(self, script: str) -> str: ...
    def unfinished(self) -> dict[str, Listed] | None: ...
    def cancel(self, jobs: Collection[str]) -> None: ...
    def log_tail(self, job: str) -> str: ...


@dataclass
class _Job:
    """A submitted worker job that is not yet known to have ended."""

    number: str  # the id that `Queue.submit` returned
    worker: str  # the name of the job's Dask worker
    seen: float  # when the job was submitted, or when its worker was last seen connected


class WorkerRegistry(SchedulerPlugin):
    """A scheduler plugin that records which workers are connected. The scheduler's thread updates it."""

    def __init__(self) -> None:
        self.present: dict[str, str] = {}  # the name of each connected worker, less its process's suffix, by address
        self.joined: set[str] = set()  # the names of the workers that have connected, until their jobs end
        self.arrivals = 0  # how many times a worker has connected

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        self.present[worker] = name = "-".join(str(scheduler.workers[worker].name).split("-")[:3])
        self.joined.add(name)
        self.arrivals += 1

    def remove_worker(self, scheduler: Scheduler, worker: str, **details: object) -> None:
        self.present.pop(worker, None)


class WorkerJobs:
    """Keeps `wanted` worker jobs waiting or running. `script_for` returns the job script for a worker's name."""

    def __init__(
        self, queue: JobQueue, registry: WorkerRegistry, wanted: int, script_for: Callable[[str], str]
    ) -> None:
        self._queue, self._registry, self._wanted, self._script_for = queue, registry, wanted, script_for
        self._jobs: list[_Job] = []
        self._cancelled: set[str] = set()  # jobs that may still be in the queue, since cancelling can fail
        self._serial = count(1)
        self._failures = self._hopeless_failures = self._arrivals = 0
        self._submit_at = self._listed_at = 0.0
        self._outage_began: float | None = None
        self._stopped, self._accepted = threading.Event(), threading.Event()
        self._error: Exception | None = None
        self.delay: str | None = None  # why the jobs have not started

    @contextmanager
    def kept(self) -> Iterator[Self]:
        """Keep up the jobs during a `with` block, which begins once a job is accepted, and cancel them afterwards.

        A thread does the work, so that the driver and the batch system never wait for each other.
        """
        keeper = threading.Thread(target=self._keep, name="queens-jobs", daemon=True)
        keeper.start()
        try:
            while not self._accepted.wait(_PAUSE_SECONDS):
                self.check()
            yield self
        finally:
            self._stopped.set()
            keeper.join()

    def check(self) -> None:
        """Raise RunError if the jobs have been given up."""
        if self._error:
            raise self._error

    def _keep(self) -> None:
        try:
            while not self._stopped.is_set():
                self._maintain()
                self._stopped.wait(_PAUSE_SECONDS)
        except Exception as error:
            self._error = error
        finally:
            self._queue.cancel([*(job.number for job in self._jobs), *self._cancelled])

    def _maintain(self) -> None:
        if self._registry.arrivals > self._arrivals:
            self._arrivals, self._outage_began, self.delay = self._registry.arrivals, None, None
            self._submit_at = self._failures = self._hopeless_failures = 0
        self._drop_ended()
        while len(self._jobs) < self._wanted and self._submit_at <= time.monotonic() and not self._stopped.is_set():
            worker = f"{JOB_NAME}-{next(self._serial)}"
            try:
                self._jobs.append(_Job(self._queue.submit(self._script_for(worker)), worker, time.monotonic()))
                self._accepted.set()
            except (RunError, OSError) as error:
                # Sites limit the number of queued jobs, so a refusal is not fatal while we have other jobs.
                self._fail(f"a worker job could not be submitted: {cause(error)}", hopeless=not self._jobs)

    def _drop_ended(self) -> None:
        """Cancel and forget each job that has left the queue, or whose worker disconnected and did not return.

        The jobs that ended before their workers ever connected count together as one failure.
        """
        now, present, joined = time.monotonic(), set(self._registry.present.copy().values()), self._registry.joined
        for job in self._jobs:
            if job.worker in present:
                job.seen, self._outage_began = now, None
        # A job that is only just submitted may not be listed yet.
        absent = [job for job in self._jobs if now - job.seen > _LISTING_SECONDS[0]]
        pause = min([_LISTING_SECONDS[1], *(max((now - job.seen) / 4, _LISTING_SECONDS[0]) for job in absent)])
        if not (absent or self._cancelled) or now - self._listed_at < pause:
            return
        listed, self._listed_at = self._queue.unfinished(), time.monotonic()
        ended = []
        if listed is not None:
            ended = [job for job in absent if job.number not in listed or listed[job.number].is_stuck]
        left = [job for job in absent if job.worker in joined and now - job.seen > _RETURN_SECONDS]
        never_joined = [job.number for job in ended if job.worker not in joined]
        gone = {job.worker: job.number for job in ended + left}
        self._jobs = [job for job in self._jobs if job.worker not in gone]
        joined.difference_update(gone)
        self._cancelled.update(gone.values())
        if listed is not None:
            self._cancelled.intersection_update(listed)
            self._queue.cancel(self._cancelled)
            self._note_reasons([listed[job.number] for job in absent if job.worker not in gone])
        if never_joined:
            reason = f"worker job {never_joined[0]} ended before its worker connected"
            self._fail(f"{reason}. {self._queue.log_tail(never_joined[0])}", hopeless=not present)

    def _note_reasons(self, waiting: list[Listed]) -> None:
        """Set `delay` to the commonest reason of the `waiting` jobs. Raise RunError if none of them can ever start."""
        if not waiting:
            return
        reasons = Counter(job.reason for job in waiting if job.reason)
        self.delay = f"the queue's reason is {reasons.most_common(1)[0][0]}" if reasons else None
        if all(job.is_over_a_limit for job in waiting) and self._is_out_of_patience():
            raise RunError(
                f"the worker jobs can never start: {self.delay}. "
                "In the cluster file, ask for less walltime, fewer cores or less memory, or for another queue"
            )

    def _is_out_of_patience(self) -> bool:
        """Return whether to give up. An outage is timed from the first call, so a wait in the queue is free."""
        self._outage_began = self._outage_began or time.monotonic()
        return self._registry.arrivals == 0 or time.monotonic() - self._outage_began > _OUTAGE_SECONDS

    def _fail(self, reason: str, hopeless: bool) -> None:
        """Count a failure, and delay the next submission. It is `hopeless` if no other job or worker is left."""
        self._failures += 1
        self._hopeless_failures += hopeless
        if hopeless and self._hopeless_failures >= ATTEMPTS and self._is_out_of_patience():
            raise RunError(f"no worker started in {self._hopeless_failures} attempts. The last time, {reason}")
        self._submit_at = time.monotonic() + min(_BACKOFF_SECONDS[0] * 2 ** (self._failures - 1), _BACKOFF_SECONDS[1])
        self.delay = reason.partition(". ")[0]
        if self._failures == 1:
            _log.warning(f"Trying again, because {reason}")
