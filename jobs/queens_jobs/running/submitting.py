"""Submit calls to a Dask cluster, only a few per thread at a time (the "window"), and retry calls that fail."""

from __future__ import annotations

import pickle
import threading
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
_Reply = tuple[str, Any, str]  # what `worker_entry.answer` returns: a status, a value and the worker's name

ATTEMPTS = 3
# Stop once this many calls have used all their attempts. The cause, such as a full disk, probably affects every call.
_GIVE_UP_AFTER = 5
_WINDOW_FLOOR, _WINDOW_PER_THREAD = 16, 4
_PAUSE_SECONDS = 0.02  # The driver always pauses this long, so that it fetches the results of short calls in batches.
# It then waits until a call ends, but at most this long. On a local cluster, each waking takes the GIL from the tasks.
_WAIT_SECONDS = 0.25


@dataclass(frozen=True)
class _Attempt(Generic[Item]):
    item: Item
    number: int = 1


def run_calls(
    connection: Connection, function: Callable[[Item], Result], items: Iterable[Item], marker: Marker | None
) -> Generator[list[Result]]:
    """Call `function` on each item on the cluster, and yield lists of the results as they arrive, in any order.

    A list is yielded several times a second, so it is often empty. Close the generator to cancel the remaining calls.

    Each call gets `ATTEMPTS` attempts. If all of them fail, the other calls continue, and RunError is raised at the
    end, or as soon as `_GIVE_UP_AFTER` calls have failed in this way. A worker that fails the checks of `checked_call`,
    such as not seeing the `marker` file, raises RunError at once.
    """
    client, group, serial = connection.client, f"queens-{uuid.uuid4().hex}", count()
    fresh = map(_Attempt, items)
    retries: deque[_Attempt[Item]] = deque()
    running: dict[Future, _Attempt[Item]] = {}
    failures: list[str] = []
    monitor = WorkerMonitor(client)
    some_ended = threading.Event()
    try:
        while len(failures) < _GIVE_UP_AFTER:
            window = max(_WINDOW_FLOOR, _WINDOW_PER_THREAD * monitor.threads())
            room = max(0, window - len(running))
            batch = [retries.popleft() for _ in range(min(room, len(retries)))]
            batch += islice(fresh, room - len(batch))
            if batch:
                payloads = [checked_call(marker, partial(function, attempt.item)) for attempt in batch]
                # Every attempt needs a new key, because Dask would answer a reused key with the old result.
                keys = [(group, next(serial)) for _ in batch]
                futures = client.map(pickle.loads, payloads, key=keys, pure=False)
                running.update(zip(futures, batch, strict=True))
                for future in futures:
                    future.add_done_callback(lambda _: some_ended.set())
            if not running:
                break
            connection.maintain()
            time.sleep(_PAUSE_SECONDS)
            some_ended.wait(_WAIT_SECONDS)
            some_ended.clear()  # before the futures are examined, so that a call that ends meanwhile is not missed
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
    """Return a (future, reply) pair for each future that has ended. A crashed or cancelled call gets a FAILED reply.

    A reply is (status, value, worker name), as `worker_entry.answer` returns it. A future whose result cannot be
    fetched is left out. Raise RunError if the connection to the scheduler is lost and no result was fetched.
    """
    ended = [future for future in futures if future.status in ("finished", "error", "cancelled")]
    finished = [future for future in ended if future.status == "finished"]
    replies = {}
    with suppress(Exception):  # if a result is lost in transit, the future's status will show what happened
        replies = dict(zip(finished, client.gather(finished), strict=True)) if finished else {}
    if client.status != "running" and not replies:
        raise RunError("lost the connection to the scheduler; start it again, or choose another")
    for future in ended:
        if future.status == "error":  # in practice, the error is Dask's KilledWorker
            replies[future] = FAILED, cause(future.exception()), "a worker that died"
        elif future.status == "cancelled":
            replies.setdefault(future, (FAILED, "the scheduler cancelled it", "no worker"))
    return list(replies.items())
