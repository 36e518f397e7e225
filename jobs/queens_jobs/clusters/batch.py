"""Workers as jobs of a batch system, through dask-jobqueue. The scheduler runs inside the driver."""

import logging
import re
import shutil
import signal
import socket
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from dask.utils import parse_bytes
from distributed import Client, Security, SpecCluster
from msgspec.structs import replace

from queens_core.late import Library
from queens_core.puzzle import InputError
from queens_jobs.clusters.clients import has_dashboard, own_cluster
from queens_jobs.clusters.interface import Capacity, Cluster, Positive, Workers
from queens_jobs.model.errors import RunError, cause

_dask_jobqueue = Library("dask_jobqueue")  # an optional extra
_log = logging.getLogger("queens")


class Batch(Cluster, frozen=True, kw_only=True):
    cores: Positive
    memory: str
    walltime: str
    workers: Workers = 1  # jobs, each with one worker process
    queue: str | None = None
    account: str | None = None
    lifetime: Positive | None = None  # seconds until a worker retires; by default a little short of the walltime
    host: str = "127.0.0.1"  # where the scheduler listens; "auto" is this machine's name
    interface: str | None = None  # instead of `host`, for the workers too
    dashboard: str = "127.0.0.1:0"
    tls: bool = True
    key_directory: Path = Path("~/.cache/queens")
    log_directory: Path | None = None
    python: Path | None = None
    prologue: tuple[str, ...] = ()
    directives: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[0-9]+(\.[0-9]+)? ?[kKMGT]i?B?", self.memory):
            raise InputError(f'memory must look like "8GB", not "{self.memory}"')
        if (self.lifetime or 0) >= self.walltime_seconds:
            raise InputError("the walltime must be longer than the lifetime, and than zero")

    @property
    def walltime_seconds(self) -> int:
        match = re.fullmatch(r"(?:([0-9]+)-)?([0-9]+):([0-5][0-9]):([0-5][0-9])", self.walltime)
        if not match:
            raise InputError(f'walltime must look like "02:00:00" or "1-12:00:00", not "{self.walltime}"')
        return sum(int(part or 0) * unit for part, unit in zip(match.groups(), (86400, 3600, 60, 1), strict=True))

    def connect(self) -> AbstractContextManager[Client]:
        return own_cluster(lambda: _start(self))

    def with_workers(self, workers: int) -> Self:
        return replace(self, workers=workers)

    def capacities(self, client: Client) -> list[Capacity]:
        return [Capacity("each worker job", self.cores, parse_bytes(self.memory))]

    def job_script(self) -> str:
        options = _job_options(self) | {"log_directory": None}  # jobqueue would create the folder
        files = {"tls_ca_file": "CA_FILE", "tls_worker_cert": "CERTIFICATE", "tls_worker_key": "KEY"}
        security = Security(**files) if self.tls else None
        address = f"{options['protocol']}SCHEDULER:PORT"
        return _cluster_class(self).job_cls(address, name="NAME", security=security, **options).job_script()


def _cluster_class(cluster: Batch) -> Any:
    if not (find_spec("cryptography") and find_spec("dask_jobqueue")):
        raise InputError(f'{cluster.type} needs the jobqueue extra: pip install ".[jobqueue]" in the checkout')
    on_interrupt = signal.getsignal(signal.SIGINT)
    found = getattr(_dask_jobqueue, f"{cluster.type.upper()}Cluster")
    signal.signal(signal.SIGINT, on_interrupt)  # importing jobqueue makes Ctrl-C exit with status 0
    return found


def _on_loopback(cluster: Batch) -> bool:
    return cluster.interface is None and cluster.host in ("127.0.0.1", "localhost")


def _job_options(cluster: Batch) -> dict[str, Any]:
    seconds = cluster.walltime_seconds
    # A worker that retires by itself hands its tasks back, where one that is killed counts against them.
    margin = max(1, min(seconds // 8, 120))
    lifetime = cluster.lifetime or seconds - 2 * margin
    stagger = min(margin, lifetime // 10)
    hours, minutes = divmod(seconds // 60, 60)
    listen = ["--host", "127.0.0.1"] if _on_loopback(cluster) else []  # by default, on its outside address
    options = {
        "job_name": "queens-worker",
        "cores": cluster.cores,
        "processes": 1,  # with more, jobqueue does not replace jobs that end
        "memory": cluster.memory,
        "walltime": f"{hours:02}:{minutes:02}" + ("" if cluster.type == "lsf" else f":{seconds % 60:02}"),
        "queue": cluster.queue,
        "account" if cluster.type in ("slurm", "pbs") else "project": cluster.account,
        "interface": cluster.interface,
        "protocol": "tls://" if cluster.tls else "tcp://",
        "python": cluster.python and str(cluster.python),
        "log_directory": cluster.log_directory and str(cluster.log_directory),
        "job_script_prologue": list(cluster.prologue),
        "job_extra_directives": list(cluster.directives),
        "worker_extra_args": [
            *("--lifetime", f"{lifetime}s", "--lifetime-stagger", f"{stagger}s"),
            *listen,
            *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
        ],
    }
    return options | ({"use_stdin": True} if cluster.type == "lsf" else {})


@contextmanager
def _start(cluster: Batch) -> Iterator[SpecCluster]:
    kind = _cluster_class(cluster)
    if not shutil.which(submit := kind.job_cls.submit_command.split()[0]):
        raise InputError(f"{submit} is not on the PATH; run this where {cluster.type} jobs can be submitted")
    host = socket.gethostname() if cluster.host == "auto" else cluster.host
    listen = {"interface": cluster.interface} if cluster.interface else {"host": host}
    if _on_loopback(cluster):
        _log.info("The scheduler listens on loopback only. For workers on other machines, set host or interface.")
    folder = cluster.key_directory.expanduser()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="keys-", dir=folder) as keys:  # for its owner alone
        try:
            started = kind(
                security=True if cluster.tls else None,
                shared_temp_directory=keys,
                scheduler_options={**listen, "dashboard_address": cluster.dashboard, "dashboard": has_dashboard()},
                silence_logs=logging.CRITICAL,
                **_job_options(cluster),
            )
        except (RuntimeError, ValueError) as error:
            raise RunError(f"cannot start the scheduler: {cause(error.__cause__ or error)}") from None
        try:
            _submit(started, cluster.workers)
            yield started
        finally:
            with suppress(OSError, RuntimeError, AssertionError):  # Dask asserts that each job had started
                started.close()
            for name in ("_job_ca_file", "_job_cert", "_job_key"):  # jobqueue's key files must go before their folder
                if key_file := getattr(started, name, None):
                    key_file.close()


def _submit(started: SpecCluster, jobs: int) -> None:
    async def submitted() -> None:
        started.scale(jobs=jobs)
        await started  # in the background, a refusal would only be logged

    try:
        started.sync(submitted)
    except RuntimeError as error:
        reason = str(error).rpartition("stderr:")[2]
        raise RunError(f"the batch system refused a worker job: {' '.join(reason.split())}") from None
    started.adapt(minimum_jobs=jobs, maximum_jobs=jobs)  # replaces the jobs that end
