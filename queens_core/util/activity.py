"""Recording what keeps this process from its tasks, such as compiling, so that a progress display can show it."""

from collections.abc import Iterator
from contextlib import contextmanager

_activities: list[str] = []


@contextmanager
def doing(activity: str) -> Iterator[None]:
    """Record an activity, such as "compiling the search", for the duration of the `with` block."""
    _activities.append(activity)
    try:
        yield
    finally:
        _activities.remove(activity)


def current_activity() -> str | None:
    """Return the oldest activity that is still in progress in any thread, or None if there is none."""
    return next(iter(_activities), None)
