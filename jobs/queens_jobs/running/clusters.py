"""Turn a description of a cluster into a connected Dask client, and leave the cluster as it was found."""

import json
import logging
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster, Security
from distributed.utils import silence_logging_cmgr

from queens_core.puzzle import InputError
from queens_jobs.errors import RunError, cause
from queens_jobs.running.cluster_config import Batch, Borrowed, Cluster, Existing, Local

CONNECT_SECONDS = 10
_log = logging.getLogger("queens")

# For a scheduler inside the driver: its histories would grow with the plan, and its monitors take the GIL.
_LEAN = {
    "distributed.admin.low-level-log-length": 100,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.tick.limit": "1h",
    "distributed.scheduler.dashboard.tasks.task-stream-length": 1000,
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def connect(cluster: Cluster) -> Iterator[Any]:
    if isinstance(cluster, Borrowed):
        yield cluster.client
    elif isinstance(cluster, Existing):
        with silence_logging_cmgr(logging.CRITICAL), _closing(_join(cluster)) as client:
            _announce_dashboard(client)
            yield client
    else:
        with (
            dask.config.set(_LEAN),
            _start_local(cluster) if isinstance(cluster, Local) else _start_batch(cluster) as started,
            _closing(Client(started, set_as_default=False)) as client,
        ):
            _announce_dashboard(client)
            yield client


@contextmanager
def _closing(resource: Any) -> Iterator[Any]:
    try:
        yield resource
    finally:
        with suppress(OSError, TimeoutError):  # a dead scheduler or a busy thread must not hold up the exit
            resource.close(timeout=2)


def has_dashboard() -> bool:
    return find_spec("bokeh") is not None


def _announce_dashboard(client: Any) -> None:
    # Every scheduler has a link, but without a bokeh application it leads to health checks only.
    if client.run_on_scheduler(lambda dask_scheduler: bool(dask_scheduler.http_application.applications)):
        _log.info(f"Dashboard: {client.dashboard_link}")


def _start_local(cluster: Local) -> Any:
    """One worker of many threads: the kernels release the GIL, and threads need no main guard in a script."""
    try:
        started = LocalCluster(
            n_workers=1,
            threads_per_worker=cluster.workers or CPU_COUNT,
            processes=False,
            memory_limit=0,
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address=cluster.dashboard,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": has_dashboard()},
            silence_logs=logging.CRITICAL,
        )
    except RuntimeError as error:
        raise RunError(f"cannot start the local cluster: {cause(error.__cause__ or error)}") from None
    return _closing(started)


def _start_batch(cluster: Batch) -> Any:
    from queens_jobs.running.batch import start_batch

    return start_batch(cluster)


def _join(cluster: Existing) -> Any:
    address = _address_in(cluster.scheduler_file) if cluster.scheduler_file else cluster.address
    if not address:
        raise InputError("the cluster file needs address or scheduler_file; or give --scheduler")
    try:
        return Client(address, security=_security(cluster, address), timeout=CONNECT_SECONDS, set_as_default=False)
    except InputError:
        raise
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot use the scheduler address {address}: {cause(error)}") from None
    except OSError as error:
        tls = (
            "; with TLS, its authority must have signed your certificate"
            if "tls:" in address or cluster.tls_cert
            else ""
        )
        raise RunError(
            f"cannot reach the scheduler at {address}: {cause(error.__cause__ or error)}. "
            f"Check the address, and that it is running{tls}"
        ) from None


def _security(cluster: Existing, address: str) -> Any:
    """The file's certificates, or else those in Dask's own configuration."""
    security = Security()
    if cluster.tls_cert:
        files = {
            "tls_ca_file": cluster.tls_ca_file,
            "tls_client_cert": cluster.tls_cert,
            "tls_client_key": cluster.tls_key,
        }
        for path in filter(None, files.values()):
            if not path.is_file():
                raise InputError(f"the TLS file {path} does not exist")
        security = Security(require_encryption=True, **{name: str(path) for name, path in files.items() if path})
    try:
        context = security.get_connection_args("client")["ssl_context"]
    except ssl.SSLError as error:
        raise InputError(f"cannot load the TLS certificate and key: {cause(error)}") from None
    if address.startswith("tls:") and context is None:
        raise InputError(
            f"{address} needs a client certificate: set tls_ca_file, tls_cert and tls_key in a cluster file"
        )
    return security


def _address_in(file: Path) -> str:
    deadline = time.monotonic() + CONNECT_SECONDS  # a scheduler that is just starting has yet to write it
    while True:
        try:
            return json.loads(file.read_bytes())["address"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            if time.monotonic() > deadline:
                raise RunError(f"no scheduler address in {file}: {cause(error)}. Is the scheduler running?") from None
            time.sleep(0.2)
