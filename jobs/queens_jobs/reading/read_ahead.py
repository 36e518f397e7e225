"""Read several pieces on threads, and give what they hold in order, in bounded memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from queue import SimpleQueue
from threading import Event, Semaphore
from typing import Any, Generic, TypeVar

Piece = TypeVar("Piece")
Item = TypeVar("Item")
_ITEMS_AHEAD = 16  # of each piece
_END = object()


class _Reading(Generic[Item]):
    def __init__(self, index: int, pool: ThreadPoolExecutor, items: Iterable[Item], stopped: Event) -> None:
        self.index, self.room = index, Semaphore(_ITEMS_AHEAD)
        self.queue: SimpleQueue[Any] = SimpleQueue()
        self.future = pool.submit(self._fill, items, stopped)

    def _fill(self, items: Iterable[Item], stopped: Event) -> None:
        try:
            for item in items:
                self.room.acquire()
                if stopped.is_set():
                    return
                self.queue.put(item)
        finally:
            self.queue.put(_END)


def read_ahead(
    read: Callable[[Piece], Iterable[Item]], pieces: Iterable[Piece], threads: int
) -> Generator[tuple[int, Item]]:
    """Each item, after the index of its piece. `read` must be lazy. Closing this stops the threads."""
    pool, stopped = ThreadPoolExecutor(threads, "queens-read"), Event()
    # Pieces begin in their order, so the one that is awaited always has a thread.
    waiting = (_Reading(index, pool, read(piece), stopped) for index, piece in enumerate(pieces))
    ahead = deque(islice(waiting, 2 * threads))
    try:
        while ahead:
            first = ahead[0]
            while (item := first.queue.get()) is not _END:
                first.room.release()
                yield first.index, item
            first.future.result()
            ahead.popleft()
            ahead.extend(islice(waiting, 1))
    finally:
        stopped.set()
        for reading in ahead:
            reading.room.release()
        pool.shutdown(cancel_futures=True)
