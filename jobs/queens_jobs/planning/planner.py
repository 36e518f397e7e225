"""Cut a job into tasks of even estimated cost. A plan depends on the job alone, not on a machine or a clock."""

from functools import lru_cache
from itertools import islice
from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split import units
from queens_core.puzzle import InputError
from queens_core.sampling import Level, TreeSize, cheapest_side, estimate_tree, sample_levels
from queens_jobs.planning.job import COLOUR_SPLIT, MAX_TASKS, Job, Plan

_POPULATION = 10_000
_NODE_SECONDS = 0.4e-9  # nominal, for sizing tasks
_PART_ROWS = 40_000_000  # 200 to 250 MB
_PREFIXES_PER_TASK = 32  # enough to even out their costs


def make_plan(job: Job) -> Plan:
    return _plan_units(job) if job.method == COLOUR_SPLIT else _plan_prefixes(job)


@lru_cache(1)
def survey(job: Job) -> tuple[int, TreeSize]:
    """The side to search from, and a quick estimate of the tree. Stored rows are sorted, so only a count may turn."""
    side = cheapest_side(job.puzzle.masks()) if job.puzzle.constrained and not job.stores_boards else 0
    return side, estimate_tree(job.puzzle.n, job.regions(side), job.unique, _POPULATION)


def nominal_seconds(job: Job) -> float:
    """The work of a job on one typical core, with the fast engine."""
    if job.method == COLOUR_SPLIT:
        return sum(band.unit_seconds * len(band.units) for band in units.bands(job.puzzle.n))
    return sum(survey(job)[1].nodes) * _NODE_SECONDS


def wanted_tasks(job: Job) -> int:
    """The number of tasks, and their length, both grow as the square root of the work."""
    if job.tasks:
        return job.tasks
    if job.depth:
        return max(1, len(_all_prefixes(job, job.depth)))
    for_parts = survey(job)[1].solutions / _PART_ROWS if job.stores_boards else 0
    return min(MAX_TASKS, max(1, ceil(18 * sqrt(nominal_seconds(job))), ceil(for_parts)))


def _all_prefixes(job: Job, depth: int) -> NDArray[np.bytes_]:
    for level in islice(sample_levels(job.puzzle.n, job.regions(survey(job)[0]), MAX_TASKS), depth):
        if not level.exact:
            raise InputError(f"depth {depth} makes more than the limit of {MAX_TASKS:,} tasks; set the tasks too")
    return np.unique(_keys(level))


def _keys(level: Level) -> NDArray[np.bytes_]:
    """Prefixes as strings that sort as they do. NumPy drops trailing zero bytes, so columns count from 1."""
    return (level.prefixes + 1).view(f"S{level.prefixes.shape[1]}").ravel()


def _plan_prefixes(job: Job) -> Plan:
    (side, tree), tasks = survey(job), wanted_tasks(job)
    # A subtree's work is nearly proportional to its share of the widest level.
    widest = 1 + int(np.argmax(tree.nodes))
    deep_enough = (depth for depth, nodes in enumerate(tree.nodes, 1) if nodes >= _PREFIXES_PER_TASK * tasks)
    depth = job.depth or next(deep_enough, widest)
    levels = sample_levels(job.puzzle.n, job.regions(side), max(_POPULATION, 2 * tasks, min(32 * tasks, 200_000)))
    keys = {at: _keys(level) for at, level in enumerate(islice(levels, max(depth, widest)), 1) if at in (depth, widest)}
    candidates = _all_prefixes(job, depth) if job.depth and not job.tasks else np.unique(keys[depth])
    if len(candidates) == 0:
        return Plan(job, side, ((),), (1,))
    work_before = np.searchsorted(keys[widest], candidates)
    work_before[0] = 0
    chosen = _even_cuts(work_before, len(keys[widest]), tasks)
    starts = [tuple(column - 1 for column in key) for key in candidates[chosen[1:]].tolist()]
    costs = np.diff(work_before[chosen], append=len(keys[widest])) + 1
    return Plan(job, side, ((), *starts), tuple(costs.tolist()))


def _even_cuts(work_before: NDArray[np.int64], work: int, tasks: int) -> NDArray[np.int64]:
    """The candidates at which to start tasks: `tasks` distinct ones, or all if there are fewer."""
    order = np.arange(min(tasks, len(work_before)))
    ideal = np.searchsorted(work_before, order * (work / len(order)))
    return np.minimum(np.maximum.accumulate(ideal - order), len(work_before) - len(order)) + order


def _plan_units(job: Job) -> Plan:
    n, tasks = job.puzzle.n, wanted_tasks(job)
    bands, first_opening, openings = units.bands(n), units.row_set_units(n), len(units.openings(n))
    edges = [0, *(band.units.stop for band in bands)]
    work = np.cumsum([0, *(band.unit_seconds * len(band.units) for band in bands)])
    # The half-turn search is about a hundredth of the work. A single task does both.
    symmetric = min(openings, tasks - 1, max(2, tasks // 100))
    cuts = np.interp(np.linspace(0, work[-1], tasks - symmetric, endpoint=False), work, edges).astype(np.int64)
    starts = np.unique(cuts).tolist()
    costs = np.diff(np.interp([*starts, first_opening], edges, work)) / work[-1] * 1e9
    starts += [first_opening + openings * share // symmetric for share in range(symmetric)]
    weights = [int(cost) + 1 for cost in costs] + [10**7 // max(1, symmetric)] * symmetric
    return Plan(job, 0, ((), *((start,) for start in starts[1:])), tuple(weights))
