"""Read several pieces of input on background threads, and yield their items in order, in bounded memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from queue import SimpleQueue
from threading import Event, Semaphore
from typing import Any, Generic, TypeVar

Piece = TypeVar("Piece")
Item = TypeVar("Item")
_ITEMS_AHEAD = 16  # How many items of one piece may wait in its queue.
_END = object()  # Follows a piece's last item in its queue, even if reading failed.


class _Reading(Generic[Item]):
    """One piece of input, whose `items` a thread of `pool` puts in `queue` until they end or `stopped` is set.

    The consumer must release `room` for each item that it takes. `future` holds any error from reading.
    """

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
    """Yield `(index of the piece, item)` for each item of `read(piece)`, for each piece in order.

    Up to `threads` pieces are read at once, ahead of the consumer. `read` must be lazy, as a generator function is,
    because it is called on the consumer's thread and only iterated in the background. An error in reading a piece is
    raised when the consumer reaches it. Closing this generator stops the threads.
    """
    pool, stopped = ThreadPoolExecutor(threads, "queens-read"), Event()
    # The pool starts the pieces in order, so the piece that the consumer is waiting for always has a thread.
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
