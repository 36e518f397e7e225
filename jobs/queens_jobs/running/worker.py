"""The worker's side of a call: is this worker fit for the run, and is the call still wanted?"""

import pickle
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import queens_core
from queens_core.fingerprint import source_fingerprint
from queens_jobs.errors import RunError, cause

if TYPE_CHECKING:
    from queens_jobs.storage.stores import Store

Item = TypeVar("Item")
DONE, FAILED, UNFIT = "done", "failed", "unfit"


@cache
def release() -> str:
    """What must be the same on the driver and on every worker for their parts to be the same."""
    from importlib.metadata import version

    sources = (source_fingerprint(Path(file).parent)[:8] for file in (queens_core.__file__, Path(__file__).parent))
    return f"queens {'-'.join(sources)} with pyarrow {version('pyarrow')}"


def execute(payload: bytes) -> tuple[str, bytes | str]:
    """Returns a status, and a pickled result or a message: plain data, which any scheduler can pass on."""
    try:
        marker, call = pickle.loads(payload)
        if marker and not _sees(*marker):
            return UNFIT, (
                f"does not see the driver's {marker[0]}. Use a folder that is mounted at the same path on "
                "every machine, or an s3:// address"
            )
        return DONE, pickle.dumps(call() if call else None)
    except Exception as error:
        return FAILED, cause(error)


@lru_cache(16)
def _sees(store: "Store", name: str) -> bool:
    try:
        return store.read(name) is not None
    except (NotADirectoryError, PermissionError):
        return False


def worker_name() -> str:
    """The worker's address, and its thread. A name would not do: a job that replaces another inherits it."""
    from distributed import get_worker

    return f"{get_worker().address.rpartition('/')[2]}/{threading.current_thread().name.rpartition('-')[2]}"


def until_cancelled(items: Iterable[Item]) -> Iterator[Item]:
    """Pass `items` on, but stop the task once nobody waits for it. Dask cannot interrupt a thread itself."""
    module = sys.modules.get("distributed.worker")
    key = module and getattr(module.thread_state, "key", None)
    if not (module and key):
        yield from items
        return
    worker = module.get_worker()
    for item in items:
        state = worker.state.tasks.get(key)
        if state is None or state.state == "cancelled" or worker.status.name in ("closing", "closed"):
            raise RunError("the task was cancelled")
        yield item
