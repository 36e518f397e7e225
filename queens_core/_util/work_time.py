"""Telling the work of a task from what a process does only once: importing, and loading or compiling kernels."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class _Spent(threading.local):
    seconds = 0.0


_spent = _Spent()


@contextmanager
def setting_up() -> Iterator[None]:
    """This thread's `work_clock` stands still meanwhile."""
    stopped_at = work_clock()
    try:
        yield
    finally:
        _spent.seconds = perf_counter() - stopped_at


def work_clock() -> float:
    """Wall time in seconds, less what this thread has spent setting up."""
    return perf_counter() - _spent.seconds
