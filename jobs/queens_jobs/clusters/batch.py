"""Run workers as jobs of a batch system: Slurm, PBS, SGE or LSF. The Dask scheduler runs inside the driver."""

import logging
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Self

from dask.utils import parse_bytes
from msgspec.structs import replace

from queens_jobs.clusters.clients import own_cluster, start_scheduler
from queens_jobs.clusters.interface import Connection
from queens_jobs.clusters.job_scripts import BatchSettings, KeyFiles, job_script
from queens_jobs.clusters.memory import Capacity
from queens_jobs.clusters.processes import USUAL_THREADS, process_count
from queens_jobs.clusters.queues import Queue
from queens_jobs.clusters.tls import Security
from queens_jobs.clusters.worker_jobs import WorkerJobs, WorkerRegistry
from queens_jobs.model.work import Work

_log = logging.getLogger("queens")


class Batch(BatchSettings, frozen=True, kw_only=True):
    """A cluster whose workers are batch jobs, which the driver submits, replaces and cancels."""

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Start a scheduler, submit the worker jobs, and yield a connection. Cancel the jobs on exit.

        The connection is yielded once the batch system has accepted a job, so there may be no workers yet.
        """
        queue, registry = Queue(self.type, self.log_directory), WorkerRegistry()
        if self.log_directory:
            self.log_directory.mkdir(parents=True, exist_ok=True)
        security = Security.temporary() if self.tls else None
        self._mention_loopback()
        where = {"interface": self.interface} if self.interface else {"host": self.host_name}
        start = partial(start_scheduler, security, registry, self.dashboard, protocol=self.protocol, **where)
        with (
            _key_files(security, self.key_directory) if security else nullcontext() as keys,
            own_cluster(start, self.dashboard) as (client, *_),
        ):
            placeholder = uuid.uuid4().hex  # dask-jobqueue must be used from this thread, so the script is made once
            script = job_script(self, client.scheduler.address, placeholder, keys)
            with WorkerJobs(queue, registry, self.workers, partial(script.replace, placeholder)).kept() as jobs:
                yield Connection(client, jobs.check, lambda: jobs.delay)

    def with_workers(self, workers: int) -> Self:
        return replace(self, workers=workers)

    def fitted_to(self, work: Work) -> Self:
        processes = self.processes or process_count(self.cores, work)
        if self.processes is None and 1 < processes < self.cores:
            # Dask gives each process of a job the same number of threads, so choose the count that wastes the fewest.
            near = range(max(2, processes - 2), processes + 3)
            processes = min(near, key=lambda count: (self.cores % count, abs(self.cores / count - USUAL_THREADS)))
        return replace(self, processes=processes)

    def capacities(self) -> list[Capacity]:
        processes = self.processes or 1
        threads = self.cores - self.cores % processes
        return [Capacity("each worker job", threads, parse_bytes(self.memory), processes, self.workers)]

    def job_script(self) -> str:
        self._mention_loopback()
        keys = KeyFiles("CA_FILE", "CERTIFICATE", "KEY") if self.tls else None
        return job_script(self, f"{self.protocol}SCHEDULER:PORT", "NAME", keys)

    def _mention_loopback(self) -> None:
        if self.on_loopback and self.host == "auto":
            _log.warning(
                f'host = "auto" is {self.host_name}, which resolves to loopback, so no other machine can reach the '
                "scheduler. For workers on other machines, set host to this machine's address, or set interface."
            )
        elif self.on_loopback:
            _log.info("The scheduler listens on loopback only. For workers on other machines, set host or interface.")


@contextmanager
def _key_files(security: Security, under: Path) -> Iterator[KeyFiles]:
    """Write the workers' TLS files to a private directory in `under`, yield their paths, and delete them on exit."""
    under = under.expanduser()
    under.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="keys-", dir=under) as folder:
        texts, files = security.get_tls_config_for_role("worker"), [Path(folder, name) for name in KeyFiles._fields]
        for file in files:
            file.touch(0o600)
            file.write_text(texts[file.name])
        yield KeyFiles(*map(str, files))
