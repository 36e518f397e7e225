"""Run tasks on this machine: on threads of the driver, or in worker processes if one process cannot use the cores."""

import logging
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Self

from distributed import LocalCluster, SpecCluster
from distributed.comm import inproc
from msgspec.structs import replace

from queens_jobs.clusters.clients import closing, has_dashboard, own_cluster, start_scheduler
from queens_jobs.clusters.interface import Cluster, Connection, Workers
from queens_jobs.clusters.memory import Capacity
from queens_jobs.clusters.open_files import allow_files_for
from queens_jobs.clusters.processes import Processes, process_count
from queens_jobs.clusters.tls import Security
from queens_jobs.clusters.worker_jobs import WorkerJobs, WorkerRegistry
from queens_jobs.formats.quantities import counted
from queens_jobs.model.errors import RunError, cause
from queens_jobs.model.machine import usable_cores, usable_memory
from queens_jobs.model.work import Work

_JOINING_SECONDS = 10  # the first tasks are spread evenly if all workers are there, but one may be stuck
_log = logging.getLogger("queens")


class Local(Cluster, frozen=True, kw_only=True):
    workers: Workers | None = None  # the number of threads; by default, one per core that this process may use
    processes: Workers | None = None  # how many processes share those threads; 1 means the driver's own
    dashboard: str = "127.0.0.1:0"

    @property
    def threads(self) -> int:
        return self.workers or usable_cores()

    def connect(self) -> AbstractContextManager[Connection]:
        if self.processes and self.processes > 1:
            return self._with_processes(self.processes)
        return own_cluster(self._start, self.dashboard)

    def with_workers(self, workers: int) -> Self:
        return replace(self, workers=workers)

    def fitted_to(self, work: Work) -> Self:
        whole, limit = self._divided(self.threads, work), usable_memory()
        if self.workers:
            return whole
        smaller = (self._divided(threads, work) for threads in range(self.threads, 0, -1))
        fitting = next((one for one in smaller if one._capacity(limit).fits(work)), whole)
        if fitting != whole:
            _log.warning(f"The memory limit leaves room for only {counted(fitting.threads, 'thread')}.")
        return fitting

    def capacities(self) -> list[Capacity]:
        return [self._capacity(usable_memory())]

    def _capacity(self, memory: int) -> Capacity:
        with_driver = self.processes + 1 if self.processes and self.processes > 1 else 1
        return Capacity("this machine", self.threads, memory, with_driver)

    def _divided(self, threads: int, work: Work) -> Self:
        """Return a copy with at most `threads` threads, and with no process that the work would leave idle."""
        busy = min(threads, work.tasks)
        processes = min(self.processes or process_count(busy, work), busy)
        return replace(self, workers=threads if processes == 1 else busy, processes=processes)

    def _start(self) -> AbstractContextManager[SpecCluster]:
        # This only labels addresses. Dask would look up the machine's own, and warn if there is no default route.
        inproc.global_manager._ip = inproc.global_manager._ip or "127.0.0.1"
        try:
            started = LocalCluster(
                n_workers=1,
                threads_per_worker=self.threads,
                processes=False,
                memory_limit=0,
                protocol="inproc://",  # opens no port, since anyone who can reach a Dask port can run code through it
                dashboard_address=self.dashboard,
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": has_dashboard()},
                silence_logs=False,
            )
        except RuntimeError as error:
            raise RunError(f"cannot start the local cluster: {cause(error.__cause__ or error)}") from None
        return closing(started)

    @contextmanager
    def _with_processes(self, count: int) -> Iterator[Connection]:
        """Yield a connection once the processes have joined. Their ports need keys that are made for this call."""
        allow_files_for(count)
        security, registry = Security.temporary(), WorkerRegistry()
        start = partial(start_scheduler, security, registry, self.dashboard, host="127.0.0.1", protocol="tls://")
        with own_cluster(start, self.dashboard) as (client, *_):
            queue = Processes(client.scheduler.address, security, self.threads, count)
            with WorkerJobs(queue, registry, count, str).kept() as jobs:
                deadline = time.monotonic() + _JOINING_SECONDS
                while len(registry.present) < (1 if jobs.delay or time.monotonic() > deadline else count):
                    jobs.check()
                    time.sleep(0.01)
                yield Connection(client, jobs.check, lambda: jobs.delay)
