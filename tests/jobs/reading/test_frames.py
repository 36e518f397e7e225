"""Every kind of Dask frame computes what pandas computes from the same rows."""

import random

import numpy as np
import pandas
import pytest

from queens_core import canonical, draw, is_solution
from queens_jobs import InputError, check, dataframe, open_run, rank
from support import brute_classes, brute_force

N = 8
COLUMNS = [f"q{row}" for row in range(N)]
CLASSES = pandas.DataFrame(brute_classes(N), columns=[*COLUMNS, "orbit"])
SOLUTIONS = pandas.DataFrame(brute_force(N), columns=COLUMNS)
IMPOSSIBLE = {"queens": ["a1"], "blocks": [(0, column) for column in range(1, N)]}
KINDS = {  # from a maker of runs to a frame, and the rows that it should have
    "searched classes": lambda run: (dataframe(N, tasks=3), CLASSES),
    "searched solutions": lambda run: (dataframe(N, expand=True, tasks=3), SOLUTIONS),
    "searched completions": lambda run: (dataframe(N, queens=[(2, 3)], tasks=3), SOLUTIONS[SOLUTIONS.q2 == 3]),
    "stored classes": lambda run: (run(tasks=3).dataframe(), CLASSES),
    "expanded classes": lambda run: (run(tasks=3).dataframe(expand=True), SOLUTIONS),
    "stored solutions": lambda run: (run(all_solutions=True, tasks=3).dataframe(), SOLUTIONS),
    "no rows": lambda run: (run(**IMPOSSIBLE).dataframe(), SOLUTIONS[:0]),
}


def random_step(draw, columns, new):
    one, other, some = draw.choice(columns), draw.choice(columns), draw.sample(columns, draw.randint(1, len(columns)))
    steps = [
        lambda frame: frame.assign(**{new: 1}),
        lambda frame: frame.assign(**{new: 1})[[new]],
        lambda frame: frame.assign(**{new: frame[one] - frame[other]}),
        lambda frame: frame[some],
        lambda frame: frame.drop(columns=some[1:]),
        lambda frame: frame[frame[one] >= frame[other]],
        lambda frame: frame[frame[one] != 2],
        lambda frame: frame.groupby(one).size().rename(new).reset_index(),
    ]
    return draw.choice(steps)


def sorted_rows(frame):
    return list(frame.columns), sorted(frame.to_numpy().tolist())


@pytest.mark.parametrize("kind", KINDS)
def test_random_chains_of_operations_agree_with_pandas(kind, finished_run):
    whole = KINDS[kind](lambda **options: open_run(finished_run(N, **options)))
    for seed in range(25):
        draw, (ours, expected) = random.Random(seed), whole
        for step in range(draw.randint(1, 4)):
            operation = random_step(draw, list(expected.columns), f"new{step}")
            ours, expected = operation(ours), operation(expected)
        assert sorted_rows(ours.compute(scheduler="sync")) == sorted_rows(expected), seed
        assert ours.shape[0].compute(scheduler="sync") == len(expected), seed


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "no rows"])
def test_deviations_and_products_do_not_wrap(kind, finished_run):
    ours, expected = KINDS[kind](lambda **options: open_run(finished_run(N, **options)))
    for compute in (lambda frame: (frame * 50).groupby("q0").q1.std(), lambda frame: (frame + 1).prod(axis=1)):
        found = compute(ours).compute(scheduler="sync").dropna()
        assert sorted(found) == pytest.approx(sorted(compute(expected).dropna()))


def test_a_large_part_becomes_four_partitions_with_the_same_rows(finished_run):
    run = open_run(finished_run(16, tasks=1))
    frame = run.dataframe()[["q15", "q3"]]
    assert frame.npartitions == 4
    assert (frame.compute(scheduler="sync").to_numpy() == np.concatenate(list(run.batches()))[:, [15, 3]]).all()


def test_a_row_of_a_frame_is_a_board_without_its_orbit(finished_run):
    frame, board = dataframe(N).compute(scheduler="sync"), brute_force(N)[0]
    for row in (frame.iloc[0], frame.iloc[0][::-1], next(frame.itertuples()), frame.to_dict("records")[0]):
        assert draw(row) == draw(board) and is_solution(row) and canonical(row) == board and rank(row) == 0
        assert open_run(finished_run(N)).lookup(row).position == 0 and check(N, [row], valid_only=True).correct
    with pytest.raises(InputError, match="each of the columns q0 to q6"):
        draw(frame.iloc[0].drop("q2"))
