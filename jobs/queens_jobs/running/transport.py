"""Carry calls to the workers of a Dask cluster, and their replies back, without ever making the driver wait."""

from __future__ import annotations

import inspect
import pickle
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from queens_core.util.lazy import Library
from queens_jobs.model.errors import cause
from queens_jobs.running import worker_entry
from queens_jobs.running.worker import Marker, release
from queens_jobs.running.worker_entry import FAILED

if TYPE_CHECKING:
    import asyncio

    from distributed import Client, Future
else:
    asyncio = Library("asyncio")  # work that starts no cluster does not wait for this import

Tag = TypeVar("Tag")
CUT_OFF = "cut off"  # the status of a call that Dask cancelled because the driver lost its connection
_REFETCH_SECONDS = 0.5


class Reply(NamedTuple):
    """What `worker_entry.answer` returns, or the same for a call that never got that far."""

    status: str
    value: Any
    worker: str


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
    """Return a pickle that, when a worker loads it, checks the worker and then runs `call`, unless that is None."""
    return pickle.dumps(_CheckedCall(pickle.dumps((marker, call))))


class Transport(Generic[Tag]):
    """Sends calls through a Dask client. Each call has a tag, and gets exactly one reply.

    Futures are touched only on the client's event loop. There, a reconnection cannot come in the middle of a
    submission, and a result that was lost with its worker is awaited without holding up the others.
    """

    def __init__(self, client: Client) -> None:
        self.name = f"queens-{uuid.uuid4().hex}"  # the first item of every key
        self._client, self._serial = client, count()
        self._replies: SimpleQueue[tuple[Tag, Reply]] = SimpleQueue()
        self._awaited: dict[Future, asyncio.Task[None]] = {}

    def send(self, tags: Sequence[Tag], calls: Sequence[bytes]) -> None:
        """Submit `calls`, which `checked_call` made."""
        self._client.loop.add_callback(self._submit, tags, calls)

    def receive(self, seconds: float) -> list[tuple[Tag, Reply]]:
        """Return the replies that have arrived, after waiting up to `seconds` for the first."""
        replies: list[tuple[Tag, Reply]] = []
        with suppress(Empty):
            while True:
                replies.append(self._replies.get(timeout=0 if replies else seconds))
        return replies

    def close(self) -> None:
        """Cancel the calls that have not ended."""
        with suppress(RuntimeError):  # the loop of a closed client has stopped
            self._client.loop.add_callback(self._release)

    def _submit(self, tags: Sequence[Tag], calls: Sequence[bytes]) -> None:
        keys = [(self.name, next(self._serial)) for _ in calls]  # Dask would answer a reused key with the old result
        try:
            futures = self._client.map(pickle.loads, calls, key=keys, pure=False)
        except Exception as error:
            for tag in tags:
                self._replies.put((tag, Reply(FAILED, cause(error), "no worker")))
            return
        for tag, future in zip(tags, futures, strict=True):
            self._awaited[future] = asyncio.create_task(self._deliver(tag, future))

    async def _deliver(self, tag: Tag, future: Future) -> None:
        self._replies.put((tag, await _reply_to(future)))
        del self._awaited[future]
        future.release()

    def _release(self) -> None:
        for future in self._awaited:  # this ends its task too; cancelling a task would break a fetch that others share
            future.release()


async def _reply_to(future: Future) -> Reply:
    while True:
        try:
            return Reply(*await future)
        except Exception as error:
            if future.status == "error":  # in practice, the error is Dask's KilledWorker
                return Reply(FAILED, cause(error), "a worker that died")
            if future.status == "cancelled" or future.client.status == "closed":
                is_cut_off = getattr(error, "reason", None) == "scheduler-connection-lost"
                return Reply(CUT_OFF if is_cut_off else FAILED, "the scheduler cancelled it", "no worker")
        await asyncio.sleep(_REFETCH_SECONDS)  # only the fetch has failed
