"""Check that a cluster can do the work, before the work starts."""

from __future__ import annotations

import pickle
from typing import TYPE_CHECKING

from queens_jobs.clusters.memory import DASK_SHARE, Capacity
from queens_jobs.model.errors import RunError, first_few
from queens_jobs.running import worker_entry
from queens_jobs.running.transport import checked_call
from queens_jobs.running.worker import Marker

if TYPE_CHECKING:
    from distributed import Client


def check_cluster(client: Client, marker: Marker | None) -> None:
    """Raise RunError if the scheduler or a connected worker cannot take part in the run.

    Workers that join later are checked when they get work, because every call goes through `checked_call`.
    """
    python = ".".join(client.sync(client.scheduler.versions)["host"]["python"].split(".")[:2])
    if python != worker_entry.PYTHON:
        raise RunError(
            f"the scheduler at {client.scheduler.address} runs Python {python}, "
            f"but the driver runs {worker_entry.PYTHON}. Use the same version on both"
        )
    # `client.run` uses each worker's event loop, which must not block while a busy store is retried.
    hasty_marker = marker._replace(store=marker.store.hasty()) if marker else None
    replies = client.run(pickle.loads, checked_call(hasty_marker, None), on_error="ignore")
    unfit = {address: reason for address, (status, reason, _) in replies.items() if status == worker_entry.UNFIT}
    if unfit:
        names = {address: info["name"] for address, info in client.scheduler_info(n_workers=-1)["workers"].items()}
        faults = [
            f"{worker_entry.worker_text(address, names.get(address, address))} {reason}"
            for address, reason in unfit.items()
        ]
        raise RunError(first_few(faults))


def connected_capacities(client: Client) -> list[Capacity]:
    workers = client.scheduler_info(n_workers=-1)["workers"]
    return [
        Capacity(f"worker {name}", info["nthreads"], info["memory_limit"], share=DASK_SHARE)
        for name, info in workers.items()
    ]
