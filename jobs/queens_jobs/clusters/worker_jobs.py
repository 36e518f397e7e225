"""Keep a number of worker jobs in the queue: replace each that ends, and give up when none will start."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from distributed import Scheduler, SchedulerPlugin

from queens_jobs.clusters.job_scripts import JOB_NAME
from queens_jobs.clusters.queues import Queue
from queens_jobs.model.errors import RunError

ATTEMPTS = 5  # in a row, with no worker joining in between
_BACKOFF_SECONDS = 2, 300  # it doubles from the first up to the second
_LISTING_SECONDS = 2, 60  # the longer jobs have been waiting, the more seldom the batch system is asked
_RETURN_SECONDS = 15  # a worker that left may be restarted inside its job
_SUBMITTING_SECONDS = 1  # at a time, so that results are not kept waiting
_log = logging.getLogger("queens")


@dataclass
class _Job:
    number: str
    worker: str
    seen: float  # when it was submitted, or its worker was last connected


class WorkerRegistry(SchedulerPlugin):
    """Which workers are connected, and which ever were. The scheduler's thread writes this."""

    def __init__(self) -> None:
        self.present: dict[str, str] = {}  # names by address
        self.joined: set[str] = set()

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        self.present[worker] = name = str(scheduler.workers[worker].name)
        self.joined.add(name)

    def remove_worker(self, scheduler: Scheduler, worker: str, **details: object) -> None:
        self.present.pop(worker, None)


class WorkerJobs:
    def __init__(self, queue: Queue, registry: WorkerRegistry, wanted: int, script_for: Callable[[str], str]) -> None:
        self._queue, self._registry, self._wanted, self._script_for = queue, registry, wanted, script_for
        self._jobs: list[_Job] = []
        self._serial = count(1)
        self._failures = self._joined = 0
        self._submit_at = self._listed = 0.0

    def start(self) -> None:
        """Returns once the batch system has accepted a job."""
        self.maintain()
        while not self._jobs:
            time.sleep(0.1)
            self.maintain()

    def maintain(self) -> None:
        """Call this often."""
        if len(self._registry.joined) > self._joined:
            self._joined, self._failures = len(self._registry.joined), 0
        self._drop_ended()
        deadline = time.monotonic() + _SUBMITTING_SECONDS
        while len(self._jobs) < self._wanted and self._submit_at <= time.monotonic() < deadline:
            worker = f"{JOB_NAME}-{next(self._serial)}"
            try:
                self._jobs.append(_Job(self._queue.submit(self._script_for(worker)), worker, time.monotonic()))
            except RunError as refusal:
                # Jobs that wait in the queue may be why: sites limit their number.
                self._fail(f"the batch system refused a worker job: {refusal}", hopeless=not self._jobs)

    def cancel(self) -> None:
        self._queue.cancel([job.number for job in self._jobs])

    def _drop_ended(self) -> None:
        now, present = time.monotonic(), set(self._registry.present.copy().values())
        for job in self._jobs:
            if job.worker in present:
                job.seen = now
        # A job that is only just submitted may not be listed yet.
        absent = [job for job in self._jobs if now - job.seen > _LISTING_SECONDS[0]]
        waited = min((now - job.seen for job in absent), default=0)
        if not absent or now - self._listed < min(max(waited / 4, _LISTING_SECONDS[0]), _LISTING_SECONDS[1]):
            return
        listed, self._listed = self._queue.unfinished(), time.monotonic()
        ended = [job for job in absent if listed is not None and job.number not in listed]
        left = [job for job in absent if job.worker in self._registry.joined and now - job.seen > _RETURN_SECONDS]
        gone = {job.worker: job.number for job in ended + left}
        self._queue.cancel(gone.values())  # one that is not listed may only be stuck
        self._jobs = [job for job in self._jobs if job.worker not in gone]
        if never_joined := [job.number for job in ended if job.worker not in self._registry.joined]:
            problem = f"worker job {never_joined[0]} ended before its worker connected"
            self._fail(f"{problem}. {self._queue.log_tail(never_joined[0])}", hopeless=not present)

    def _fail(self, problem: str, hopeless: bool) -> None:
        """While some workers work, the run goes on with those."""
        self._failures += 1
        if hopeless and self._failures >= ATTEMPTS:
            raise RunError(f"no worker started in {self._failures} attempts. The last time, {problem}")
        delay = min(_BACKOFF_SECONDS[0] * 2 ** (self._failures - 1), _BACKOFF_SECONDS[1])
        self._submit_at = time.monotonic() + delay
        if self._failures == 1:
            _log.warning(f"Trying again, as {problem}")
