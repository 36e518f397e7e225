"""Timing a task without the set-up that a process does only once: importing, and loading or compiling kernels."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class _Spent(threading.local):
    seconds = 0.0


_spent = _Spent()


@contextmanager
def setting_up() -> Iterator[None]:
    """Pause this thread's `work_clock` for the duration of the `with` block."""
    stopped_at = work_clock()
    try:
        yield
    finally:
        _spent.seconds = perf_counter() - stopped_at


def work_clock() -> float:
    """Return a clock reading in seconds: wall time, minus the time that this thread has spent in `setting_up`."""
    return perf_counter() - _spent.seconds
