"""Keep a fixed number of worker jobs in the batch queue. Replace each job that ends, and give up if none starts."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from distributed import Scheduler, SchedulerPlugin

from queens_jobs.clusters.job_scripts import JOB_NAME
from queens_jobs.clusters.queues import Queue
from queens_jobs.model.errors import RunError

ATTEMPTS = 5  # give up after this many failures in a row, with no worker joining in between
_BACKOFF_SECONDS = 2, 300  # the first and the longest delay after a failure; the delay doubles each time
_LISTING_SECONDS = 2, 60  # the shortest and longest pause between queue listings; the pause grows while jobs wait
_RETURN_SECONDS = 15  # how long to wait for a worker that disconnected, since Dask may restart it inside its job
_SUBMITTING_SECONDS = 1  # how long one call of `maintain` goes on submitting jobs, so that results are not kept waiting
_log = logging.getLogger("queens")


@dataclass
class _Job:
    """A worker job that has been submitted, and is not yet known to have ended."""

    number: str  # the id that `Queue.submit` returned
    worker: str  # the name of the job's Dask worker
    seen: float  # when the job was submitted, or when its worker was last seen connected


class WorkerRegistry(SchedulerPlugin):
    """A scheduler plugin that records which workers are connected. The scheduler's thread updates it."""

    def __init__(self) -> None:
        self.present: dict[str, str] = {}  # the name of each connected worker, by its address
        self.joined: set[str] = set()  # the names of all workers that have ever connected

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        self.present[worker] = name = str(scheduler.workers[worker].name)
        self.joined.add(name)

    def remove_worker(self, scheduler: Scheduler, worker: str, **details: object) -> None:
        self.present.pop(worker, None)


class WorkerJobs:
    """Keeps `wanted` worker jobs waiting or running. `script_for` returns the job script for a worker's name."""

    def __init__(self, queue: Queue, registry: WorkerRegistry, wanted: int, script_for: Callable[[str], str]) -> None:
        self._queue, self._registry, self._wanted, self._script_for = queue, registry, wanted, script_for
        self._jobs: list[_Job] = []
        self._serial = count(1)
        self._failures = self._joined = 0
        self._submit_at = self._listed = 0.0

    def start(self) -> None:
        """Begin submitting jobs, and return once the batch system has accepted at least one.

        Raise RunError if the batch system refuses `ATTEMPTS` submissions in a row.
        """
        self.maintain()
        while not self._jobs:
            time.sleep(0.1)
            self.maintain()

    def maintain(self) -> None:
        """Drop the jobs that have ended, and submit replacements. Call this often.

        Raise RunError if jobs keep failing to start and the run has no other workers to rely on.
        """
        if len(self._registry.joined) > self._joined:
            self._joined, self._failures = len(self._registry.joined), 0
        self._drop_ended()
        deadline = time.monotonic() + _SUBMITTING_SECONDS
        while len(self._jobs) < self._wanted and self._submit_at <= time.monotonic() < deadline:
            worker = f"{JOB_NAME}-{next(self._serial)}"
            try:
                self._jobs.append(_Job(self._queue.submit(self._script_for(worker)), worker, time.monotonic()))
            except RunError as refusal:
                # Sites limit the number of queued jobs, so a refusal is not fatal while we have other jobs.
                self._fail(f"the batch system refused a worker job: {refusal}", hopeless=not self._jobs)

    def cancel(self) -> None:
        self._queue.cancel([job.number for job in self._jobs])

    def _drop_ended(self) -> None:
        """Cancel and forget each job that has left the queue, or whose worker disconnected and did not return.

        A job that ended before its worker ever connected counts as a failure. Several such jobs in one call count as
        one failure, which may raise RunError. The method does nothing if all jobs were seen or submitted just now, or
        if the queue was listed recently.
        """
        now, present = time.monotonic(), set(self._registry.present.copy().values())
        for job in self._jobs:
            if job.worker in present:
                job.seen = now
        # A job that is only just submitted may not be listed yet.
        absent = [job for job in self._jobs if now - job.seen > _LISTING_SECONDS[0]]
        waited = min((now - job.seen for job in absent), default=0)
        pause = min(max(waited / 4, _LISTING_SECONDS[0]), _LISTING_SECONDS[1])
        listed_recently = now - self._listed < pause
        if not absent or listed_recently:
            return
        listed, self._listed = self._queue.unfinished(), time.monotonic()
        ended = [job for job in absent if listed is not None and job.number not in listed]
        left = [job for job in absent if job.worker in self._registry.joined and now - job.seen > _RETURN_SECONDS]
        gone = {job.worker: job.number for job in ended + left}
        self._queue.cancel(gone.values())  # a job that counts as ended may be stuck in the queue
        self._jobs = [job for job in self._jobs if job.worker not in gone]
        if never_joined := [job.number for job in ended if job.worker not in self._registry.joined]:
            reason = f"worker job {never_joined[0]} ended before its worker connected"
            self._fail(f"{reason}. {self._queue.log_tail(never_joined[0])}", hopeless=not present)

    def _fail(self, reason: str, hopeless: bool) -> None:
        """Count a failure to start a worker, and delay the next submission.

        `reason` goes into the warning or the error. `hopeless` means that there is nothing else to rely on: no other
        job after a refused submission, or no connected worker after a job ended. Only then do `ATTEMPTS` failures in a
        row raise RunError; otherwise the run continues with the workers that it has.
        """
        self._failures += 1
        if hopeless and self._failures >= ATTEMPTS:
            raise RunError(f"no worker started in {self._failures} attempts. The last time, {reason}")
        delay = min(_BACKOFF_SECONDS[0] * 2 ** (self._failures - 1), _BACKOFF_SECONDS[1])
        self._submit_at = time.monotonic() + delay
        if self._failures == 1:
            _log.warning(f"Trying again, because {reason}")
