"""Check that a cluster can do the work before the work starts, and monitor its workers while the work runs."""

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
from queens_jobs.model.options import Capacity
from queens_jobs.running import worker_entry
from queens_jobs.running.worker import Marker, release

if TYPE_CHECKING:
    from distributed import Client

_LIBRARY_BYTES = 220_000_000  # the memory of an idle worker that has loaded Dask, Numba and Arrow
# A memory estimate up to this size is not enforced, because it is an upper bound that few tasks reach.
_SMALL_ESTIMATE_BYTES = 64 << 20
_POLL_SECONDS, _REMINDER_SECONDS = 2, 60
_STUCK_SECONDS = 20  # the run stops if every worker has been paused and idle for this long
_RESTARTS = 3  # the run stops after this many worker restarts for lack of memory, with no result in between
_MORE_MEMORY = "Give the workers more memory, or fewer threads"
_log = logging.getLogger("queens")


class _CheckedCall:
    """An object that, when unpickled, runs `worker_entry.answer` on the payload and becomes that function's reply.

    The pickle carries the source text of `worker_entry`, so it can be loaded where queens is not installed.
    """

    def __init__(self, payload: bytes) -> None:
        self.payload = payload

    def __reduce__(self) -> tuple[Any, ...]:
        scope = {"source": _entry_source(), "arguments": (worker_entry.PYTHON, release(), self.payload)}
        return eval, ("exec(source, globals()) or answer(*arguments)", scope)


@cache
def _entry_source() -> str:
    return inspect.getsource(worker_entry)


def checked_call(marker: Marker | None, call: Callable[[], object] | None) -> bytes:
    """Return a pickle that, when a worker loads it, checks the worker and then runs `call`.

    The worker must have the driver's Python version and release, and must see the `marker` file if one is given.
    `pickle.loads` returns the reply of `worker_entry.answer`. If `call` is None, only the checks run.
    """
    return pickle.dumps(_CheckedCall(pickle.dumps((marker, call))))


def check_cluster(client: Client, marker: Marker | None) -> None:
    """Raise RunError if the scheduler or a connected worker cannot take part in the run.

    The scheduler must have the driver's Python version, and each worker must have the driver's Python version and
    release. Each worker must also see the file `marker`, unless that is None. Workers that join later are checked when
    they get work, because `checked_call` adds the same checks to every call that is submitted.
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
    return [Capacity(f"worker {name}", info["nthreads"], info["memory_limit"]) for name, info in workers.items()]


def check_memory(each_thread: int, capacities: list[Capacity]) -> None:
    """Raise InputError if a worker's memory limit cannot hold the libraries plus `each_thread` bytes per thread.

    `capacities` gives the threads and the limit of each worker. A worker with no limit always passes. If `each_thread`
    is at most `_SMALL_ESTIMATE_BYTES`, only the libraries have to fit.
    """
    estimate_is_enforced = each_thread > _SMALL_ESTIMATE_BYTES
    for name, threads, limit in capacities:
        if not limit:
            continue
        needed = _LIBRARY_BYTES + threads * each_thread
        if estimate_is_enforced and needed > limit:
            raise InputError(
                f"the job needs {size_text(each_thread)} for each thread and {size_text(_LIBRARY_BYTES)} "
                f"for the libraries, and {name} has {size_text(limit)} for {counted(threads, 'thread')}. "
                "Use fewer threads, or more memory"
            )
        if limit < _LIBRARY_BYTES:
            raise InputError(
                f"{name} has a memory limit of {size_text(limit)}, and the libraries alone need "
                f"{size_text(_LIBRARY_BYTES)}. Give it 500 MB or more"
            )


def _ask(client: Client, question: str, **arguments: object) -> Any:
    """Call the scheduler's handler named `question`, and return its answer, or raise TimeoutError after a short wait.

    The client's own methods would wait a long time for a scheduler that has died.
    """
    return client.sync(getattr(client.scheduler, question), **arguments, callback_timeout=_POLL_SECONDS)


def logged_events(client: Client, topic: str) -> Iterable[tuple[float, Any]]:
    """Return the scheduler's recent log events under `topic` as (time, event) pairs, or none if it does not answer."""
    with suppress(OSError, TimeoutError):
        return _ask(client, "events", topic=topic) if client.status == "running" else ()
    return ()


class WorkerMonitor:
    """Tracks the number of worker threads, warns when there are none, and stops a run stalled by lack of memory."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._threads = 0
        self._polled_at = self._warned_at = -float("inf")
        self._restarts: list[Any] = []  # Dask's events for the restarts since the last result
        self._newest_restart: float | None = None  # a time on the scheduler's clock; None before the first poll
        self._active_at = time.monotonic()  # the last time that a result came, or the workers were not stuck

    def note_result(self) -> None:
        """Record that a result has arrived, which resets the count of restarts and the timer for paused workers."""
        self._restarts.clear()
        self._active_at = time.monotonic()

    def threads(self) -> int:
        """Return the total number of worker threads, and raise RunError if lack of memory has stalled the run.

        Call this often. It polls the scheduler at most every `_POLL_SECONDS`, and otherwise returns the last count. The
        last count is also returned if the scheduler does not answer. While there are no threads, it logs a warning once
        a minute.
        """
        poll_is_due = time.monotonic() - self._polled_at > _POLL_SECONDS
        if poll_is_due and self._client.status == "running":
            with suppress(OSError, TimeoutError):
                self._threads = sum(_ask(self._client, "ncores").values())
                self._check_restarts()
                may_be_stuck = time.monotonic() - self._active_at > _STUCK_SECONDS / 2
                if may_be_stuck:
                    self._check_paused()
            self._polled_at = time.monotonic()
            reminder_is_due = self._polled_at - self._warned_at > _REMINDER_SECONDS
            if self._threads == 0 and reminder_is_due:
                _log.warning("Waiting for workers to join the scheduler.")
                self._warned_at = self._polled_at
        return self._threads

    def _check_restarts(self) -> None:
        """Raise RunError if Dask has restarted workers for lack of memory `_RESTARTS` times since the last result."""
        events = _ask(self._client, "events", topic="worker-restart-memory")
        if self._newest_restart is not None:  # the first poll ignores restarts, since they predate this run
            self._restarts += [event for when, event in events if when > self._newest_restart]
        self._newest_restart = max((when for when, _ in events), default=0)
        if len(self._restarts) >= _RESTARTS:
            last = self._restarts[-1]
            raise RunError(
                f"workers keep passing their memory limit and being restarted, last worker {last['worker']} "
                f"at {size_text(last['rss'])}. {_MORE_MEMORY}"
            )

    def _check_paused(self) -> None:
        """Raise RunError if every worker is paused and idle, and the run has been stalled for `_STUCK_SECONDS`.

        If any worker is running or is not paused, or if there are no workers, restart the timer instead.
        """
        workers = list(_ask(self._client, "identity", n_workers=-1)["workers"].items())
        all_stuck = bool(workers) and all(_is_paused_and_idle(info) for _, info in workers)
        if not all_stuck:
            self._active_at = time.monotonic()
        elif time.monotonic() - self._active_at > _STUCK_SECONDS:
            address, info = workers[0]
            raise RunError(
                f"every worker is paused for lack of memory: {worker_entry.worker_text(address, info['name'])} uses "
                f"{size_text(info['metrics']['memory'])} of its {size_text(info['memory_limit'])}. {_MORE_MEMORY}"
            )


def _is_paused_and_idle(worker_info: dict[str, Any]) -> bool:
    """Return whether a worker is paused and is running no task.

    Dask pauses a worker at 80% of its memory limit. With no task left to free memory, the worker never resumes.
    """
    return worker_info["status"] == "paused" and not worker_info["metrics"]["task_counts"].get("executing")
