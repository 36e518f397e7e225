"""Which software and hardware computed a run's tasks, and how much time they took."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


class Origin(NamedTuple):
    """The software and the CPU that computed a task. Every field is None for a task from release 1.0.0 or earlier."""

    release: str | None = None
    fingerprint: str | None = None  # a hash of the source code
    cpu: str | None = None
    engine: str | None = None  # as `--engine` names it
    tier: str | None = None  # also None for an engine in plain Python


@dataclass(frozen=True)
class Effort:
    """The time that a set of tasks took."""

    tasks: int = 0
    seconds: float = 0.0  # the sum of the tasks' times; each task runs on one core
    began: datetime | None = None  # when the first task began; None if no task recorded the time
    ended: datetime | None = None  # when the last task ended; None if no task recorded the time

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
