"""What this process is busy with while no work is being done, for a progress display to show."""

from collections.abc import Iterator
from contextlib import contextmanager

_activities: list[str] = []


@contextmanager
def doing(activity: str) -> Iterator[None]:
    _activities.append(activity)
    try:
        yield
    finally:
        _activities.remove(activity)


def current_activity() -> str | None:
    return next(iter(_activities), None)
