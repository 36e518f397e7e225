"""Implement `verify --independent`: choose random pieces of a run, and compute them again with different code.

The plain search in `unreduced.py` computes a term again, and another engine searches a backtracking task again.
"""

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
from queens_jobs.methods import method_of
from queens_jobs.methods.interface import square_terms
from queens_jobs.model.job import Job, Task
from queens_jobs.model.records import Ledger, TaskRecord
from queens_jobs.model.results import Piece
from queens_jobs.running.executor import Executor
from queens_jobs.storage import parts
from queens_jobs.storage.manifest import records_in
from queens_jobs.storage.stores import Store
from queens_jobs.verification import unreduced
from queens_jobs.verification.one_task import Inspection, inspect

_log = logging.getLogger("queens")


class Recount(NamedTuple):
    piece: Piece
    fault: str | None


@dataclass(frozen=True)
class _StoredTerm:
    task: Task
    position: int  # the index of the term's row in the task's part

    def __str__(self) -> str:
        return f"recounting row {self.position} of {self.task}"


def seed_of_result(ledger: Ledger) -> int:
    """Return a random seed derived from the run's counts and the hashes of all its parts.

    Changing any stored term changes the seed, so whoever made the run cannot know the checked pieces before fixing the
    result. They can still try many results until one gives a seed that suits them.
    """
    parts_hashes = [ledger.parts[task].sha256 for task in sorted(ledger.parts)]
    digest = hashlib.sha256(repr((sorted((+ledger.counts).items()), parts_hashes)).encode())
    return int(digest.hexdigest()[:12], 16)


def memory_bytes(job: Job) -> int:
    """Return the most bytes that the plain search needs for one piece: an int64 table for each colour."""
    width = (job.problem.n + 1) // 2
    return 0 if method_of(job).plain_term is None else 2 * 8 * comb(width, width // 2) ** 2


def recount(store: Store, ledger: Ledger, tasks: Sequence[int], k: int, seed: int, executor: Executor) -> list[Recount]:
    """Compute up to `k` random pieces of the given `tasks` again, and return the comparisons.

    The caller must already have checked that each task's part holds exactly the pieces that the plan gives it.
    """
    plan, draw = ledger.plan, random.Random(seed)
    if method_of(plan.job).plain_term is None:
        _log.info("This run backtracks, so a piece is a whole task, which another engine searches again.")
        drawn = set(draw.sample(tasks, min(k, len(tasks))))
        records = [record for record in records_in(store, ledger) if record.task in drawn]
        records.sort(key=lambda record: record.task)
        inspections = [Inspection(plan.task(record.task), record, recompute=True) for record in records]
        return executor.map(partial(_search_again, store), inspections)
    if squares := square_terms(plan.job):
        _log.warning("The squares' terms are skipped: each sums a whole task, which is too much for the plain search.")
    tasks = [task for task in tasks if task in ledger.parts]
    # Number the terms of all parts in one sequence, so that each is equally likely. A part's square terms come last.
    rows_before = list(accumulate((ledger.parts[task].rows - squares for task in tasks), initial=0))
    terms = []
    for row in sorted(draw.sample(range(rows_before[-1]), min(k, rows_before[-1]))):
        index = bisect_right(rows_before, row) - 1
        terms.append(_StoredTerm(plan.task(tasks[index]), row - rows_before[index]))
    return executor.map(partial(_count_again, store), terms)


def other_engines(record: TaskRecord) -> list[str]:
    """Return the engines with which to search a task again, so that at least one differs from the task's own engine."""
    if record.origin.engine is None:
        return [FASTEST, PLAIN]
    return [PLAIN if record.origin.engine == FASTEST else FASTEST]


def _search_again(store: Store, inspection: Inspection) -> Recount:
    task, total = inspection.task.index, inspection.record.counts.get("total", 0)
    faults = (inspect(store, replace(inspection, engine=name)).fault for name in other_engines(inspection.record))
    return Recount(Piece(task, "total", task, total), next(filter(None, faults), None))


def _count_again(store: Store, stored: _StoredTerm) -> Recount:
    with parts.open_part(store, stored.task.index) as part:
        (term,) = parts.terms_in(part.read(use_threads=False).slice(stored.position, 1))
    found, fault = plain_value(stored.task.job, term), None
    if found != term.value:
        fault = f"its term {term.name} of piece {term.piece} is {term.value:,}, but the plain search finds {found:,}"
    return Recount(Piece(stored.task.index, *term), fault)


def plain_value(job: Job, term: Term) -> int:
    """Compute, by the plain search, the value that `term` should have. Only its name and piece are used.

    The terms of `stats` for single squares must not be passed: they would be taken for `half_turn` terms.
    """
    if term.name != "total":
        return unreduced.turn_term(job.problem.n, term.piece, quarter=term.name == "quarter_turn")
    return getattr(unreduced, method_of(job).plain_term or "")(job.problem.masks(), term.piece)
