"""Connect to a Dask scheduler that is already running. The scheduler and its workers are left running afterwards."""

import json
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from distributed import Client

from queens_core.problem import InputError
from queens_jobs.clusters.clients import announce_dashboard, closing, our_settings
from queens_jobs.clusters.interface import Cluster, Connection
from queens_jobs.clusters.tls import Security
from queens_jobs.model.errors import RunError, cause
from queens_jobs.model.options import RECONNECT_SECONDS

CONNECT_SECONDS = 10


class Scheduler(Cluster, frozen=True, kw_only=True):
    """A running scheduler, given by its address or by the JSON file in which Dask wrote that address."""

    address: str | None = None
    scheduler_file: Path | None = None
    tls_ca_file: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None

    def __post_init__(self) -> None:
        if self.address and self.scheduler_file:
            raise InputError("give address or scheduler_file, not both")
        if bool(self.tls_ca_file) != bool(self.tls_cert) or (self.tls_key and not self.tls_cert):
            raise InputError("TLS needs tls_ca_file and tls_cert, and also tls_key unless the key is in tls_cert")

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        with our_settings(), closing(_join(self)) as client:
            client._timeout = RECONNECT_SECONDS  # Dask has one limit for connecting and for reconnecting
            if client.sync(client.scheduler.versions, packages=["bokeh"])["packages"]["bokeh"]:
                announce_dashboard(client)
            yield Connection(client)


def _join(cluster: Scheduler) -> Client:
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
        uses_tls = "tls:" in address or cluster.tls_cert
        tls = "; with TLS, its certificate authority must have signed your certificate" if uses_tls else ""
        raise RunError(
            f"cannot reach the scheduler at {address}: {cause(error.__cause__ or error)}. "
            f"Check the address, and that it is running{tls}"
        ) from None


def _security(cluster: Scheduler, address: str) -> Security:
    """Return the TLS settings in the cluster file, or else those in Dask's configuration."""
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
    deadline = time.monotonic() + CONNECT_SECONDS  # a scheduler that is starting may not have written the file yet
    while True:
        try:
            return json.loads(file.read_bytes())["address"]
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            if time.monotonic() > deadline:
                raise RunError(f"no scheduler address in {file}: {cause(error)}. Is the scheduler running?") from None
            time.sleep(0.2)
