"""Run workers as jobs of a batch system: Slurm, PBS, SGE or LSF. The Dask scheduler runs inside the driver."""

import logging
import socket
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Self

from dask.utils import parse_bytes
from distributed import Scheduler, Security, SpecCluster
from msgspec.structs import replace

from queens_jobs.clusters.clients import closing, has_dashboard, own_cluster
from queens_jobs.clusters.interface import Connection
from queens_jobs.clusters.job_scripts import BatchSettings, KeyFiles, job_script
from queens_jobs.clusters.queues import Queue
from queens_jobs.clusters.worker_jobs import WorkerJobs, WorkerRegistry
from queens_jobs.model.errors import RunError, cause
from queens_jobs.model.options import Capacity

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
        with (
            _key_files(security, self.key_directory) if security else nullcontext() as keys,
            own_cluster(partial(self._start_scheduler, security, registry), self.dashboard) as (client, _),
        ):
            script_for = partial(job_script, self, client.scheduler.address, keys=keys)
            jobs = WorkerJobs(queue, registry, self.workers, script_for)
            try:
                jobs.start()
                yield Connection(client, jobs.maintain)
            finally:
                jobs.cancel()

    def with_workers(self, workers: int) -> Self:
        return replace(self, workers=workers)

    def capacities(self) -> list[Capacity]:
        return [Capacity("each worker job", self.cores, parse_bytes(self.memory))]

    def job_script(self) -> str:
        keys = KeyFiles("CA_FILE", "CERTIFICATE", "KEY") if self.tls else None
        return job_script(self, f"{self.protocol}SCHEDULER:PORT", "NAME", keys)

    def _start_scheduler(
        self, security: Security | None, registry: WorkerRegistry
    ) -> AbstractContextManager[SpecCluster]:
        host = socket.gethostname() if self.host == "auto" else self.host
        if self.on_loopback:
            _log.info("The scheduler listens on loopback only. For workers on other machines, set host or interface.")
        options = {
            **({"interface": self.interface} if self.interface else {"host": host}),
            "protocol": self.protocol,
            "security": security,
            "dashboard_address": self.dashboard,
            "dashboard": has_dashboard(),
            "plugins": [registry],
        }
        try:
            specification = {"cls": Scheduler, "options": options}
            return closing(SpecCluster(scheduler=specification, security=security, silence_logs=logging.CRITICAL))
        except (RuntimeError, ValueError) as error:
            raise RunError(f"cannot start the scheduler: {cause(error.__cause__ or error)}") from None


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
