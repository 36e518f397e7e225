"""Make puzzles by removing queens from uniformly random solutions.

A seed defines one endless stream of draws. A data set of size k is the first k different puzzles in that stream. The
solutions come from numbered batches of random trials, whose settings are in `thinning`. All times here are predicted
seconds on one core.
"""

import random
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from queens_core.problem import OPEN, InputError, Problem
from queens_core.rules import Boards
from queens_core.sampling.thinning import BATCH_SECONDS, BOUND, Thinning, plan_thinning, run_batch
from queens_jobs.formats.quantities import duration_text
from queens_jobs.model.errors import RunError
from queens_jobs.model.records import Progress
from queens_jobs.model.work import Work
from queens_jobs.puzzle_sets.completions import count_completions, minimal_puzzles
from queens_jobs.puzzle_sets.errors import errors_of
from queens_jobs.puzzle_sets.prompts import prompt_for
from queens_jobs.puzzle_sets.splitting import board_keys, class_hashes, sides_agree, solution_threshold, square_keys
from queens_jobs.running.executor import Executor
from queens_jobs.running.progress import progress_display
from queens_jobs.running.spec import Spec
from queens_jobs.running.worker import until_cancelled

_SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "puzzle": pa.list_(pa.int16()),
        "solution": pa.list_(pa.int16()),
        "completions": pa.int64(),
        "effort": pa.int64(),
        "split": pa.string(),
    }
)
MOST_EFFORT = 10_000_000  # The limit on the average effort (queens placed) of counting one puzzle's completions.
_LONGEST = 24 * 3600  # The limit on the time to count the completions of a whole data set.
_EFFORT_SECONDS = 4e-8  # The time for the search to place one queen.
_REMOVAL_SECONDS = 8e-9  # Making one puzzle minimal takes this time multiplied by n cubed.
_TASK_SECONDS = 0.5  # The intended length of a task that counts completions.
_PILOTS = 4  # How many puzzles are counted first, to predict the effort of the rest.
_BATCHES_IN_TASK, _MOST_IN_BATCH, _MOST_TASKS_IN_ROUND = 8, 2048, 1024
_PATIENCE, _FEWEST_NEW = 100_000, 100  # Give up if `_PATIENCE` draws bring fewer than `_FEWEST_NEW` new puzzles.


@dataclass(frozen=True)
class Recipe:
    """The settings that decide which puzzles a data set holds, and which columns it has."""

    n: int
    seed: int
    givens: int | None  # Queens per puzzle. None means a minimal puzzle with exactly one completion.
    test_share: float  # The expected fraction of puzzles whose `split` is "test" rather than "train".
    with_prompt: bool = False  # Whether to add the column `prompt`, which asks a language model to solve the puzzle.

    @property
    def schema(self) -> pa.Schema:
        return _SCHEMA.append(pa.field("prompt", pa.string())) if self.with_prompt else _SCHEMA


class Drawn(NamedTuple):
    puzzles: Boards
    solutions: Boards

    def part(self, which: slice | NDArray[np.intp]) -> "Drawn":
        return Drawn(self.puzzles[which], self.solutions[which])

    def __str__(self) -> str:
        return f"counting {len(self.puzzles):,} puzzles"


def make_puzzles(recipe: Recipe, k: int, spec: Spec) -> Generator[pa.RecordBatch]:
    """Yield `k` different puzzles in batches. If there are too few, InputError may come after some batches."""
    n, thinning = recipe.n, plan_thinning(Problem(recipe.n).masks())
    if not thinning.solutions:
        raise InputError(f"a board of {n} x {n} has no solution, and so no puzzle")
    in_batch = min(_MOST_IN_BATCH, thinning.found_in_batch / BOUND)
    counting = _counting_seconds(recipe, thinning, k)
    seconds = k * (BATCH_SECONDS / in_batch + counting + (_REMOVAL_SECONDS * n**3 if recipe.givens is None else 0))
    in_task, made = ceil(_TASK_SECONDS / counting), 0
    with (
        replace(spec, progress=False).connect(Work(seconds, tasks=ceil(k / in_task) + ceil(seconds))) as executor,
        progress_display(spec.progress and executor.connection is not None, Progress(0)) as show,
    ):
        draws = _different(executor, recipe, thinning, k, in_batch * _BATCHES_IN_TASK)
        tasks = (drawn.part(slice(at, at + in_task)) for drawn in draws for at in range(0, len(drawn.puzzles), in_task))
        for columns in executor.in_order(partial(_columns, recipe), tasks):
            ids = np.arange(made, made + len(columns[0]))
            yield pa.record_batch([ids, *columns], schema=recipe.schema)
            made += len(ids)
            show(Progress(made / k))


def _counting_seconds(recipe: Recipe, thinning: Thinning, k: int) -> float:
    """Predict the time to count one puzzle's completions, and refuse a recipe that would take too long."""
    left = _PILOTS * MOST_EFFORT
    if recipe.givens is None:  # Counting a minimal puzzle takes far less time than the search that made it.
        return _EFFORT_SECONDS * recipe.n
    for puzzle in _draw_batch(recipe, thinning, 0).puzzles[:_PILOTS]:
        left -= int(count_completions(puzzle[None], left).effort[0])
    if left == 0:
        raise InputError(
            f"with {recipe.givens} givens, counting one puzzle's completions takes an effort of over "
            f"{MOST_EFFORT:,}, which is the limit. Ask for more givens"
        )
    seconds = _EFFORT_SECONDS * (MOST_EFFORT - left / _PILOTS + recipe.n)
    if k * seconds > _LONGEST:
        raise InputError(
            f"counting the completions of {k:,} puzzles would take about {duration_text(k * seconds)} on one core, "
            "and the limit is 24 h. Ask for more givens, or fewer puzzles"
        )
    return seconds


def _draw_batch(recipe: Recipe, thinning: Thinning, number: int) -> Drawn:
    """Run batch `number` of the random trials, and make a puzzle from each solution. Puzzles may repeat."""
    solutions = run_batch(thinning, recipe.seed, number).draws.T[:_MOST_IN_BATCH]
    keys = np.frombuffer(random.Random(f"{recipe.seed} {number} orders").randbytes(8 * solutions.size), "<u8")
    orders = np.argsort(keys.reshape(solutions.shape), axis=1, kind="stable").astype(np.int8)
    if recipe.givens is None:
        return Drawn(minimal_puzzles(solutions, orders), solutions)
    return Drawn(np.where(orders < recipe.givens, solutions, np.int8(OPEN)), solutions)


def _draw_task(recipe: Recipe, thinning: Thinning, task: int) -> Drawn:
    numbers = until_cancelled(range(task * _BATCHES_IN_TASK, (task + 1) * _BATCHES_IN_TASK))
    return Drawn(*map(np.vstack, zip(*(_draw_batch(recipe, thinning, number) for number in numbers), strict=True)))


def _different(executor: Executor, recipe: Recipe, thinning: Thinning, k: int, pace: float) -> Iterator[Drawn]:
    """Yield the first `k` different puzzles of the seed's stream, in groups and with their solutions.

    `pace` is the expected number of new puzzles per task. It decides how many tasks run in parallel, but never affects
    which puzzles are yielded.
    """
    seen, done, recent_draws, recent_new = np.empty(0, np.uint64), 0, 0, 0
    drops_draws = recipe.givens is not None and 0 < recipe.test_share < 1
    threshold = solution_threshold(recipe.seed, _draw_batch(recipe, thinning, 0).solutions) if drops_draws else 0
    while len(seen) < k:
        tasks = range(done, done + min(_MOST_TASKS_IN_ROUND, ceil((k - len(seen)) / max(1, pace))))
        for drawn in executor.in_order(partial(_draw_task, recipe, thinning), tasks):
            recent_draws += len(drawn.puzzles)
            if drops_draws:
                drawn = drawn.part(np.flatnonzero(sides_agree(recipe.seed, recipe.test_share, threshold, *drawn)))
            # Two different puzzles may have the same hash. Then one is dropped, but a duplicate never gets through.
            keys, firsts = np.unique(board_keys(drawn.puzzles, square_keys("same", recipe.n)), return_index=True)
            places = np.searchsorted(seen, keys)
            is_new = places == np.searchsorted(seen, keys, "right")
            yield drawn.part(np.sort(firsts[is_new])[: k - len(seen)])
            seen, pace = np.insert(seen, places[is_new], keys[is_new]), int(is_new.sum())
            if len(seen) >= k:
                return
            recent_new += pace
            if recent_draws >= _PATIENCE:
                if recent_new < _FEWEST_NEW:
                    raise InputError(
                        f"cannot make {k:,} puzzles: only {len(seen):,} different puzzles were found, and the last "
                        f"{recent_draws:,} draws gave {recent_new} new ones. Ask for at most {len(seen):,}"
                    )
                recent_draws = recent_new = 0
        done = tasks.stop


def _columns(recipe: Recipe, drawn: Drawn) -> list[pa.Array]:
    """Count the completions of the drawn puzzles, and return every column of `recipe.schema` except `id`."""
    puzzles, solutions = drawn
    completions, effort = count_completions(puzzles)
    if errors_of(puzzles, solutions).any() or (recipe.givens is None and (completions != 1).any()):
        raise RunError("a puzzle does not have the solution that it was made from; please report this fault")
    are_tests = class_hashes(recipe.seed, solutions if recipe.givens is None else puzzles) < recipe.test_share
    offsets = pa.array(np.arange(len(puzzles) + 1, dtype=np.int32) * recipe.n)
    lists = [pa.ListArray.from_arrays(offsets, boards.ravel().astype(np.int16)) for boards in drawn]
    prompts = [pa.array(map(prompt_for, puzzles.tolist()), pa.string())] if recipe.with_prompt else []
    return [*lists, pa.array(completions), pa.array(effort), pa.array(np.where(are_tests, "test", "train")), *prompts]
