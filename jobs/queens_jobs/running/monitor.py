"""Watch a cluster while work runs on it: say why no task is advancing, and stop work that never will."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, Any

from queens_jobs.formats.quantities import duration_text, size_text
from queens_jobs.model.errors import RunError
from queens_jobs.model.options import RECONNECT_SECONDS
from queens_jobs.running import worker_entry
from queens_jobs.running.worker import PULSE_SECONDS, PULSE_TOPIC

if TYPE_CHECKING:
    from distributed import Client

    from queens_jobs.clusters.interface import Connection

_POLL_SECONDS, _REMINDER_SECONDS = 2, 60
_STALL_SECONDS = 3 * PULSE_SECONDS
_STUCK_SECONDS = 20  # the run stops if every worker has been paused and idle for this long
_RESTARTS = 3  # the run stops after this many worker restarts for lack of memory, with no result in between
_MORE_MEMORY = "Give the workers more memory, or fewer threads"
_log = logging.getLogger("queens")


def _ask(client: Client, question: str, **arguments: object) -> Any:
    """Call the scheduler's handler named `question`, and return its answer, or raise OSError after a short wait.

    The client's own methods would wait a long time for a scheduler that has died.
    """
    if (scheduler := client.scheduler) is None or client.status != "running":
        raise ConnectionError
    return client.sync(getattr(scheduler, question), **arguments, callback_timeout=_POLL_SECONDS)


def logged_events(client: Client, topic: str) -> Iterable[tuple[float, Any]]:
    """Return the scheduler's recent log events under `topic` as (time, event) pairs, or none if it does not answer."""
    with suppress(OSError):
        return _ask(client, "events", topic=topic)
    return ()


class Monitor:
    """Watches the workers and the connection for the calls whose keys begin with `name`. Call `check` often."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection, self._client, self._name = connection, connection.client, name
        self.threads = 0  # of all workers together, at the last poll
        self._polled_at = -inf
        self._warned_at: dict[str, float] = {}
        self._restarts: list[Any] = []  # Dask's events for the restarts since the last result
        self._newest_restart: float | None = None  # a time on the scheduler's clock; None before the first poll
        self._newest_pulse = 0.0  # a time on the scheduler's clock
        self._connected_at = time.monotonic()
        self._active_at = self._connected_at  # the last time that a result came, or the workers were not all paused
        self._advanced_at = self._connected_at  # the last time that a result or a pulse came

    def note_result(self) -> None:
        self._restarts.clear()
        self._active_at = self._advanced_at = time.monotonic()

    def stall(self) -> str | None:
        """Return a text for the progress line if no task is advancing, and otherwise None."""
        if (seconds := time.monotonic() - self._advanced_at) < _POLL_SECONDS:  # the number of threads may be older
            return None
        if self._client.status != "running":
            reason = "reconnecting to the scheduler"
        elif self.threads == 0:
            reason = "waiting for workers" + (f" ({why})" if (why := self._connection.delay()) else "")
        elif seconds > _STALL_SECONDS:
            reason = "the workers are silent"
        else:
            return None
        return f"no task has advanced for {duration_text(seconds)}; {reason}"

    def check(self) -> None:
        """Raise RunError if the scheduler is gone for good, no worker can be had, or the workers lack memory."""
        if self._client.status == "running":
            self._connected_at = time.monotonic()
        elif self._client.status != "connecting" or time.monotonic() - self._connected_at > RECONNECT_SECONDS:
            raise RunError("lost the connection to the scheduler; start it again, or choose another")
        self._connection.check()
        if time.monotonic() - self._polled_at > _POLL_SECONDS:
            with suppress(OSError):
                self._poll()
            self._polled_at = time.monotonic()

    def _poll(self) -> None:
        self.threads = sum(_ask(self._client, "ncores").values())
        if self.threads == 0:
            why = self._connection.delay()
            self._remind("Waiting for workers to join the scheduler" + (f" ({why})." if why else "."))
        self._check_restarts()
        if time.monotonic() - self._advanced_at > PULSE_SECONDS:
            pulses = (when for when, name in _ask(self._client, "events", topic=PULSE_TOPIC) if name == self._name)
            if (newest := max(pulses, default=0)) > self._newest_pulse:
                self._newest_pulse, self._advanced_at = newest, time.monotonic()
        if time.monotonic() - self._active_at > _STUCK_SECONDS / 2:
            self._check_paused()

    def _remind(self, message: str) -> None:
        now = time.monotonic()
        self._warned_at = {text: when for text, when in self._warned_at.items() if now - when < _REMINDER_SECONDS}
        if message not in self._warned_at:
            self._warned_at[message] = now
            _log.warning(message)

    def _check_restarts(self) -> None:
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
        """Raise RunError if every worker is paused and idle, and the run has been stalled for `_STUCK_SECONDS`."""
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
    """Dask pauses a worker at 80% of its memory limit. With no task left to free memory, the worker never resumes."""
    return worker_info["status"] == "paused" and not worker_info["metrics"]["task_counts"].get("executing")
