from statistics import mean

import pytest

from queens_core.backtracking.engines.lanes import ENGINE
from queens_core.colour_split.split import empty_board
from queens_core.colour_split.units import new_numbering
from queens_core.problem import Problem
from queens_jobs import InputError, count, enumerate_solutions, open_run, plan, status
from queens_jobs.methods import make_job
from queens_jobs.methods.prefixes import task_count
from queens_jobs.model.oeis import published
from support import planned, queens, queens_json


def test_a_depth_gives_one_task_for_each_placement():
    assert planned("enumerate", 12, depth=1).starts == ((), (1,), (2,), (3,), (4,), (5,))
    assert len(planned("enumerate", 13, depth=1)) == 6
    assert (
        len(planned("enumerate", 12, all_solutions=True, depth=1)),
        len(planned("enumerate", 12, all_solutions=True, depth=2)),
    ) == (12, 11 * 10)
    # With the first queen in column 0, the second can take columns 2 to 6. With the first in column 1, the second can
    # take 3 to 7. With the first in column 2 or 3, the symmetry bounds also rule out both edge columns.
    assert len(planned("enumerate", 8, depth=2)) == 5 + 5 + 3 + 3


@pytest.mark.parametrize("tasks", [1, 2, 77, 5000])
def test_the_number_of_tasks_can_be_set(tasks):
    starts = planned("enumerate", 14, tasks=tasks).starts
    assert len(starts) == tasks and list(starts) == sorted(set(starts))


def test_default_tasks_are_even_and_many():
    tasks = planned("enumerate", 17)
    rows = [
        sum(block.shape[1] for block in ENGINE.arrays(17, tasks.task(i).regions(), True)) for i in range(len(tasks))
    ]
    assert len(rows) > 10 and max(rows) < 2 * mean(rows)


@pytest.mark.parametrize("n", [20, 22, pytest.param(24, marks=pytest.mark.slow)])
def test_default_tasks_are_small_enough(n):
    tasks = task_count(make_job("enumerate", Problem(n)))
    assert tasks > 300 and published("A002562", n) / tasks < 60e6


@pytest.mark.slow
def test_the_largest_count_is_planned_without_walking_its_row_sets():
    tasks = planned("count", 32, tasks=1000)
    assert len(tasks) == 1000 and tasks.starts[-1][0] in new_numbering(empty_board(32)).units


def test_too_many_tasks_are_refused():
    with pytest.raises(InputError, match="1,000,000"):
        planned("enumerate", 20, tasks=1_000_001)
    with pytest.raises(InputError, match="1,000,000"):
        planned("enumerate", 20, depth=9)


@pytest.mark.slow
def test_the_forecast_is_near_the_truth(finished_run):
    forecast, truth = plan(16), open_run(finished_run(16)).summary
    assert forecast.rows == pytest.approx(truth.rows, rel=0.1)
    assert forecast.bytes == pytest.approx(truth.bytes, rel=0.1)
    assert int(queens_json("plan", 24)["rows"]) == pytest.approx(published("A002562", 24), rel=0.1)
    assert (plan(3).rows, plan(8).rows, plan(8, queens=["a8"]).rows) == (0, 12, 4)


@pytest.mark.slow
@pytest.mark.parametrize("n", [17, 18, 21, 31])
def test_every_method_of_counting_has_a_forecast(n):
    assert plan(n, count=True).core_hours > 0


def test_a_forecast_has_the_tasks_that_the_run_gets(client, tmp_path):
    assert queens_json("plan", 6, "--tasks", 1000)["tasks"] == 13
    enumerate_solutions(6, tmp_path / "six", client, tasks=1000)
    count(7, tmp_path / "seven", client, depth=2, tasks=1000)
    assert status(tmp_path / "six").tasks == 13
    assert status(tmp_path / "seven").tasks == plan(7, count=True, depth=2, tasks=1000).tasks < 1000
    assert plan(17, count=True, tasks=100_000).tasks == len(planned("count", 17, tasks=100_000)) < 1000


@pytest.mark.slow
def test_an_output_too_large_for_the_disk_is_refused(tmp_path):
    message = queens("enumerate", 26, "--out", tmp_path / "run", code=2).stderr
    assert all(words in message for words in ("needs about", "PB", "free", "queens count 26", "--force"))
    assert not any(tmp_path.iterdir())
