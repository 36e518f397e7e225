import random
from collections import Counter

import numpy as np
import pytest

from queens_core import solutions
from queens_core.problem import Problem, make_problem
from queens_core.sampling import thinning
from queens_core.sampling.thinning import add_finds, plan_thinning, run_batch
from queens_core.symmetry.one_board import kept_symmetries
from queens_core.tightening import tightened
from support import brute_force, random_problems

BOARDS = [Problem(10), make_problem(12, queens=["c4"], blocks=["a1", "f6", "g7", "l12", "h2"])]


def is_uniform(drawn, problem):
    """Return whether the draws' chi-squared statistic is within four standard deviations of its expected value.

    A higher value shows bias, and a lower value shows that the draws are not independent.
    """
    every, seen = list(solutions(problem.n, queens=problem.queens, blocks=problem.blocks)), Counter(drawn)
    assert seen.keys() <= set(every) and len(drawn) > 20 * len(every)
    expected, freedom = len(drawn) / len(every), len(every) - 1
    return abs(sum((seen[board] - expected) ** 2 / expected for board in every) - freedom) < 4 * (2 * freedom) ** 0.5


def draws(batches):
    return [tuple(board) for batch in batches for board in batch.draws.T.tolist()]


@pytest.mark.parametrize("problem", BOARDS)
def test_draws_are_uniform(problem):
    plan = plan_thinning(problem.masks())
    assert is_uniform(draws(run_batch(plan, 1, number) for number in range(60)), problem)


@pytest.mark.parametrize("problem", BOARDS)
def test_draws_stay_uniform_when_trials_find_more_than_the_bound(problem):
    plan = plan_thinning(problem.masks())
    batches = [run_batch(plan, 2, number, bound=2) for number in range(5)]
    finds = add_finds(batch.finds for batch in batches)
    assert finds.past_bound > 0.05 * finds.solutions
    assert is_uniform(draws(batches), problem)


def test_draws_of_one_trial_do_not_stay_together():
    """With a bound of 1, a trial returns every solution that it finds, and most of those share their first rows."""
    first_rows = run_batch(plan_thinning(Problem(24).masks()), 1, 0, bound=1).draws[0]
    assert (first_rows[1:] == first_rows[:-1]).mean() < 2 / 24


def test_a_random_prefix_and_then_a_random_completion_is_not_uniform():
    draw, by_prefix = random.Random(1), {}
    for board in solutions(10):
        by_prefix.setdefault(board[:2], []).append(board)
    groups = list(by_prefix.values())
    assert not is_uniform([draw.choice(draw.choice(groups)) for _ in range(30_000)], Problem(10))
    assert is_uniform(draw.choices(list(solutions(10)), k=30_000), Problem(10))


def test_a_batch_does_not_depend_on_the_size_of_its_buffers(monkeypatch):
    plan = plan_thinning(Problem(14).masks())
    expected = run_batch(plan, 3, 0).draws
    monkeypatch.setattr(thinning, "_FIRST_ROOM", 1)
    assert np.array_equal(run_batch(plan, 3, 0).draws, expected)


def test_tightening_keeps_every_solution():
    closed_more = 0
    for problem in random_problems(4, range(1, 9), 300):
        before, after = problem.masks(), tightened(problem.masks())
        for board in brute_force(problem.n):
            assert len({all(masks[r] >> c & 1 for r, c in enumerate(board)) for masks in (before, after)}) == 1
        assert set(kept_symmetries(before)) <= set(kept_symmetries(after))
        closed_more += before != after
    assert closed_more > 50
