"""The worker's side of a call: is this worker fit for the run, and is the call still wanted?"""

from __future__ import annotations

import pickle
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import queens_core
from queens_core._util.fingerprint import source_fingerprint
from queens_core._util.lazy import Library
from queens_jobs.model.errors import RunError

if TYPE_CHECKING:
    from distributed import Worker

    from queens_jobs.storage.stores import Store

Item = TypeVar("Item")
_SIGHT_SECONDS = 1  # a marker that was seen is trusted for this long, which spares short tasks a request
_metadata = Library("importlib.metadata")


class Unfit(Exception):
    """This worker can do no call of this run."""


class Marker(NamedTuple):
    """A file that every worker must be able to see."""

    store: Store
    name: str


_last_seen: dict[Marker, float] = {}


@cache
def fingerprint() -> str:
    packages = Path(queens_core.__file__).parent, Path(__file__).parents[1]
    return "-".join(source_fingerprint(package)[:8] for package in packages)


@cache
def release() -> str:
    """What the driver and every worker must share for their parts to be the same. Other releases call this too."""
    return f"queens-dask {queens_core.__version__} ({fingerprint()}) with pyarrow {_metadata.version('pyarrow')}"


def execute(payload: bytes) -> bytes:
    """Make the pickled call, and pickle its result. Raises Unfit, or whatever the call does."""
    marker, call = pickle.loads(payload)
    if marker and not sees(marker):
        raise Unfit(
            f"does not see the driver's {marker.store}. Use a folder that is mounted at the same path on "
            "every machine, or an s3:// address"
        )
    return pickle.dumps(call() if call else None)


def sees(marker: Marker) -> bool:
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
    key: object


def _dask_task() -> _DaskTask | None:
    """The one that this thread is running, if any. Asking does not load Dask."""
    module = sys.modules.get("distributed.worker")
    if module is None or (key := getattr(module.thread_state, "key", None)) is None:
        return None
    return _DaskTask(module.get_worker(), key)


def worker_label() -> str:
    """Return a label for this worker thread. A run may be published, so the label holds no host name or address."""
    task = _dask_task()
    if task is None:
        return "the driver"
    thread = threading.current_thread().name.rpartition("-")[2]
    return f"{task.worker.id[-8:]}/{thread}"  # Dask gives each worker a random id


def log_event(topic: str, message: Mapping[str, object]) -> None:
    """For the driver to fetch from the scheduler. Outside Dask it does nothing."""
    if task := _dask_task():
        task.worker.log_event(topic, message)


def until_cancelled(items: Iterable[Item]) -> Iterator[Item]:
    """Pass `items` on, but stop the task once nobody waits for it. Dask cannot interrupt a thread itself."""
    task = _dask_task()
    for item in items:
        if task and _is_cancelled(task):
            raise RunError("the task was cancelled")
        yield item


def _is_cancelled(task: _DaskTask) -> bool:
    state = task.worker.state.tasks.get(task.key)
    return state is None or state.state == "cancelled" or task.worker.status.name in ("closing", "closed")
