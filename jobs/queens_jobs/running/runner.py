"""Run calls on a Dask cluster through a bounded window, with checks on the workers and bounded retries."""

from __future__ import annotations

import logging
import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import count, islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from queens_jobs.model.errors import RunError, cause
from queens_jobs.running.worker import DONE, FAILED, UNFIT, Marker, release

if TYPE_CHECKING:
    from distributed import Client, Future, Worker

Item = TypeVar("Item")
Result = TypeVar("Result")
_Reply = tuple[str, Any, str]  # a status, its value and the worker; no class of ours, which a scheduler may lack

ATTEMPTS = 3
_GIVE_UP_AFTER = 5  # this many tasks out of attempts point to a fault that all would meet, like a full disk
_WINDOW_FLOOR, _WINDOW_PER_THREAD = 16, 4
_POLL_SECONDS, _CENSUS_SECONDS, _REMINDER_SECONDS = 0.02, 2, 60
_log = logging.getLogger("queens")


@dataclass(frozen=True)
class _Attempt(Generic[Item]):
    item: Item
    number: int = 1


def _entry_point() -> Callable[..., _Reply]:
    """A local function is pickled by value, so the scheduler and a bare worker load it without this package."""
    expected, unfit = release(), UNFIT

    def queens(payload: bytes, dask_worker: Worker | None = None) -> _Reply:
        here = dask_worker or import_module("distributed").get_worker()
        name = f"worker {here.address}" + ("" if here.name == here.address else f" ({here.name})")
        try:
            worker = import_module("queens_jobs.running.worker")
            found = worker.release()
        except ImportError as error:
            return unfit, f"cannot import queens ({error}). Install the driver's release of it there", name
        if found != expected:
            return unfit, f"has {found}, but the driver has {expected}. Install the same there", name
        status, value = worker.execute(payload)
        return status, value, name

    return queens


def check_workers(client: Client, marker: Marker | None) -> None:
    """Refuse unfit workers before any work starts. Every call repeats the check, for those that join later."""
    replies = client.run(_entry_point(), pickle.dumps((marker, None)), on_error="ignore")
    if problems := [f"{name} {problem}" for status, problem, name in replies.values() if status == UNFIT]:
        raise RunError(_first_few(problems))


def run_calls(
    client: Client, function: Callable[[Item], Result], items: Iterable[Item], marker: Marker | None
) -> Generator[list[Result]]:
    """Yield the results that have arrived, in any order and many times a second: so often there are none.

    A call that keeps failing does not stop the others; it is reported after them. Close this to cancel the rest.
    """
    entry, group, serial = _entry_point(), f"queens-{uuid.uuid4().hex}", count()
    fresh = map(_Attempt, items)
    retries: deque[_Attempt[Item]] = deque()
    running: dict[Future, _Attempt[Item]] = {}
    failures: list[str] = []
    threads = _thread_census(client)
    try:
        while len(failures) < _GIVE_UP_AFTER:
            room = max(0, max(_WINDOW_FLOOR, _WINDOW_PER_THREAD * next(threads)) - len(running))
            batch = [retries.popleft() for _ in range(min(room, len(retries)))]
            if batch := batch + list(islice(fresh, room - len(batch))):
                payloads = [pickle.dumps((marker, partial(function, attempt.item))) for attempt in batch]
                # A key that was used before would bring back its old result.
                keys = [(group, next(serial)) for _ in batch]
                running.update(zip(client.map(entry, payloads, key=keys, pure=False), batch, strict=True))
            if not running:
                break
            time.sleep(_POLL_SECONDS)
            results, unfit = [], []
            for future, (status, value, worker) in _collect(client, running):
                attempt = running.pop(future)
                future.release()
                if status == DONE:
                    results.append(pickle.loads(value))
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
        raise RunError(_first_few(failures))


def _first_few(problems: list[str]) -> str:
    if len(problems) > 3:
        problems = [*problems[:3], f"and {len(problems) - 3} more"]
    return "\n".join(problems)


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


def _thread_census(client: Client) -> Iterator[int]:
    """The number of worker threads, asked for now and then. Says so when there are none."""
    threads, asked, reminded = 0, -float("inf"), -float("inf")
    while True:
        if time.monotonic() - asked > _CENSUS_SECONDS and client.status == "running":
            with suppress(OSError, TimeoutError):
                threads = sum(client.sync(client.scheduler.ncores, callback_timeout=_CENSUS_SECONDS).values())
            asked = time.monotonic()
            if threads == 0 and asked - reminded > _REMINDER_SECONDS:
                _log.warning("Waiting for workers to join the scheduler.")
                reminded = asked
        yield threads
