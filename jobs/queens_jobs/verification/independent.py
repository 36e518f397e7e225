"""`verify --independent`: draw pieces of a run, and compute them again by other code than made them."""

import hashlib
import logging
import random
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from math import comb
from typing import NamedTuple

from queens_core.backtracking.engines import FASTEST, PLAIN
from queens_core.sums import Term
from queens_jobs.methods import BACKTRACK, RINGS
from queens_jobs.methods.interface import square_terms
from queens_jobs.model.job import Job, Task
from queens_jobs.model.records import Ledger, TaskRecord
from queens_jobs.model.results import Piece
from queens_jobs.running.executor import Executor
from queens_jobs.storage import journal, parts
from queens_jobs.storage.stores import Store
from queens_jobs.verification import unreduced
from queens_jobs.verification.one_task import Inspection, inspect

_log = logging.getLogger("queens")


class Recount(NamedTuple):
    piece: Piece
    problem: str | None


@dataclass(frozen=True)
class _StoredTerm:
    task: Task
    position: int  # among the rows of its part

    def __str__(self) -> str:
        return f"recounting row {self.position} of {self.task}"


def seed_of_result(ledger: Ledger) -> int:
    """It rests on every term, so nobody chooses the pieces."""
    parts_hashes = [ledger.parts[task].sha256 for task in sorted(ledger.parts)]
    digest = hashlib.sha256(repr((sorted((+ledger.counts).items()), parts_hashes)).encode())
    return int(digest.hexdigest()[:12], 16)


def memory_bytes(job: Job) -> int:
    """Two whole tables."""
    width = (job.problem.n + 1) // 2
    return 0 if job.method == BACKTRACK else 2 * 8 * comb(width, width // 2) ** 2


def recount(store: Store, ledger: Ledger, tasks: Sequence[int], k: int, seed: int, executor: Executor) -> list[Recount]:
    """Of k pieces of these tasks, or all if there are fewer. Their parts must hold just the pieces of the plan."""
    plan, draw = ledger.plan, random.Random(seed)
    if plan.job.method == BACKTRACK:
        _log.info("This run backtracks, so a piece is a whole task, which another engine searches again.")
        drawn = set(draw.sample(tasks, min(k, len(tasks))))
        records = sorted(filter(lambda one: one.task in drawn, journal.records(store, plan)), key=lambda one: one.task)
        inspections = [Inspection(plan.task(one.task), one, recompute=True) for one in records]
        return executor.map(partial(_search_again, store), inspections)
    if squares := square_terms(plan.job):
        _log.warning("The squares' terms are left out: each is a sum over a whole task, too much for the plain search.")
    tasks = [task for task in tasks if task in ledger.parts]
    rows_before = list(accumulate((ledger.parts[task].rows - squares for task in tasks), initial=0))
    terms = []
    for row in sorted(draw.sample(range(rows_before[-1]), min(k, rows_before[-1]))):
        index = bisect_right(rows_before, row) - 1
        terms.append(_StoredTerm(plan.task(tasks[index]), row - rows_before[index]))
    return executor.map(partial(_count_again, store), terms)


def other_engines(record: TaskRecord) -> list[str]:
    """Where the task's own is unknown, at least one of two is another."""
    if record.origin.engine is None:
        return [FASTEST, PLAIN]
    return [PLAIN if record.origin.engine == FASTEST else FASTEST]


def _search_again(store: Store, inspection: Inspection) -> Recount:
    task, total = inspection.task.index, inspection.record.counts.get("total", 0)
    problems = (inspect(store, replace(inspection, engine=name)).problem for name in other_engines(inspection.record))
    return Recount(Piece(task, "total", task, total), next(filter(None, problems), None))


def _count_again(store: Store, stored: _StoredTerm) -> Recount:
    with parts.open_part(store, stored.task.index) as part:
        (term,) = parts.terms_in(part.read(use_threads=False).slice(stored.position, 1))
    found, problem = plain_value(stored.task.job, term), None
    if found != term.value:
        problem = f"its term {term.name} of piece {term.piece} is {term.value:,}, but the plain search finds {found:,}"
    return Recount(Piece(stored.task.index, *term), problem)


def plain_value(job: Job, term: Term) -> int:
    if term.name != "total":
        return unreduced.turn_term(job.problem.n, term.piece, quarter=term.name == "quarter_turn")
    if job.method == RINGS:
        return unreduced.ring_term(job.problem.masks(), term.piece)
    return unreduced.colour_split_term(job.problem.masks(), term.piece)
