"""Count by colour split. A task's bounds each hold one number: a unit of work."""

import random
import time
from collections.abc import Iterator

import numpy as np

from queens_core.colour_split.burnside import classes_by_size
from queens_core.colour_split.model import memory_bytes
from queens_core.colour_split.terms import load_kernels, terms
from queens_core.colour_split.units import Numbering, new_numbering, openings
from queens_core.puzzle import InputError
from queens_core.regions import Prefix
from queens_core.sums import Counts
from queens_jobs.methods.interface import SMALL_PART_BYTES, Method, Sums, default_tasks
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import Frame, Job, Plan, Task
from queens_jobs.model.results import Forecast

_QUICK_UP_TO = 18
_SAMPLE_SECONDS = 3
_SAMPLE_UP_TO = 26  # past this n a single row set outlasts the budget, and the model extrapolates
_SUM_BYTES = 10  # for each stored partial sum


class CountByColourSplit:
    def check(self, job: Job) -> None:
        if job.puzzle.constrained or job.depth is not None:
            raise InputError(f"{job.method} counts empty boards, and has no prefixes for a depth; use the lanes engine")

    def cut(self, job: Job) -> Plan:
        numbering, tasks = new_numbering(job.puzzle.n), job.tasks or default_tasks(self.seconds(job))
        first_opening, opening_units = len(numbering.row_set_units), len(openings(numbering.n))
        edges = [0, *(band.units.stop for band in numbering.bands)]
        work = np.cumsum([0, *(band.unit_seconds * len(band.units) for band in numbering.bands)])
        # The half-turn search is about a hundredth of the work. A single task does both.
        symmetric = min(opening_units, tasks - 1, max(2, tasks // 100))
        cuts = np.interp(np.linspace(0, work[-1], tasks - symmetric, endpoint=False), work, edges).astype(np.int64)
        starts = np.unique(cuts).tolist()
        shares = np.diff(np.interp([*starts, first_opening], edges, work)) / work[-1]
        starts += [first_opening + opening_units * share // symmetric for share in range(symmetric)]
        costs = [int(share * 1e9) + 1 for share in shares] + [10**7 // symmetric for _ in range(symmetric)]
        frame = Frame(numbering={"band_height": numbering.band_height})
        return Plan(job, frame, ((), *((start,) for start in starts[1:])), tuple(costs))

    def is_bound(self, plan: Plan, bound: Prefix) -> bool:
        return len(bound) == 1 and bound[0] in _numbering(plan.job, plan.frame).units

    def seconds(self, job: Job) -> float:
        return sum(band.unit_seconds * len(band.units) for band in new_numbering(job.puzzle.n).bands)

    def is_quick(self, job: Job, engine: str | None) -> bool:
        return job.puzzle.n <= _QUICK_UP_TO

    def most_bytes(self, job: Job) -> float:
        return 0

    def memory(self, plan: Plan) -> int:
        return memory_bytes(plan.job.puzzle.n, _numbering(plan.job, plan.frame).band_height)

    def forecast(self, job: Job) -> Forecast:
        n, plan, nominal = job.puzzle.n, self.cut(job), self.seconds(job)
        measured = modelled = 0.0
        for seconds, by_the_model in _time_units(new_numbering(min(n, _SAMPLE_UP_TO))):
            measured, modelled = measured + seconds, modelled + by_the_model
            if measured > min(_SAMPLE_SECONDS, nominal):
                break
        rows = sum(len(band.units) * len(band.odd_rows) for band in new_numbering(n).bands) + 2 * len(openings(n))
        size = rows * _SUM_BYTES + len(plan) * SMALL_PART_BYTES
        return Forecast(n, len(plan), rows, size, nominal * measured / modelled / 3600, self.memory(plan))

    def compute(self, task: Task, engine: str | None) -> Sums:
        numbering = _numbering(task.job, task.frame)
        start, stop = task.start[0] if task.start else 0, task.stop[0] if task.stop else len(numbering.units)
        return Sums(terms(numbering, range(start, stop)))

    def classes(self, job: Job, counts: Counts, complete: bool) -> dict[int, int] | None:
        if not complete:
            return None
        total, half_turn, quarter_turn = (counts.get(name, 0) for name in ("total", "half_turn", "quarter_turn"))
        try:
            return classes_by_size(job.puzzle.n, total, half_turn, quarter_turn)
        except ArithmeticError as error:
            raise RunError(f"the count is wrong: {error}. `queens verify --recompute` can find the task") from None


def _numbering(job: Job, frame: Frame) -> Numbering:
    """The plan's own, which need not be the one that a new plan would get."""
    if frame.numbering.keys() != {"band_height"}:
        raise InputError(f"the plan is damaged: its numbering should hold band_height alone, not {frame.numbering}")
    return Numbering(job.puzzle.n, frame.numbering["band_height"])


def _time_units(numbering: Numbering) -> Iterator[tuple[float, float]]:
    """Run units drawn evenly from all, without end. Yields the measured and the modelled seconds of each draw."""
    draw, sizes = random.Random(0), [len(band.units) for band in numbering.bands]
    load_kernels()
    while True:
        band = draw.choices(numbering.bands, sizes)[0]
        # A band's first unit also builds its lists, so take several where units are short.
        length = max(1, min(len(band.units), int(0.05 / band.unit_seconds)))
        first = draw.randrange(len(band.units) - length + 1)
        started = time.thread_time()
        for _ in terms(numbering, band.units[first : first + length]):
            pass
        yield time.thread_time() - started, band.unit_seconds * length


METHOD: Method = CountByColourSplit()
