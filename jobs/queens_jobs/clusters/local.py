"""Run tasks on this machine, in one Dask worker with many threads.

Threads run in parallel because the kernels release the GIL. Unlike processes, threads do not require an `if __name__ ==
"__main__"` guard in the user's script.
"""

import logging
from contextlib import AbstractContextManager
from typing import Self

from distributed import LocalCluster, SpecCluster
from msgspec.structs import replace

from queens_jobs.clusters.clients import closing, has_dashboard, own_cluster
from queens_jobs.clusters.interface import Cluster, Connection, Workers
from queens_jobs.clusters.memory import Capacity
from queens_jobs.formats.quantities import counted
from queens_jobs.model.errors import RunError, cause
from queens_jobs.model.machine import usable_cores, usable_memory
from queens_jobs.model.work import Work

_log = logging.getLogger("queens")


class Local(Cluster, frozen=True, kw_only=True):
    workers: Workers | None = None  # the number of threads; by default, one per core that this process may use
    dashboard: str = "127.0.0.1:0"

    def connect(self) -> AbstractContextManager[Connection]:
        return own_cluster(self._start, self.dashboard)

    def with_workers(self, workers: int) -> Self:
        return replace(self, workers=workers)

    def fitted_to(self, work: Work) -> Self:
        cores, limit = usable_cores(), usable_memory()
        fitting = next((threads for threads in range(cores, 0, -1) if work.bytes_for(threads) <= limit), None)
        if self.workers or fitting is None or fitting == cores:
            return self
        _log.warning(f"The memory limit leaves room for only {counted(fitting, 'thread')}, of {cores} cores.")
        return replace(self, workers=fitting)

    def capacities(self) -> list[Capacity]:
        return [Capacity("this machine", self.workers or usable_cores(), usable_memory())]

    def _start(self) -> AbstractContextManager[SpecCluster]:
        try:
            started = LocalCluster(
                n_workers=1,
                threads_per_worker=self.workers or usable_cores(),
                processes=False,
                memory_limit=0,
                protocol="inproc://",  # opens no port, since anyone who can reach a Dask port can run code through it
                dashboard_address=self.dashboard,
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": has_dashboard()},
                silence_logs=logging.CRITICAL,
            )
        except RuntimeError as error:
            raise RunError(f"cannot start the local cluster: {cause(error.__cause__ or error)}") from None
        return closing(started)
