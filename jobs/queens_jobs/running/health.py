"""Whether a cluster can do the work: checked before it starts, and watched while it goes on."""

from __future__ import annotations

import inspect
import logging
import pickle
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from queens_core.problem import InputError
from queens_jobs.formats.quantities import counted, size_text
from queens_jobs.model.errors import RunError, first_few
from queens_jobs.running import worker_entry
from queens_jobs.running.worker import Marker, release

if TYPE_CHECKING:
    from distributed import Client

    from queens_jobs.clusters.interface import Capacity

_LIBRARY_BYTES = 220_000_000  # a worker with Dask, Numba and Arrow loaded, before any work
_SLIGHT_BYTES = 64 << 20  # an estimate under this is the most that a task could need, and few do
_POLL_SECONDS, _REMINDER_SECONDS = 2, 60
_STUCK_SECONDS = 20
_RESTARTS = 3  # for lack of memory, with no result in between
_MORE_MEMORY = "Give the workers more memory, or fewer threads"
_log = logging.getLogger("queens")


class _CheckedCall:
    """Unpickling this runs `worker_entry.answer`, and gives its reply."""

    def __init__(self, payload: bytes) -> None:
        self.payload = payload

    def __reduce__(self) -> tuple[Any, ...]:
        scope = {"source": _entry_source(), "arguments": (worker_entry.PYTHON, release(), self.payload)}
        return eval, ("exec(source, globals()) or answer(*arguments)", scope)


@cache
def _entry_source() -> str:
    return inspect.getsource(worker_entry)


def checked_call(marker: Marker | None, call: Callable[[], object] | None) -> bytes:
    """Bytes for a worker to give to `pickle.loads`, which then checks that it is fit and makes the call."""
    return pickle.dumps(_CheckedCall(pickle.dumps((marker, call))))


def check_cluster(client: Client, marker: Marker | None) -> None:
    """Refuse an unfit cluster before any work starts. Every call repeats the check, for workers that join later."""
    python = ".".join(client.sync(client.scheduler.versions)["host"]["python"].split(".")[:2])
    if python != worker_entry.PYTHON:
        raise RunError(
            f"the scheduler at {client.scheduler.address} runs Python {python}, "
            f"but the driver runs {worker_entry.PYTHON}. Use the same version on both"
        )
    # This runs on each worker's event loop, which must not wait for a store.
    hasty = marker._replace(store=marker.store.hasty()) if marker else None
    replies = client.run(pickle.loads, checked_call(hasty, None), on_error="ignore")
    if unfit := {address: problem for address, (status, problem, _) in replies.items() if status == worker_entry.UNFIT}:
        names = {address: info["name"] for address, info in client.scheduler_info(n_workers=-1)["workers"].items()}
        raise RunError(first_few([f"{worker_entry.worker_text(at, names.get(at, at))} {unfit[at]}" for at in unfit]))


def check_memory(each_thread: int, capacities: list[Capacity]) -> None:
    for name, threads, limit in capacities:
        if limit and each_thread > _SLIGHT_BYTES and _LIBRARY_BYTES + threads * each_thread > limit:
            raise InputError(
                f"the job needs {size_text(each_thread)} for each thread and {size_text(_LIBRARY_BYTES)} "
                f"for the libraries, and {name} has {size_text(limit)} for {counted(threads, 'thread')}. "
                "Use fewer threads, or more memory"
            )
        if limit and limit < _LIBRARY_BYTES:
            raise InputError(
                f"{name} has a memory limit of {size_text(limit)}, and the libraries alone need "
                f"{size_text(_LIBRARY_BYTES)}. Give it 500 MB or more"
            )


def _ask(client: Client, question: str, **arguments: object) -> Any:
    """The client's own methods would wait long for a scheduler that has died."""
    return client.sync(getattr(client.scheduler, question), **arguments, callback_timeout=_POLL_SECONDS)


def logged_events(client: Client, topic: str) -> Iterable[tuple[float, Any]]:
    """The newest, each with its time; none if the scheduler does not answer."""
    with suppress(OSError, TimeoutError):
        return _ask(client, "events", topic=topic) if client.status == "running" else ()
    return ()


class WorkerMonitor:
    """Counts the worker threads now and then. Says so when there are none, and stops a run that memory has stalled."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._threads = 0
        self._asked = self._reminded = -float("inf")
        self._restarts: list[Any] = []
        self._newest_restart: float | None = None  # by the scheduler's clock
        self._moving = time.monotonic()  # when a result came, or a worker was last seen able to work

    def note_result(self) -> None:
        self._restarts.clear()
        self._moving = time.monotonic()

    def threads(self) -> int:
        if time.monotonic() - self._asked > _POLL_SECONDS and self._client.status == "running":
            with suppress(OSError, TimeoutError):
                self._threads = sum(_ask(self._client, "ncores").values())
                self._check_restarts()
                if time.monotonic() - self._moving > _STUCK_SECONDS / 2:
                    self._check_paused()
            self._asked = time.monotonic()
            if self._threads == 0 and self._asked - self._reminded > _REMINDER_SECONDS:
                _log.warning("Waiting for workers to join the scheduler.")
                self._reminded = self._asked
        return self._threads

    def _check_restarts(self) -> None:
        events = _ask(self._client, "events", topic="worker-restart-memory")
        if self._newest_restart is not None:  # those from before the run are not its business
            self._restarts += [event for when, event in events if when > self._newest_restart]
        self._newest_restart = max((when for when, _ in events), default=0)
        if len(self._restarts) >= _RESTARTS:
            last = self._restarts[-1]
            raise RunError(
                f"workers keep passing their memory limit and being restarted, last worker {last['worker']} "
                f"at {size_text(last['rss'])}. {_MORE_MEMORY}"
            )

    def _check_paused(self) -> None:
        """Dask pauses a worker at 80% of its limit. One that is paused with nothing running never resumes."""
        workers = list(_ask(self._client, "identity", n_workers=-1)["workers"].items())
        if not workers or any(
            info["status"] != "paused" or info["metrics"]["task_counts"].get("executing") for _, info in workers
        ):
            self._moving = time.monotonic()
        elif time.monotonic() - self._moving > _STUCK_SECONDS:
            address, info = workers[0]
            raise RunError(
                f"every worker is paused for lack of memory: {worker_entry.worker_text(address, info['name'])} uses "
                f"{size_text(info['metrics']['memory'])} of its {size_text(info['memory_limit'])}. {_MORE_MEMORY}"
            )
