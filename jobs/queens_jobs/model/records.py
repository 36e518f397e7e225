"""What a finished task reports, and the sum of such reports."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from queens_core.regions import Prefix
from queens_jobs.model.job import Plan


class Part(NamedTuple):
    rows: int
    bytes: int
    sha256: str


@dataclass(frozen=True)
class Record:
    task: int
    start: Prefix
    stop: Prefix | None
    counts: dict[str, int]
    part: Part | None
    seconds: float  # without loading libraries and kernels
    worker: str
    elapsed: float = 0.0  # the run's wall time when the driver received this
    merged: bool = False  # it was done in another run, and `elapsed` is by that run's clock


class Ledger:
    """How far a run has come. Holds sums, a flag for each task and each part; never the records themselves."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.done = bytearray(len(plan))
        self.parts: dict[int, Part] = {}
        self.counts: Counter[str] = Counter()
        self.tasks_done = self.cost_done = 0
        self.seconds = 0.0
        self.sealed = False  # its own tasks are done: if it is stored, its manifest is written and every part is there

    def add(self, record: Record) -> None:
        self.done[record.task] = 1
        self.tasks_done += 1
        self.cost_done += self.plan.costs[record.task]
        self.counts.update(record.counts)
        self.seconds = max(self.seconds, record.elapsed)
        if record.part:
            self.parts[record.task] = record.part

    @property
    def share(self) -> float:
        return self.cost_done / self.plan.own_cost if self.plan.own_cost else 1.0

    @property
    def complete(self) -> bool:
        """Whether its sums are those of the whole job."""
        return self.sealed and self.plan.shard is None

    def missing(self) -> list[int]:
        return [task for task in self.plan.own_tasks if not self.done[task]]
