"""What the colour split, the rings and the chains share: cutting, forecasting and computing a count by units.

A task is a range of units, so each bound in a plan holds a single number instead of a prefix. The units of the row sets
come first. On an empty board they are followed by the *openings*: the units of the search for solutions that a rotation
by 180 degrees leaves unchanged.
"""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np

from queens_core.colour_split.burnside import classes_by_size
from queens_core.colour_split.units import BaseNumbering
from queens_core.problem import InputError, Prefix, Problem
from queens_core.squares import SquareTable
from queens_core.sums import Counts, Term, add_up
from queens_core.util.work_time import setting_up
from queens_jobs.methods.interface import Report, Sums, default_tasks, no_report, square_terms, sums_bytes
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import Job, Ordering, Plan, Task
from queens_jobs.model.records import Progress
from queens_jobs.model.results import Forecast
from queens_jobs.model.work import Work

BY_COLOUR = (
    "A queen on a white square never shares a diagonal with a queen on a black square. So for each choice of the rows "
    "whose queens stand on white, the placements of the two colours are counted separately and then multiplied. "
    "Each choice gives one stored number, called a <em>term</em>. A term is weighted so that it also counts the "
    "reflections of its choice, and the terms add up to the total."
)
Numbered = TypeVar("Numbered", bound=BaseNumbering[Any])

_SAMPLE_SECONDS = 3, 12  # A forecast runs a hundredth of the job, but keeps within these two times.
_SAMPLED_SECONDS = 0.03  # the least work to time in one band, as predicted by the cost model
_LONGEST_UNIT = 0.5  # If the mean unit takes more seconds than this, a forecast times the `stand_in` instead.
_GOLDEN_SECTION = (5**0.5 - 1) / 2  # Multiples of this, modulo 1, are evenly spread however many are taken.


class CountByUnits(ABC, Generic[Numbered]):
    """The part of `interface.Method` that these methods share. A subclass numbers and computes the units."""

    plain_term: str | None = "colour_split_term"
    warm_up = Problem(6)  # a tiny count that loads all the kernels before a forecast times anything
    stand_in = Problem(24)

    @abstractmethod
    def new_ordering(self, problem: Problem) -> Ordering:
        """Return the parameters that this release uses to number the units of a new plan for the problem."""

    @abstractmethod
    def numbering(self, problem: Problem, ordering: Ordering) -> Numbered:
        """Return the numbering that a plan's `ordering` describes, or raise InputError. A new plan's may differ."""

    @abstractmethod
    def terms(self, numbering: Numbered, units: range, squares: SquareTable | None) -> Iterator[list[Term]]:
        """Compute the units and yield their terms in lists. If `squares` is given, add the counts by square to it."""

    @abstractmethod
    def row_sets(self, numbering: Numbered, units: range) -> Iterator[int]:
        """Yield, as bit masks, the row sets for which `terms` yields a term, in the same order."""

    @abstractmethod
    def memory(self, plan: Plan) -> int: ...

    def check(self, job: Job) -> None:
        if job.depth is not None:
            raise InputError(f"{job.method} has no prefixes, so --depth does not apply; use --tasks, or --engine lanes")

    def cut(self, job: Job) -> Plan:
        numbering, ordering = self._new_numbering(job.problem), self.new_ordering(job.problem)
        if not numbering.bands:
            return Plan(job, ordering)
        band_costs = numbering.band_seconds(job.counts_squares)
        tasks = job.tasks or default_tasks(sum(band_costs))
        first_opening, openings = len(numbering.row_set_units), len(numbering.openings)
        edges = [0, *(band.units.stop for band in numbering.bands)]
        work = np.cumsum([0, *band_costs])
        # The search for symmetric solutions is about a hundredth of the work, and gets tasks of its own at the end. If
        # the plan has only one task, that task does everything.
        symmetric_tasks = min(openings, tasks - 1, max(2, tasks // 100))
        cuts = np.interp(np.linspace(0, work[-1], tasks - symmetric_tasks, endpoint=False), work, edges).astype(
            np.int64
        )
        starts = np.unique(cuts).tolist()
        shares = np.diff(np.interp([*starts, first_opening], edges, work)) / work[-1]
        starts += [first_opening + openings * share // symmetric_tasks for share in range(symmetric_tasks)]
        costs = [int(share * 1e9) + 1 for share in shares] + [10**7 // symmetric_tasks for _ in range(symmetric_tasks)]
        return Plan(job, ordering, ((), *((start,) for start in starts[1:])), tuple(costs))

    def is_bound(self, plan: Plan, bound: Prefix) -> bool:
        return len(bound) == 1 and bound[0] in self.numbering(plan.job.problem, plan.ordering).units

    def seconds(self, job: Job) -> float:
        return sum(self._new_numbering(job.problem).band_seconds(job.counts_squares))

    def work(self, job: Job, engine: str | None) -> Work:
        return Work(self.seconds(job))

    def most_bytes(self, job: Job) -> float:
        return 0

    def forecast(self, job: Job, report: Report = no_report) -> Forecast:
        numbering, plan = self._new_numbering(job.problem), self.cut(job)
        nominal = sum(numbering.band_seconds(job.counts_squares))
        rows = numbering.row_sets + 2 * len(numbering.openings) + len(plan) * square_terms(job)
        hours = nominal * self._pace(numbering, job.counts_squares, report) / 3600 if nominal else 0.0
        return Forecast(job.problem.n, len(plan), rows, sums_bytes(len(plan), rows), hours, self.memory(plan))

    def share(self, plan: Plan) -> float:
        return plan.share_of_job

    def compute(self, task: Task, engine: str | None) -> Sums:
        numbering, found = self.numbering(task.job.problem, task.ordering), list[Term]()
        expected = cache(lambda: len(self.pieces(task)))

        def terms() -> Iterator[list[Term]]:
            for some in self._task_terms(task, numbering):
                found.extend(some)
                yield some

        return Sums(terms(), lambda: Progress(len(found) / max(1, expected()), add_up(found).get("total", 0)))

    def pieces(self, task: Task) -> list[tuple[str, int]]:
        problem = task.job.problem
        numbering = self.numbering(problem, task.ordering)
        units = _units_of(task, numbering)
        pieces = [("total", rows) for rows in self.row_sets(numbering, units)]
        pieces += [(name, index) for index in numbering.openings_in(units) for name in ("half_turn", "quarter_turn")]
        if task.job.counts_squares:
            pieces += [(term.name, term.piece) for term in SquareTable(problem.n).terms(problem.masks(), task.index)]
        return pieces

    def classes(self, job: Job, counts: Counts, complete: bool) -> dict[int, int] | None:
        if not (complete and job.unique):
            return None
        total, half_turn, quarter_turn = (counts.get(name, 0) for name in ("total", "half_turn", "quarter_turn"))
        try:
            return classes_by_size(job.problem.n, total, half_turn, quarter_turn)
        except ArithmeticError as error:
            raise RunError(f"the count is wrong: {error}. `queens verify --recompute` can find the task") from None

    def _new_numbering(self, problem: Problem) -> Numbered:
        return self.numbering(problem, self.new_ordering(problem))

    def _task_terms(self, task: Task, numbering: Numbered) -> Iterator[list[Term]]:
        squares = SquareTable(task.job.problem.n) if task.job.counts_squares else None
        yield from self.terms(numbering, _units_of(task, numbering), squares)
        if squares is not None:
            yield squares.terms(task.job.problem.masks(), task.index)

    def _pace(self, numbering: Numbered, squares: bool, report: Report) -> float:
        """Time a few evenly spaced units, and return measured seconds divided by predicted seconds."""
        if sum(numbering.band_seconds(squares)) > _LONGEST_UNIT * len(numbering.row_set_units):
            numbering = self._new_numbering(self.stand_in)
        small = self._new_numbering(self.warm_up)
        self._thread_seconds(small, small.units, squares)
        costs = numbering.band_seconds(squares)
        work, draw, paces, started = np.cumsum(costs), random.Random(0), list[float](), time.thread_time()
        budget = min(work[-1], np.clip(work[-1] / 100, *_SAMPLE_SECONDS))
        while not paces or time.thread_time() - started < budget:
            index = int(np.searchsorted(work, (0.5 + len(paces) * _GOLDEN_SECTION) % 1 * work[-1]))
            units, unit_seconds = numbering.bands[index].units, costs[index] / len(numbering.bands[index].units)
            length = min(len(units), 1 + max(1, int(_SAMPLED_SECONDS / unit_seconds)))
            some = units[draw.randrange(len(units) - length + 1) :][:length]
            seconds = self._thread_seconds(numbering, some, squares)
            # The first unit also builds the band's lists, which a real task does far less often, so subtract its time.
            if length > 1:
                seconds, length = seconds - self._thread_seconds(numbering, some[:1], squares), length - 1
            paces.append(seconds / (length * unit_seconds))
            report(Progress(min(1, (time.thread_time() - started) / budget)))
        return max(0.0, sum(paces) / len(paces))

    def _thread_seconds(self, numbering: Numbered, units: range, squares: bool) -> float:
        started = time.thread_time()
        for _ in self.terms(numbering, units, SquareTable(numbering.split.n) if squares else None):
            pass
        return time.thread_time() - started


def _units_of(task: Task, numbering: BaseNumbering[Any]) -> range:
    with setting_up():  # A process builds the numbering only once, so that time is not part of the task.
        end = len(numbering.units)
    return range(task.start[0] if task.start else 0, task.stop[0] if task.stop else end)
