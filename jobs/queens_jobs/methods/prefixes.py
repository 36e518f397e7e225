"""What the backtracking methods share: cutting the search tree by its leading rows, and sampling it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import islice
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from queens_core._util.lazy import np
from queens_core.backtracking.engines import FASTEST, PLAIN, PLAIN_PYTHON_UP_TO, choose_engine
from queens_core.backtracking.engines.interface import Engine
from queens_core.backtracking.regions import clip, turned, under
from queens_core.backtracking.tree_size import Level, TreeSize, cheapest_side, estimate_tree, sample_levels
from queens_core.problem import InputError, Masks, Prefix
from queens_core.sums import Counts, classes_in
from queens_core.tightening import most_rook_placements
from queens_jobs.methods.interface import default_tasks
from queens_jobs.model.job import MAX_TASKS, Job, Ordering, Plan, Task
from queens_jobs.model.records import Progress

if TYPE_CHECKING:
    from numpy.typing import NDArray

_POPULATION, _LARGE_POPULATION = 10_000, 200_000
_NODE_SECONDS = 0.4e-9  # nominal, for sizing tasks
_PART_ROWS = 40_000_000  # about 200 MB
_FEW_TASKS = 200
_NEARLY_DONE = 0.99
_CROWDED_PLACEMENTS = 1e9  # of rooks. An empty board of 12 has half as many, and is searched in a millisecond.
_PREFIXES_PER_TASK = 32  # enough to even out their costs
_SAMPLE_NODES = 3e8  # a few tenths of a second
_SUBTREE_ROWS = 1000  # in shorter runs of sorted rows, the leading columns compress worse than in a real part


class Backtracking:
    """The part of `interface.Method` that is the same whether boards are stored or counted."""

    def check(self, job: Job) -> None:
        """Backtracking can do any job."""

    def cut(self, job: Job) -> Plan:
        if job.tasks == 1 and (job.problem.n <= PLAIN_PYTHON_UP_TO or not _may_turn(job) or _is_crowded(job)):
            return Plan(job, Ordering())  # a survey would take longer than the job, or decide nothing
        ordering, tasks = Ordering(survey(job).side), _wanted_tasks(job)
        depth, widest = _cut_depth(job), _widest(job)
        levels = _sampled_keys(job, {depth, widest})
        candidates = _candidates(job, levels[depth])
        if len(candidates) == 0:
            return Plan(job, ordering)
        # A subtree's work is nearly proportional to its share of the widest level.
        work_before = np.searchsorted(levels[widest], candidates)
        work_before[0] = 0
        chosen = _even_cuts(work_before, len(levels[widest]), tasks)
        starts = [tuple(column - 1 for column in key) for key in candidates[chosen[1:]].tolist()]
        costs = np.diff(work_before[chosen], append=len(levels[widest])) + 1
        return Plan(job, ordering, ((), *starts), tuple(costs.tolist()))

    def is_bound(self, plan: Plan, bound: Prefix) -> bool:
        n = plan.job.problem.n
        return len(bound) <= n and all(0 <= column < n for column in bound)

    def seconds(self, job: Job) -> float:
        return 0.0 if _is_crowded(job) else _seconds(job)

    def is_quick(self, job: Job, engine: str | None) -> bool:
        return job.problem.n <= choose_engine(engine, job.problem.n).quick_up_to or _is_crowded(job)

    def share(self, plan: Plan) -> float:
        """In a plan of very many tasks the cost of each is a rough guess, so a few are surveyed by themselves."""
        job, whole = plan.job, survey(plan.job).tree
        if plan.shard is None or not 0 < len(plan.own_tasks) <= _FEW_TASKS or not whole.solutions:
            return plan.share_of_job
        tasks = map(plan.task, plan.own_tasks)
        regions = [region for task in tasks for region in clip(survey(job).regions, task.start, task.stop)]
        own = estimate_tree(job.problem.n, regions, job.unique, _LARGE_POPULATION // 4)
        return own.solutions / whole.solutions if job.stores_boards else sum(own.nodes) / sum(whole.nodes)

    def pieces(self, task: Task) -> None:
        return None

    def classes(self, job: Job, counts: Counts, complete: bool) -> dict[int, int] | None:
        return classes_in(counts) if job.unique else None


def tree_progress(task: Task, counts: Counts) -> Callable[[], Progress]:
    """By the solutions in `counts`, as that grows, against an estimate. A short task is never asked, and makes none."""

    @cache
    def expected() -> float:
        found = estimate_tree(task.job.problem.n, task.regions(), task.job.unique, _POPULATION).solutions
        return max(1, 8 * found if task.job.unique else found)

    return lambda: Progress(min(_NEARLY_DONE, counts["total"] / expected()), counts["total"])


class Survey(NamedTuple):
    side: int  # to search from
    regions: list[Masks]  # turned to that side
    tree: TreeSize


@lru_cache(1)
def survey(job: Job) -> Survey:
    """Estimate the size of the job's tree, and choose the side of the board to search from."""
    regions = job.regions()
    side = cheapest_side(*regions) if _may_turn(job) else 0
    regions = [turned(region, side) for region in regions]
    return Survey(side, regions, estimate_tree(job.problem.n, regions, job.unique, _POPULATION))


def _is_crowded(job: Job) -> bool:
    """Whether the constraints leave so little that the search ends sooner than a survey would."""
    return job.problem.constrained and most_rook_placements(*job.regions()) <= _CROWDED_PLACEMENTS


def _may_turn(job: Job) -> bool:
    """Stored rows are sorted, so only a count may turn the board."""
    return job.problem.constrained and not job.stores_boards


def task_count(job: Job) -> int:
    """The length of the job's plan, for a fraction of the cost of cutting it."""
    depth = _cut_depth(job)
    return max(1, min(_wanted_tasks(job), len(_candidates(job, _sampled_keys(job, {depth})[depth]))))


def _seconds(job: Job) -> float:
    return sum(survey(job).tree.nodes) * _NODE_SECONDS


def _wanted_tasks(job: Job) -> int:
    if job.tasks:
        return job.tasks
    if job.depth:
        return max(1, len(_all_prefixes(job, job.depth)))
    for_parts = ceil(survey(job).tree.solutions / _PART_ROWS) if job.stores_boards else 0
    return min(MAX_TASKS, max(default_tasks(_seconds(job)), for_parts))


def _widest(job: Job) -> int:
    return 1 + int(np.argmax(survey(job).tree.nodes))


def _cut_depth(job: Job) -> int:
    enough = _PREFIXES_PER_TASK * _wanted_tasks(job)
    deep_enough = (depth for depth, nodes in enumerate(survey(job).tree.nodes, 1) if nodes >= enough)
    return job.depth or next(deep_enough, _widest(job))


def _sampled_keys(job: Job, depths: set[int]) -> dict[int, NDArray[np.bytes_]]:
    tasks = _wanted_tasks(job)
    population = max(_POPULATION, 2 * tasks, min(_PREFIXES_PER_TASK * tasks, _LARGE_POPULATION))
    levels = islice(sample_levels(job.problem.n, survey(job).regions, population), max(depths))
    return {depth: _keys(level) for depth, level in enumerate(levels, 1) if depth in depths}


def _candidates(job: Job, sampled: NDArray[np.bytes_]) -> NDArray[np.bytes_]:
    """The prefixes at which a task may start."""
    return _all_prefixes(job, job.depth) if job.depth and not job.tasks else np.unique(sampled)


@lru_cache(1)
def _all_prefixes(job: Job, depth: int) -> NDArray[np.bytes_]:
    for level in islice(sample_levels(job.problem.n, survey(job).regions, MAX_TASKS), depth):
        if not level.exact:
            raise InputError(f"depth {depth} makes more than the limit of {MAX_TASKS:,} tasks; set the tasks too")
    return np.unique(_keys(level))


def _keys(level: Level) -> NDArray[np.bytes_]:
    """Prefixes as strings that sort as they do. NumPy drops trailing zero bytes, so columns count from 1."""
    return (level.prefixes + 1).view(f"S{level.prefixes.shape[1]}").ravel()


def _even_cuts(work_before: NDArray[np.int64], work: int, tasks: int) -> NDArray[np.int64]:
    """The candidates at which to start tasks: `tasks` distinct ones, or all if there are fewer."""
    order = np.arange(min(tasks, len(work_before)))
    ideal = np.searchsorted(work_before, order * (work / len(order)))
    return np.minimum(np.maximum.accumulate(ideal - order), len(work_before) - len(order)) + order


class Sample(NamedTuple):
    regions: list[Masks]  # evenly spaced subtrees
    scale: float  # how many times larger the whole tree is
    tree: TreeSize
    engine: Engine  # to run it with; its kernels are loaded


def sample_tree(job: Job) -> Sample:
    n, regions = job.problem.n, job.regions(survey(job).side)
    tree = estimate_tree(n, regions, job.unique, _LARGE_POPULATION)
    work = sum(tree.nodes)
    engine = choose_engine(FASTEST if work > 1e5 else PLAIN, n)  # a tiny tree is not worth compiling for
    list(engine.counts(1, [(1,)], job.unique))
    if work <= _SAMPLE_NODES:
        return Sample(regions, 1, tree, engine)
    large = [depth for depth, nodes in enumerate(tree.nodes, 1) if nodes and tree.solutions / nodes >= _SUBTREE_ROWS]
    cheap = (depth for depth, nodes in enumerate(tree.nodes, 1) if work / nodes <= _SAMPLE_NODES / 20)
    depth = max(2, *large, next(cheap, 1 + tree.nodes.index(max(tree.nodes))))
    level = next(islice(sample_levels(n, regions, _LARGE_POPULATION // 10), depth - 1, None))
    stride = max(1, int(len(level.prefixes) * work / level.nodes / _SAMPLE_NODES))
    prefixes = level.prefixes[stride // 2 :: stride].tolist() or level.prefixes[:1].tolist()
    subtrees = [part for prefix in prefixes for part in under(regions, tuple(prefix))]
    return Sample(subtrees, level.nodes / len(prefixes), tree, engine)
