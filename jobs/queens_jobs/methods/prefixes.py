"""What the two backtracking methods share: cutting the search tree into tasks at prefixes, and sampling the tree.

A *survey* is a quick estimate of the size of a job's search tree. A *region* is a mask for each row, and stands for the
boards that those masks allow. A *side* is the edge of the board at which a search begins: 0 is the top, 1 the bottom,
2 the left and 3 the right. A *level* is the prefixes of one length in the tree, or a sample of them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import islice
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from queens_core.backtracking.engines import FASTEST, PLAIN, PLAIN_PYTHON_UP_TO, choose_engine
from queens_core.backtracking.engines.interface import Engine, PlainEngine
from queens_core.backtracking.regions import clip, turned, under
from queens_core.backtracking.tree_size import Level, TreeSize, cheapest_side, estimate_tree, sample_levels
from queens_core.problem import InputError, Masks, Prefix
from queens_core.sums import Counts, classes_in
from queens_core.tightening import most_rook_placements
from queens_core.util.lazy import np
from queens_jobs.methods.interface import default_tasks
from queens_jobs.model.job import MAX_TASKS, Job, Ordering, Plan, Task
from queens_jobs.model.records import Progress
from queens_jobs.model.work import Work

if TYPE_CHECKING:
    from numpy.typing import NDArray

_POPULATION, _LARGE_POPULATION = 10_000, 200_000  # sample sizes for estimating a tree
_NODE_SECONDS = 0.4e-9  # the nominal time for one node of the tree, used to choose the size of tasks
_PART_ROWS = 40_000_000  # the most rows that a part should have by default: about 200 MB
_FEW_TASKS = 200
_NEARLY_DONE = 0.99
# A board that allows at most this many placements of rooks is crowded. For comparison, the empty 12 x 12 board allows
# half as many, and is searched in a millisecond.
_CROWDED_PLACEMENTS = 1e9
_PREFIXES_PER_TASK = 32  # enough prefixes to even out the costs of the tasks
# A forecast really searches a fiftieth of the tree, but within these numbers of nodes: at most a few seconds.
_SAMPLE_NODES = 3e8, 1e10
# The fewest solutions that a sampled subtree should have. In shorter sequences of sorted rows, the first columns
# compress worse than they do in a real part.
_SUBTREE_ROWS = 1000


class Backtracking:
    """The part of `interface.Method` that is the same whether boards are stored or counted."""

    description = (
        "Backtracking. Queens are placed one row at a time. The work is divided into tasks, and each task searches "
        "one range of the ways to fill the first few rows."
    )
    plain_term: str | None = None

    def check(self, job: Job) -> None:
        """Accept every job, since backtracking can do them all."""

    def cut(self, job: Job) -> Plan:
        if job.tasks == 1 and not _is_worth_choosing_a_side(job):
            return Plan(job, Ordering())  # A survey would take longer than the job, or would have nothing to decide.
        ordering, tasks = Ordering(survey(job).side), _wanted_tasks(job)
        depth, widest = _cut_depth(job), _widest(job)
        levels = _sampled_keys(job, {depth, widest})
        candidates = _candidates(job, levels[depth])
        if len(candidates) == 0:
            return Plan(job, ordering)
        # The work in a subtree is nearly proportional to the subtree's share of the widest level.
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

    def work(self, job: Job, engine: str | None) -> Work:
        chosen = choose_engine(engine, job.problem.n)
        seconds = 0 if job.problem.n <= chosen.instant_up_to else self.seconds(job) * chosen.slowness
        return Work(seconds, holds_gil=isinstance(chosen, PlainEngine))

    def share(self, plan: Plan) -> float:
        """Estimate the tree under a shard's tasks afresh if they are few, since their planned costs can be far off."""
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
    """Return a function that reports a task's progress: the solutions found so far, over an estimate of their total.

    The caller keeps `counts` up to date. The estimate is made on the first call, so a short task does not pay for it.
    """

    @cache
    def expected() -> float:
        found = estimate_tree(task.job.problem.n, task.regions(), task.job.unique, _POPULATION).solutions
        return max(1, 8 * found if task.job.unique else found)

    return lambda: Progress(min(_NEARLY_DONE, counts["total"] / expected()), counts["total"])


class Survey(NamedTuple):
    side: int  # the edge of the board from which to search
    regions: list[Masks]  # the job's regions, with that side as the first row
    tree: TreeSize  # the estimated nodes at each depth, and solutions, of those regions


@lru_cache(1)
def survey(job: Job) -> Survey:
    """Choose the side of the board to search from, and estimate the size of the job's tree from that side."""
    regions = job.regions()
    side = cheapest_side(*regions) if _may_choose_side(job) else 0
    regions = [turned(region, side) for region in regions]
    return Survey(side, regions, estimate_tree(job.problem.n, regions, job.unique, _POPULATION))


def _is_crowded(job: Job) -> bool:
    """Return whether placed queens and blocked squares leave so few choices that searching is quicker than a survey."""
    return job.problem.constrained and most_rook_placements(*job.regions()) <= _CROWDED_PLACEMENTS


def _is_worth_choosing_a_side(job: Job) -> bool:
    return job.problem.n > PLAIN_PYTHON_UP_TO and _may_choose_side(job) and not _is_crowded(job)


def _may_choose_side(job: Job) -> bool:
    """Only a constrained count may: stored boards must be found in order, and an empty board's sides are all alike."""
    return job.problem.constrained and not job.stores_boards


def task_count(job: Job) -> int:
    """Return the number of tasks that the job's plan will have. This is much cheaper than making the plan."""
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
    """Return the depth, in rows, at which the job's search tree has the most nodes."""
    return 1 + int(np.argmax(survey(job).tree.nodes))


def _cut_depth(job: Job) -> int:
    """Return the length of the prefixes at which to cut the job into tasks."""
    enough = _PREFIXES_PER_TASK * _wanted_tasks(job)
    deep_enough = (depth for depth, nodes in enumerate(survey(job).tree.nodes, 1) if nodes >= enough)
    return job.depth or next(deep_enough, _widest(job))


def _sampled_keys(job: Job, depths: set[int]) -> dict[int, NDArray[np.bytes_]]:
    """Map each of the depths to an even sample of the tree's prefixes of that length, as sorted byte strings."""
    tasks = _wanted_tasks(job)
    population = max(_POPULATION, 2 * tasks, min(_PREFIXES_PER_TASK * tasks, _LARGE_POPULATION))
    levels = islice(sample_levels(job.problem.n, survey(job).regions, population), max(depths))
    return {depth: _keys(level) for depth, level in enumerate(levels, 1) if depth in depths}


def _candidates(job: Job, sampled: NDArray[np.bytes_]) -> NDArray[np.bytes_]:
    """Return the encoded prefixes at which a task may start, sorted and distinct."""
    return _all_prefixes(job, job.depth) if job.depth and not job.tasks else np.unique(sampled)


@lru_cache(1)
def _all_prefixes(job: Job, depth: int) -> NDArray[np.bytes_]:
    """Return every prefix of length `depth` in the job's search tree, as sorted and distinct byte strings."""
    for level in islice(sample_levels(job.problem.n, survey(job).regions, MAX_TASKS), depth):
        if not level.exact:
            raise InputError(
                f"depth {depth} makes more than {MAX_TASKS:,} tasks; use a smaller --depth, or add --tasks"
            )
    return np.unique(_keys(level))


def _keys(level: Level) -> NDArray[np.bytes_]:
    """Encode prefixes as byte strings that sort alike. A byte is a column plus 1, since NumPy drops trailing zeros."""
    return (level.prefixes + 1).view(f"S{level.prefixes.shape[1]}").ravel()


def _even_cuts(work_before: NDArray[np.int64], work: int, tasks: int) -> NDArray[np.int64]:
    """Return the indices of the candidates at which tasks start, so that the tasks have about equal shares of `work`.

    `work_before[i]` is the work that lies before candidate i. The result has `tasks` increasing indices from 0, or all
    indices if there are fewer candidates.
    """
    order = np.arange(min(tasks, len(work_before)))
    ideal = np.searchsorted(work_before, order * (work / len(order)))
    return np.minimum(np.maximum.accumulate(ideal - order), len(work_before) - len(order)) + order


class Sample(NamedTuple):
    """A part of a job's search tree that is small enough to run and time for a forecast."""

    regions: list[Masks]  # evenly spaced subtrees, or the whole tree if it is small
    scale: float  # the size of the whole tree divided by the size of the sample
    tree: TreeSize  # the estimated size of the whole tree, not of the sample
    engine: Engine  # the engine to run the sample with; its kernels are already loaded


def sample_tree(job: Job) -> Sample:
    n, regions = job.problem.n, job.regions(survey(job).side)
    tree = estimate_tree(n, regions, job.unique, _LARGE_POPULATION)
    work = sum(tree.nodes)
    engine = choose_engine(FASTEST if work > 1e5 else PLAIN, n)  # a tiny tree is not worth compiling for
    list(engine.counts(1, [(1,)], job.unique))
    budget = min(max(work / 50, _SAMPLE_NODES[0]), _SAMPLE_NODES[1])
    if work <= budget:
        return Sample(regions, 1, tree, engine)
    large = [depth for depth, nodes in enumerate(tree.nodes, 1) if nodes and tree.solutions / nodes >= _SUBTREE_ROWS]
    cheap = (depth for depth, nodes in enumerate(tree.nodes, 1) if work / nodes <= budget / 200)
    depth = max(2, *large, next(cheap, 1 + tree.nodes.index(max(tree.nodes))))
    level = next(islice(sample_levels(n, regions, _LARGE_POPULATION // 10), depth - 1, None))
    stride = max(1, int(len(level.prefixes) * work / level.nodes / budget))
    prefixes = level.prefixes[stride // 2 :: stride].tolist() or level.prefixes[:1].tolist()
    subtrees = [part for prefix in prefixes for part in under(regions, tuple(prefix))]
    return Sample(subtrees, level.nodes / len(prefixes), tree, engine)
