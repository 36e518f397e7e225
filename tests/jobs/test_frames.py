"""Every kind of Dask frame computes what pandas computes from the same rows."""

import random

import pandas
import pytest

from queens_jobs import dataframe, open_run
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
