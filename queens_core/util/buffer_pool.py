"""Reusing large buffers between tasks. New memory costs page faults, and freeing memory holds the GIL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

Buffers = TypeVar("Buffers")


class BufferPool(Generic[Buffers]):
    """A pool of buffers, which calls `make` whenever none is idle.

    Idle buffers are never freed, so the pool can keep as many as were ever in use at the same time.
    """

    def __init__(self, make: Callable[[], Buffers]) -> None:
        self._make = make
        self._idle: list[Buffers] = []

    @contextmanager
    def borrow(self) -> Iterator[Buffers]:
        """Lend buffers for the duration of a `with` block.

        The buffers return to the pool only if the block ends normally. A caller that stops early, for example by
        closing a generator, may still be reading them.
        """
        try:
            buffers = self._idle.pop()
        except IndexError:
            buffers = self._make()
        yield buffers
        self._idle.append(buffers)
