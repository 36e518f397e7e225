"""Reusing large buffers between tasks. New memory costs page faults, and freeing memory holds the GIL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

Buffers = TypeVar("Buffers")


class BufferPool(Generic[Buffers]):
    """A pool of buffers, which calls `make` whenever none is idle. Idle buffers are never freed."""

    def __init__(self, make: Callable[[], Buffers]) -> None:
        self._make = make
        self._idle: list[Buffers] = []

    @contextmanager
    def borrow(self) -> Iterator[Buffers]:
        """Lend buffers for a `with` block.

        They return to the pool only if the block ends normally, since a caller that stops early may still read them.
        """
        try:
            buffers = self._idle.pop()
        except IndexError:
            buffers = self._make()
        yield buffers
        self._idle.append(buffers)
