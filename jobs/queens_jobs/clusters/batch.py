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
from queens_jobs.clusters.memory import DASK_SHARE, Capacity
from queens_jobs.clusters.open_files import allow_files_for
from queens_jobs.clusters.processes import USUAL_THREADS, process_count
from queens_jobs.clusters.queues import Queue
from queens_jobs.clusters.tls import Security
from queens_jobs.clusters.worker_jobs import WorkerJobs, WorkerRegistry
from queens_jobs.formats.quantities import counted
from queens_jobs.model.work import Work

_log = logging.getLogger("queens")


class BatchCluster(BatchSettings, frozen=True, kw_only=True):
    """A cluster whose workers are batch jobs, which the driver submits, replaces and cancels."""

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Yield a connection once the batch system has accepted a job, so there may be no workers yet."""
        allow_files_for(self.workers * (self.processes or 1))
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
        if self.processes:
            if idle := self.cores % self.processes:
                _log.warning(f"processes does not divide cores, so each job leaves {counted(idle, 'core')} idle.")
            return self
        most = min(process_count(self.cores, work), work.tasks)
        if 1 < most < self.cores and not work.holds_gil:
            # Dask gives each process of a job the same number of threads, so choose the count that wastes the fewest.
            near = range(max(2, most - 2), most + 3)
            most = min(near, key=lambda count: (self.cores % count, abs(self.cores / count - USUAL_THREADS)))
        processes = next((count for count in range(most, 0, -1) if self._capacity(count).fits(work)), most)
        if processes < most:
            _log.warning(f"A job's memory leaves room for only {processes} of its {most} worker processes.")
        return replace(self, processes=processes)

    def capacities(self) -> list[Capacity]:
        return [self._capacity(self.processes or 1)]

    def _capacity(self, processes: int) -> Capacity:
        threads = self.cores - self.cores % processes
        return Capacity("each worker job", threads, parse_bytes(self.memory), processes, self.workers, DASK_SHARE)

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
