"""A job on a board that is clearly impossible, or nearly full, must take almost no time."""

import pytest

from oracle import Question, solve
from queens_core import solutions
from queens_core.problem import make_problem
from queens_jobs import count, enumerate_solutions, plan, stats, verify
from queens_jobs.methods import make_job, method_of, prefixes

N = 30  # so large that a search which missed the obstacle would never finish


def all_but(open_columns):
    """Return the squares to block so that each given row keeps only its listed columns open."""
    return [(row, column) for row, kept in open_columns.items() for column in range(N) if column not in kept]


IMPOSSIBLE = {
    "a closed row": all_but({29: ()}),
    "a closed column": [(row, 15) for row in range(N)],
    "two rows that clash": all_but({14: (14, 15), 15: (14,)}),
    "three rows in two columns": all_but(dict.fromkeys((9, 15, 21), (4, 25))),
}


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_an_impossible_board_is_one_empty_task(name, client, tmp_path):
    blocks = IMPOSSIBLE[name]
    for command, engine in (("enumerate", None), ("count", None), ("count", "colour-split")):
        job = make_job(command, make_problem(N, (), blocks), engine=engine)
        assert len(method_of(job).cut(job)) == 1
    assert list(solutions(N, blocks=blocks)) == [] and plan(N, blocks=blocks).rows == 0
    assert count(N, blocks=blocks).total == 0 and stats(N, blocks=blocks).squares == [[0] * N] * N
    assert enumerate_solutions(N, tmp_path / "boards", client, blocks=blocks).total == 0
    assert count(N, tmp_path / "sums", client, blocks=blocks, engine="colour-split").total == 0
    assert [verify(run, client, recompute=1).faults for run in tmp_path.iterdir()] == [[], []]


def test_rows_that_blocks_force_cost_what_placed_queens_do():
    forced = list(enumerate((*range(1, N, 2), *range(0, N, 2))))[16:]
    blocks = all_but({row: (column,) for row, column in forced})
    assert (
        make_job("enumerate", make_problem(N, (), blocks)).regions()
        == make_job("enumerate", make_problem(N, forced)).regions()
    )


def test_a_crowded_board_is_counted_with_no_survey_and_no_cluster(monkeypatch):
    queens = tuple(enumerate((1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 2, 0, 6, 8, 10, 12, 14, 16, 18, 4)))[:16]
    monkeypatch.setattr(prefixes, "survey", None)
    monkeypatch.setattr("queens_jobs.running.spec.Spec.cluster_for", None)
    assert count(20, queens=queens).total == len(solve(Question(20, queens))) > 0
