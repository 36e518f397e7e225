"""Submit calls to a Dask cluster, only a few per thread at a time (the "window"), and retry calls that fail."""

from __future__ import annotations

import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from queens_jobs.model.errors import RunError, first_few
from queens_jobs.running.monitor import Monitor
from queens_jobs.running.transport import CUT_OFF, Transport, checked_call
from queens_jobs.running.worker import Marker
from queens_jobs.running.worker_entry import DONE, UNFIT

if TYPE_CHECKING:
    from queens_jobs.clusters.interface import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

ATTEMPTS = 3
# Stop once this many calls have used all their attempts. The cause, such as a full disk, probably affects every call.
_GIVE_UP_AFTER = 5
_WINDOW_FLOOR, _WINDOW_PER_THREAD = 16, 4
_PAUSE_SECONDS = 0.02  # The driver always pauses this long, so that it handles short calls in batches.
# It then waits until a call ends, but at most this long. On a local cluster, each waking takes the GIL from the tasks.
_WAIT_SECONDS = 0.25


@dataclass(frozen=True)
class _Attempt(Generic[Item]):
    item: Item
    number: int = 1


class Round(NamedTuple, Generic[Result]):
    """The results that have arrived since the last round, and what to tell the user if no task is advancing."""

    results: list[Result]
    stall: str | None


def run_calls(
    connection: Connection, function: Callable[[Item], Result], items: Iterable[Item], marker: Marker | None
) -> Generator[Round[Result]]:
    """Call `function` on each item on the cluster, and yield the results as they arrive, in any order.

    A round is yielded several times a second, whatever the cluster does. Close the generator to cancel the remaining
    calls. If a call fails in every attempt, the others continue, and RunError is raised at the end. An unfit worker
    raises RunError at once.
    """
    fresh, running = map(_Attempt, items), 0
    retries: deque[_Attempt[Item]] = deque()
    failures: list[str] = []
    with closing(Transport[_Attempt[Item]](connection.client)) as transport:
        monitor = Monitor(connection, transport.name)
        while len(failures) < _GIVE_UP_AFTER:
            monitor.check()
            room = max(0, max(_WINDOW_FLOOR, _WINDOW_PER_THREAD * monitor.threads) - running)
            batch = [retries.popleft() for _ in range(min(room, len(retries)))]
            batch += islice(fresh, room - len(batch))
            if not (running or batch):
                break
            if batch:
                transport.send(batch, [checked_call(marker, partial(function, attempt.item)) for attempt in batch])
                running += len(batch)
            time.sleep(_PAUSE_SECONDS)
            results, unfit = [], []
            for attempt, (status, value, worker) in transport.receive(_WAIT_SECONDS):
                running -= 1
                if status == DONE:
                    results.append(pickle.loads(value))
                    monitor.note_result()
                elif status == UNFIT:
                    unfit.append(f"{worker} {value}")
                elif status == CUT_OFF:
                    retries.append(attempt)
                elif attempt.number < ATTEMPTS:
                    retries.append(_Attempt(attempt.item, attempt.number + 1))
                else:
                    failures.append(f"{attempt.item} failed {ATTEMPTS} times, last on {worker}: {value}")
            yield Round(results, monitor.stall())
            if unfit:
                raise RunError(unfit[0])
    if failures:
        raise RunError(first_few(failures))
