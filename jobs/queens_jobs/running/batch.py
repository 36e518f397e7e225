"""Workers as jobs of a batch system, through dask-jobqueue. The scheduler runs inside the driver."""

import logging
import shutil
import signal
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Security

from queens_core.puzzle import InputError
from queens_jobs.errors import RunError, cause
from queens_jobs.running.cluster_config import Batch
from queens_jobs.running.clusters import has_dashboard

_log = logging.getLogger("queens")


def _cluster_class(cluster: Batch) -> Any:
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        import cryptography  # noqa: F401
        import dask_jobqueue
    except ImportError:
        raise InputError(
            f'{cluster.type} needs the jobqueue extra: pip install ".[jobqueue]" in the checkout'
        ) from None
    signal.signal(signal.SIGINT, on_interrupt)  # importing jobqueue makes Ctrl-C exit with status 0
    return getattr(dask_jobqueue, f"{cluster.type.upper()}Cluster")


def _on_loopback(cluster: Batch) -> bool:
    return cluster.interface is None and cluster.host in ("127.0.0.1", "localhost")


def _job_options(cluster: Batch) -> dict[str, Any]:
    seconds = cluster.walltime_seconds
    # A worker that retires by itself hands its tasks back, where one that is killed counts against them.
    margin = max(1, min(seconds // 8, 120))
    lifetime = cluster.lifetime or seconds - 2 * margin
    stagger = min(margin, lifetime // 10)
    hours, minutes = divmod(seconds // 60, 60)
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
            *("--host", "127.0.0.1") * _on_loopback(cluster),  # by default a worker listens on its outside address
            *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
        ],
    }
    return options | ({"use_stdin": True} if cluster.type == "lsf" else {})


def job_script(cluster: Batch) -> str:
    """The script that each worker job runs, with stand-ins for what only a running scheduler has."""
    options = _job_options(cluster) | {"log_directory": None}  # jobqueue would create the folder
    files = {"tls_ca_file": "CA_FILE", "tls_worker_cert": "CERTIFICATE", "tls_worker_key": "KEY"}
    security = Security(**files) if cluster.tls else None
    job = _cluster_class(cluster).job_cls(
        f"{options['protocol']}SCHEDULER:PORT", name="NAME", security=security, **options
    )
    return job.job_script()


@contextmanager
def start_batch(cluster: Batch) -> Iterator[Any]:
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


def _submit(started: Any, jobs: int) -> None:
    async def submitted() -> None:
        started.scale(jobs=jobs)
        await started  # in the background, a refusal would only be logged

    try:
        started.sync(submitted)
    except RuntimeError as error:
        reason = str(error).rpartition("stderr:")[2]
        raise RunError(f"the batch system refused a worker job: {' '.join(reason.split())}") from None
    started.adapt(minimum_jobs=jobs, maximum_jobs=jobs)  # replaces the jobs that end
