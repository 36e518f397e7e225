"""Run calls on a Dask cluster through a bounded window, with bounded retries."""

from __future__ import annotations

import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from queens_jobs.model.errors import RunError, cause, first_few
from queens_jobs.running.health import WorkerMonitor, checked_call
from queens_jobs.running.worker import Marker
from queens_jobs.running.worker_entry import DONE, FAILED, UNFIT

if TYPE_CHECKING:
    from distributed import Client, Future

    from queens_jobs.clusters.interface import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")
_Reply = tuple[str, Any, str]  # of `worker_entry.answer`

ATTEMPTS = 3
_GIVE_UP_AFTER = 5  # this many tasks out of attempts point to a fault that all would meet, like a full disk
_WINDOW_FLOOR, _WINDOW_PER_THREAD = 16, 4
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class _Attempt(Generic[Item]):
    item: Item
    number: int = 1


def run_calls(
    connection: Connection, function: Callable[[Item], Result], items: Iterable[Item], marker: Marker | None
) -> Generator[list[Result]]:
    """Yield the results that have arrived, in any order and many times a second: so often there are none.

    A call that keeps failing does not stop the others; it is reported after them. Close this to cancel the rest.
    """
    client, group, serial = connection.client, f"queens-{uuid.uuid4().hex}", count()
    fresh = map(_Attempt, items)
    retries: deque[_Attempt[Item]] = deque()
    running: dict[Future, _Attempt[Item]] = {}
    failures: list[str] = []
    monitor = WorkerMonitor(client)
    try:
        while len(failures) < _GIVE_UP_AFTER:
            room = max(0, max(_WINDOW_FLOOR, _WINDOW_PER_THREAD * monitor.threads()) - len(running))
            batch = [retries.popleft() for _ in range(min(room, len(retries)))]
            if batch := batch + list(islice(fresh, room - len(batch))):
                payloads = [checked_call(marker, partial(function, attempt.item)) for attempt in batch]
                # A key that was used before would bring back its old result.
                keys = [(group, next(serial)) for _ in batch]
                running.update(zip(client.map(pickle.loads, payloads, key=keys, pure=False), batch, strict=True))
            if not running:
                break
            connection.maintain()
            time.sleep(_POLL_SECONDS)
            results, unfit = [], []
            for future, (status, value, worker) in _collect(client, running):
                attempt = running.pop(future)
                future.release()
                if status == DONE:
                    results.append(pickle.loads(value))
                    monitor.note_result()
                elif status == UNFIT:
                    unfit.append(f"{worker} {value}")
                elif attempt.number < ATTEMPTS:
                    retries.append(_Attempt(attempt.item, attempt.number + 1))
                else:
                    failures.append(f"{attempt.item} failed {ATTEMPTS} times, last on {worker}: {value}")
            yield results
            if unfit:
                raise RunError(unfit[0])
    finally:
        for future in running:
            future.release()
    if failures:
        raise RunError(first_few(failures))


def _collect(client: Client, futures: Iterable[Future]) -> list[tuple[Future, _Reply]]:
    """The outcomes of the futures that have ended."""
    ended = [future for future in futures if future.status in ("finished", "error", "cancelled")]
    finished = [future for future in ended if future.status == "finished"]
    replies = {}
    with suppress(Exception):  # a result was lost on the way; the futures' states tell the rest
        replies = dict(zip(finished, client.gather(finished), strict=True)) if finished else {}
    if client.status != "running" and not replies:
        raise RunError("lost the connection to the scheduler; start it again, or choose another")
    for future in ended:
        if future.status == "error":  # in practice, KilledWorker
            replies[future] = FAILED, cause(future.exception()), "a worker that died"
        elif future.status == "cancelled":
            replies.setdefault(future, (FAILED, "the scheduler cancelled it", "no worker"))
    return list(replies.items())
