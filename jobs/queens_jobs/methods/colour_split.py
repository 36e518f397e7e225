"""Count by colour split. A task's bounds each hold one number: a unit of work."""

import random
import time
from collections.abc import Iterator

import numpy as np

from queens_core.colour_split.burnside import classes_by_size
from queens_core.colour_split.model import memory_bytes
from queens_core.colour_split.split import empty_board, split_of
from queens_core.colour_split.terms import load_kernels, terms
from queens_core.colour_split.units import Numbering, new_numbering
from queens_core.puzzle import InputError
from queens_core.regions import Prefix
from queens_core.setup_time import setting_up
from queens_core.squares import SquareTable
from queens_core.sums import Counts, Term
from queens_core.tightening import is_hopeless
from queens_jobs.methods.interface import Method, Sums, default_tasks, square_terms, sums_bytes
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import Frame, Job, Plan, Task
from queens_jobs.model.results import Forecast

_QUICK_SECONDS = 0.7
_SAMPLE_SECONDS = 3
_LONGEST_SAMPLE = 1.5  # seconds for a unit. Past that the model is calibrated on a smaller board.
_STAND_IN_N = 24


class CountByColourSplit:
    def check(self, job: Job) -> None:
        if job.depth is not None:
            raise InputError(f"{job.method} has no prefixes for a depth; set the tasks, or use the lanes engine")

    def cut(self, job: Job) -> Plan:
        numbering, tasks = _new_numbering(job), job.tasks or default_tasks(self.seconds(job))
        if is_hopeless(job.puzzle.masks()):
            return Plan(job, Frame())
        frame = Frame(numbering={"band_height": numbering.band_height})
        if not numbering.bands:
            return Plan(job, frame)
        first_opening, openings = len(numbering.row_set_units), len(numbering.openings)
        edges = [0, *(band.units.stop for band in numbering.bands)]
        work = np.cumsum([0, *numbering.band_seconds(job.counts_squares)])
        # The half-turn search is about a hundredth of the work. A single task does both.
        symmetric = min(openings, tasks - 1, max(2, tasks // 100))
        cuts = np.interp(np.linspace(0, work[-1], tasks - symmetric, endpoint=False), work, edges).astype(np.int64)
        starts = np.unique(cuts).tolist()
        shares = np.diff(np.interp([*starts, first_opening], edges, work)) / work[-1]
        starts += [first_opening + openings * share // symmetric for share in range(symmetric)]
        costs = [int(share * 1e9) + 1 for share in shares] + [10**7 // symmetric for _ in range(symmetric)]
        return Plan(job, frame, ((), *((start,) for start in starts[1:])), tuple(costs))

    def is_bound(self, plan: Plan, bound: Prefix) -> bool:
        return len(bound) == 1 and bound[0] in _numbering(plan.job, plan.frame).units

    def seconds(self, job: Job) -> float:
        return sum(_new_numbering(job).band_seconds(job.counts_squares))

    def is_quick(self, job: Job, engine: str | None) -> bool:
        return self.seconds(job) < _QUICK_SECONDS

    def most_bytes(self, job: Job) -> float:
        return 0

    def memory(self, plan: Plan) -> int:
        numbering = _numbering(plan.job, plan.frame)
        return memory_bytes(numbering.split, numbering.band_height, plan.job.counts_squares)

    def forecast(self, job: Job) -> Forecast:
        numbering, plan, nominal = _new_numbering(job), self.cut(job), self.seconds(job)
        rows = sum(len(band.units) * len(band.odd_rows) for band in numbering.bands) + 2 * len(numbering.openings)
        rows += len(plan) * square_terms(job)
        hours = nominal * _pace(numbering, job.counts_squares) / 3600 if nominal else 0.0
        return Forecast(job.puzzle.n, len(plan), rows, sums_bytes(len(plan), rows), hours, self.memory(plan))

    def share(self, plan: Plan) -> float:
        return plan.share_of_job

    def compute(self, task: Task, engine: str | None) -> Sums:
        return Sums(_terms(task, _numbering(task.job, task.frame)))

    def classes(self, job: Job, counts: Counts, complete: bool) -> dict[int, int] | None:
        if not (complete and job.unique):
            return None
        total, half_turn, quarter_turn = (counts.get(name, 0) for name in ("total", "half_turn", "quarter_turn"))
        try:
            return classes_by_size(job.puzzle.n, total, half_turn, quarter_turn)
        except ArithmeticError as error:
            raise RunError(f"the count is wrong: {error}. `queens verify --recompute` can find the task") from None


def _new_numbering(job: Job) -> Numbering:
    masks = job.puzzle.masks()
    return new_numbering(split_of((0,) * len(masks) if is_hopeless(masks) else masks))


def _numbering(job: Job, frame: Frame) -> Numbering:
    """The plan's own, which need not be the one that a new plan would get."""
    if not frame.numbering and is_hopeless(job.puzzle.masks()):  # it has no units
        return _new_numbering(job)
    if frame.numbering.keys() != {"band_height"}:
        raise InputError(f"the plan is damaged: its numbering should hold band_height alone, not {frame.numbering}")
    return Numbering(split_of(job.puzzle.masks()), frame.numbering["band_height"])


def _terms(task: Task, numbering: Numbering) -> Iterator[list[Term]]:
    with setting_up():  # a process numbers the units once
        end = len(numbering.units)
    units = range(task.start[0] if task.start else 0, task.stop[0] if task.stop else end)
    squares = SquareTable(task.job.puzzle.n) if task.job.counts_squares else None
    yield from terms(numbering, units, squares)
    if squares is not None:
        yield squares.terms(numbering.split.masks, task.index)


def _pace(numbering: Numbering, squares: bool) -> float:
    """This CPU's seconds for one of the model's, from units that are drawn evenly and really run."""
    if sum(numbering.band_seconds(squares)) > _LONGEST_SAMPLE * len(numbering.row_set_units):
        numbering = new_numbering(empty_board(_STAND_IN_N))
    costs, draw, measured, modelled = numbering.band_seconds(squares), random.Random(0), 0.0, 0.0
    sizes = [len(band.units) for band in numbering.bands]
    load_kernels(squares)
    while measured < min(_SAMPLE_SECONDS, sum(costs)):
        band, seconds = draw.choices(list(zip(numbering.bands, costs, strict=True)), sizes)[0]
        # A band's first unit also builds its lists, so take several where units are short.
        length = max(1, min(len(band.units), int(0.05 * len(band.units) / seconds)))
        first, started = draw.randrange(len(band.units) - length + 1), time.thread_time()
        for _ in terms(
            numbering, band.units[first : first + length], SquareTable(numbering.split.n) if squares else None
        ):
            pass
        measured += time.thread_time() - started
        modelled += seconds * length / len(band.units)
    return measured / modelled


METHOD: Method = CountByColourSplit()
