"""`TaskRecord`, which a finished task reports to the driver, and `Ledger`, which adds up those records."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from queens_core.problem import Prefix
from queens_jobs.model.job import Plan
from queens_jobs.model.provenance import Effort, Origin


class Part(NamedTuple):
    rows: int  # Parquet rows: boards for an enumeration, and terms for a count
    bytes: int
    sha256: str


class Progress(NamedTuple):
    share: float  # from 0 to 1, in whatever the reporter can measure, such as cost, solutions, terms or time
    solutions: int | None = None  # the number found so far, if known
    stall: str | None = None  # if no task is advancing, a text that says so


@dataclass(frozen=True)
class TaskRecord:
    """What the journal stores about a finished task."""

    task: int  # the task's number in the plan
    start: Prefix
    stop: Prefix | None  # not included in the task; None means the end of the job
    counts: dict[str, int]  # the task's named sums, such as "total"; see `queens_core.sums`
    part: Part | None  # None if the task wrote no file
    seconds: float  # the task's duration, without the time to load libraries and kernels
    worker: str  # a label for the thread that did the task
    elapsed: float = 0.0  # the run's wall time when the driver received this record
    merged: bool = False  # True if the task was done in another run; `elapsed` is then by that run's clock
    origin: Origin = field(default_factory=Origin)
    ended: datetime | None = None  # by the worker's clock
    rebuilt: bool = False  # True if the journal lacks this record, and it was made from the manifest and the part

    @property
    def effort(self) -> Effort:
        began = self.ended - timedelta(seconds=self.seconds) if self.ended else None
        return Effort(1, self.seconds, began, self.ended)


class Ledger:
    """The running totals of a run's finished tasks. It keeps no records, except those that the journal lacks."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.done = bytearray(len(plan))
        self.parts: dict[int, Part] = {}
        self.counts: Counter[str] = Counter()
        self.efforts: dict[Origin, Effort] = defaultdict(Effort)
        self.rebuilt: list[TaskRecord] = []
        self.tasks_done = self.cost_done = 0
        self.seconds = 0.0
        # True once the run is finished: its own tasks are done and, if the run is stored, its manifest is written and
        # every part is present.
        self.sealed = False

    def add(self, record: TaskRecord) -> None:
        """Add a finished task to the totals. The caller must not add the same task twice."""
        self.done[record.task] = 1
        self.tasks_done += 1
        self.cost_done += self.plan.costs[record.task]
        self.counts.update(record.counts)
        self.seconds = max(self.seconds, record.elapsed)
        self.efforts[record.origin] += record.effort
        if record.part:
            self.parts[record.task] = record.part
        if record.rebuilt:
            self.rebuilt.append(record)

    def add_run(self, other: "Ledger") -> None:
        """Add the totals of another ledger, whose plan may differ only in its shard. No task may be done in both."""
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
        """The fraction of this run's own work that is done, by estimated cost. It is 1 for a shard with no tasks."""
        return self.cost_done / self.plan.own_cost if self.plan.own_cost else 1.0

    @property
    def complete(self) -> bool:
        """Whether the totals cover the whole job: the run is finished, and is not a shard."""
        return self.sealed and self.plan.shard is None

    def missing(self) -> list[int]:
        return [task for task in self.plan.own_tasks if not self.done[task]]
