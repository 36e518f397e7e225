"""Large buffers that outlive a task. Fresh memory costs page faults, and giving it back holds the GIL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

Buffers = TypeVar("Buffers")


class BufferPool(Generic[Buffers]):
    """Keeps as many as were ever in use at once."""

    def __init__(self, make: Callable[[], Buffers]) -> None:
        self._make = make
        self._idle: list[Buffers] = []

    @contextmanager
    def borrow(self) -> Iterator[Buffers]:
        """They come back only from a block that ends normally: whoever stops early may still be reading them."""
        try:
            buffers = self._idle.pop()
        except IndexError:
            buffers = self._make()
        yield buffers
        self._idle.append(buffers)
