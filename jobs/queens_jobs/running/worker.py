"""The worker's side of a call: check that the worker can take part in the run, and notice a cancelled call."""

from __future__ import annotations

import pickle
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import queens_core
from queens_core.util.fingerprint import source_fingerprint
from queens_core.util.lazy import Library
from queens_jobs.model.errors import RunError
from queens_jobs.storage.retrying import retried

if TYPE_CHECKING:
    from distributed import Worker

    from queens_jobs.storage.stores import Store

Item = TypeVar("Item")
_SIGHT_SECONDS = 1  # how long to assume that a marker file still exists, which saves short tasks a request to the store
# A process whose tasks are advancing logs one event, a "pulse", this often, however many threads it has.
PULSE_SECONDS, PULSE_TOPIC = 5, "queens-pulse"
_metadata = Library("importlib.metadata")


class Unfit(Exception):
    """Raised on a worker that cannot run any call of this run, so that a retry would not help."""


class Marker(NamedTuple):
    """A file, such as the driver's lease, that a worker must see to prove that it uses the driver's directory."""

    store: Store
    name: str  # the file's path inside the store


_last_seen: dict[Marker, float] = {}
_pulse_due = 0.0


@cache
def fingerprint() -> str:
    """Return short hashes of the source code of `queens_core` and `queens_jobs`, joined by a hyphen."""
    packages = Path(queens_core.__file__).parent, Path(__file__).parents[1]
    return "-".join(source_fingerprint(package)[:8] for package in packages)


@cache
def release() -> str:
    """Return a text that names the queens version, the source fingerprint and the pyarrow version.

    The driver and every worker must have the same text, so that they write identical parts. Drivers of other releases
    also call this function on a worker, so its name and signature must not change.
    """
    return f"queens-dask {queens_core.__version__} ({fingerprint()}) with pyarrow {_metadata.version('pyarrow')}"


def execute(payload: bytes) -> bytes:
    """Unpickle a (marker, call) pair, and return the call's pickled result. Passing errors of a disk are retried."""
    marker, call = pickle.loads(payload)
    if marker and not sees(marker):
        raise Unfit(
            f"does not see the driver's {marker.store}. Use a directory that is mounted at the same path on "
            "every machine, or an s3:// address"
        )
    return pickle.dumps(retried(call) if call else None)


def sees(marker: Marker) -> bool:
    """Return whether this process can see the marker file. A positive answer is cached for `_SIGHT_SECONDS`."""
    if time.monotonic() - _last_seen.get(marker, -float("inf")) < _SIGHT_SECONDS:
        return True
    _last_seen.clear()
    try:
        if not marker.store.has(marker.name):
            return False
    except PermissionError:
        return False
    _last_seen[marker] = time.monotonic()
    return True


class _DaskTask(NamedTuple):
    worker: Worker
    key: Any


def _dask_task() -> _DaskTask | None:
    """Return the Dask task that this thread is running, or None if there is none. This does not import Dask."""
    module = sys.modules.get("distributed.worker")
    if module is None or (key := getattr(module.thread_state, "key", None)) is None:
        return None
    return _DaskTask(module.get_worker(), key)


def worker_label() -> str:
    """Return "ID/THREAD" for this thread of a Dask worker, or "the driver" outside a Dask task.

    ID is the end of the worker's random id. A run may be published, so the label holds no host name or address.
    """
    task = _dask_task()
    if task is None:
        return "the driver"
    thread = threading.current_thread().name.rpartition("-")[2]
    return f"{task.worker.id[-8:]}/{thread}"  # Dask gives each worker a random id


def log_event(topic: str, message: Mapping[str, object]) -> None:
    """Log an event on the scheduler. Outside a Dask task, do nothing."""
    if task := _dask_task():
        task.worker.log_event(topic, message)


def until_cancelled(items: Iterable[Item]) -> Iterator[Item]:
    """Yield `items` and send pulses, but raise RunError once the Dask task is cancelled or its worker is closing.

    Dask cannot interrupt a running thread, so a task has to check for itself.
    """
    task = _dask_task()
    for item in items:
        if task and _is_cancelled(task):
            raise RunError("the task was cancelled")
        if task and time.monotonic() >= _pulse_due and isinstance(task.key, tuple):
            _send_pulse(task)
        yield item


def _send_pulse(task: _DaskTask) -> None:
    global _pulse_due
    _pulse_due = time.monotonic() + PULSE_SECONDS
    task.worker.log_event(PULSE_TOPIC, task.key[0])


def _is_cancelled(task: _DaskTask) -> bool:
    state = task.worker.state.tasks.get(task.key)
    is_unwanted = state is None or state.state == "cancelled"
    return is_unwanted or task.worker.status.name in ("closing", "closed")
