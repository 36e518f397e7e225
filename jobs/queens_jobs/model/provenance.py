"""What made a run, and at what cost."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


class Origin(NamedTuple):
    """What did a task. All of it is None if release 1.0.0 or an earlier one did."""

    release: str | None = None
    fingerprint: str | None = None  # of the source
    cpu: str | None = None
    engine: str | None = None  # as `--engine` names it
    tier: str | None = None  # None too for an engine in plain Python


@dataclass(frozen=True)
class Effort:
    """Of some tasks."""

    tasks: int = 0
    seconds: float = 0.0  # each on one core
    began: datetime | None = None  # the first of them
    ended: datetime | None = None  # the last

    @property
    def core_hours(self) -> float:
        return self.seconds / 3600

    def __add__(self, other: "Effort") -> "Effort":
        return Effort(
            self.tasks + other.tasks,
            self.seconds + other.seconds,
            min(filter(None, (self.began, other.began)), default=None),
            max(filter(None, (self.ended, other.ended)), default=None),
        )
