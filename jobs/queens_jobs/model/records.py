"""What a finished task reports, and the sum of such reports."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from queens_core.problem import Prefix
from queens_jobs.model.job import Plan
from queens_jobs.model.provenance import Effort, Origin


class Part(NamedTuple):
    rows: int
    bytes: int
    sha256: str


class Progress(NamedTuple):
    share: float  # by cost
    solutions: int | None = None


@dataclass(frozen=True)
class TaskRecord:
    task: int
    start: Prefix
    stop: Prefix | None
    counts: dict[str, int]
    part: Part | None
    seconds: float  # without loading libraries and kernels
    worker: str
    elapsed: float = 0.0  # the run's wall time when the driver received this
    merged: bool = False  # it was done in another run, and `elapsed` is by that run's clock
    origin: Origin = field(default_factory=Origin)
    ended: datetime | None = None  # by the worker's clock

    @property
    def effort(self) -> Effort:
        began = self.ended - timedelta(seconds=self.seconds) if self.ended else None
        return Effort(1, self.seconds, began, self.ended)


class Ledger:
    """How far a run has come. Holds sums, a flag for each task and each part; never the records themselves."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.done = bytearray(len(plan))
        self.parts: dict[int, Part] = {}
        self.counts: Counter[str] = Counter()
        self.efforts: dict[Origin, Effort] = defaultdict(Effort)
        self.tasks_done = self.cost_done = 0
        self.seconds = 0.0
        self.sealed = False  # its own tasks are done: if it is stored, its manifest is written and every part is there

    def add(self, record: TaskRecord) -> None:
        self.done[record.task] = 1
        self.tasks_done += 1
        self.cost_done += self.plan.costs[record.task]
        self.counts.update(record.counts)
        self.seconds = max(self.seconds, record.elapsed)
        self.efforts[record.origin] += record.effort
        if record.part:
            self.parts[record.task] = record.part

    def add_run(self, other: "Ledger") -> None:
        """The other has the same plan but for its shard, and no finished task in common with this one."""
        for task in other.plan.own_tasks:
            self.done[task] |= other.done[task]
        self.tasks_done += other.tasks_done
        self.cost_done += other.cost_done
        self.counts.update(other.counts)
        self.seconds = max(self.seconds, other.seconds)
        self.parts |= other.parts
        for origin, effort in other.efforts.items():
            self.efforts[origin] += effort

    @property
    def effort(self) -> Effort:
        return sum(self.efforts.values(), Effort())

    @property
    def share(self) -> float:
        return self.cost_done / self.plan.own_cost if self.plan.own_cost else 1.0

    @property
    def complete(self) -> bool:
        """Whether its sums are those of the whole job."""
        return self.sealed and self.plan.shard is None

    def missing(self) -> list[int]:
        return [task for task in self.plan.own_tasks if not self.done[task]]
