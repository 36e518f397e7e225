"""Compute statistics over all the solutions of a stored run, with one Dask task for each part."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from queens_core.board_arrays import boards
from queens_core.problem import Problem, Solution
from queens_core.squares import SquareTable, squares_in
from queens_core.sums import CLASS_SIZES, add_up
from queens_core.symmetry.in_bulk import classes_of
from queens_jobs.methods import summarise
from queens_jobs.model.job import Job
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import summary_fields
from queens_jobs.reading.matching import part_matches
from queens_jobs.reading.reader import OpenRun, Reader, part_arrays
from queens_jobs.running.spec import Spec
from queens_jobs.running.worker import Marker, until_cancelled
from queens_jobs.storage.layout import PLAN
from queens_jobs.storage.parts import reading_work
from queens_jobs.storage.pinned import PinnedRun

EXAMPLES = 4  # How many example boards are kept for each size of symmetry class.
NO_CLASS = 0  # Stands in for the class size where placed queens or blocked squares mean that there are no classes.
Examples = dict[int, list[Solution]]  # Maps a class size to the smallest boards of the first few classes of that size.


class StatsAndExamples(NamedTuple):
    stats: Stats
    examples: Examples


@dataclass
class _Tally:
    """Running totals over the boards read so far.

    In `squares`, a board that stands for its symmetry class is counted once for each member, but is not rotated or
    reflected. `sizes` counts the classes of each size, or the solutions under `NO_CLASS`.
    """

    squares: SquareTable
    sizes: Counter[int] = field(default_factory=Counter)
    examples: Examples = field(default_factory=dict)


def _as_seen(job: Job, wanted: Problem | None) -> Job:
    """Return the job whose run would store exactly the boards that are tallied."""
    return replace(job, problem=wanted, unique=False) if wanted else job


def _tally_part(run: PinnedRun, job: Job, wanted: Problem | None, task: int) -> _Tally:
    arrays = part_matches(run, job, wanted, task) if wanted else part_arrays(run, task)
    job = _as_seen(job, wanted)
    n = job.problem.n
    tally = _Tally(SquareTable(n))
    for array in until_cancelled(arrays):
        tally.squares.add_array(array, job.unique)
        if job.problem.constrained:
            array = np.vstack([array, np.full_like(array[0], NO_CLASS)])
        elif not job.unique:
            array = classes_of(array)
        for size in (*CLASS_SIZES, NO_CLASS):
            if members := int(np.count_nonzero(is_member := array[n] == size)):
                tally.sizes[size] += members
                if lacking := EXAMPLES - len(kept := tally.examples.setdefault(size, [])):
                    kept += boards([array[:, np.flatnonzero(is_member)[:lacking]]], n)
    return tally


def collect_stats(run: OpenRun, spec: Spec, wanted: Problem | None = None) -> StatsAndExamples:
    """Return a run's statistics and example boards. A run of `stats` has no examples, and one of `count` is refused."""
    counted = summarise(run.ledger)
    if isinstance(counted, Stats) and wanted is None:
        return StatsAndExamples(counted, {})
    reader = Reader(run)
    run.pinned.require_unchanged()  # Fail now. Otherwise every task would fail, and only after its retries.
    whole, tally_part = _Tally(SquareTable(reader.n)), partial(_tally_part, reader.pinned, reader.job, wanted)
    with spec.connect(reading_work(run.ledger), Marker(reader.store, PLAN)) as executor:
        for tally in executor.results(tally_part, reader.tasks, len(reader.tasks)):
            whole.squares.add(tally.squares.cells)
            whole.sizes += tally.sizes
            for size, found in tally.examples.items():
                whole.examples[size] = sorted(whole.examples.get(size, []) + found)[:EXAMPLES]
    job, squares = _as_seen(reader.job, wanted), whole.squares.cells.tolist()
    if job.unique:  # Share each stored board's weight evenly among its eight rotations and reflections.
        masks = job.problem.masks()
        squares = squares_in(add_up(whole.squares.terms(masks, 0)), masks)
    summary = replace(counted, total=sum(squares[0]), queens=job.problem.queens, blocks=job.problem.blocks)
    if job.problem.constrained:
        summary = replace(summary, unique=None, orbits=None)
    else:
        summary = replace(summary, unique=whole.sizes.total(), orbits=dict(sorted(whole.sizes.items(), reverse=True)))
    return StatsAndExamples(Stats(**summary_fields(summary), squares=squares), whole.examples)
