"""`sample N` and `count N --estimate`. tests/core/sampling/test_thinning.py tests the trials themselves."""

from collections import Counter
from functools import partial
from statistics import stdev

import numpy as np
import pyarrow.parquet as pq
import pytest

from queens_core import canonical, is_solution, solutions
from queens_core.sampling.thinning import Thinning
from queens_jobs import InputError, RunError, check, count, estimate, open_run, sample, stats
from queens_jobs.model.oeis import published
from queens_jobs.sampling import from_trials, trials
from support import brute_force, queens, queens_json


@pytest.mark.parametrize(
    "board", [pytest.param({}, marks=pytest.mark.slow), {"queens": ["q3"], "blocks": [(at, 17) for at in range(3, 18)]}]
)
def test_samples_match_the_exact_table(board):
    n, k = 18, 60_000
    drawn, exact = sample(n, k, 1, **board), stats(n, **board)
    assert len(set(drawn)) == k and all(map(is_solution, drawn[:500]))
    seen = np.array([np.bincount(line, minlength=n) for line in np.array(drawn).T])
    chance = np.array(exact.squares) / exact.total
    assert (abs(seen - k * chance) <= 4.5 * np.sqrt(k * chance * (1 - chance))).all()


@pytest.mark.parametrize(("unique", "outcomes", "limit"), [(False, 40, 72.1), (True, 6, 20.5)])
def test_a_full_search_draws_uniformly(unique, outcomes, limit):
    """The limit is the 99.9th percentile of chi-squared."""
    drawn = Counter(sample(7, 1, seed, unique=unique)[0] for seed in range(600))
    expected = 600 / outcomes
    assert len(drawn) == outcomes and sum((seen - expected) ** 2 / expected for seen in drawn.values()) < limit


@pytest.mark.parametrize(("n", "k"), [(12, 50), pytest.param(26, 20_000, marks=pytest.mark.slow)])
def test_the_seed_alone_decides(n, k, client):
    here = sample(n, k, 5)
    assert sample(n, k, 5, client) == here != sample(n, k, 6)
    assert list(map(list, here[:3])) == queens_json("sample", n, "-k", 3, "--seed", 5, "--workers", 2)["solutions"]


def test_classes_are_drawn_as_their_least_boards():
    drawn = sample(20, 200, 1, unique=True)
    assert len(set(drawn)) == 200 and all(board == canonical(board) and is_solution(board) for board in drawn)
    with pytest.raises(InputError, match="no classes"):
        sample(20, 1, 1, unique=True, queens=["a1"])


def test_few_solutions_are_all_found():
    assert sorted(sample(8, 92, 1)) == brute_force(8) and sample(3, 0, 1) == []
    known = (*range(1, 28, 2), *range(0, 28, 2))
    placed = list(enumerate(known))[12:]
    every = list(solutions(28, queens=placed))
    assert sorted(sample(28, len(every), 1, queens=placed)) == every
    with pytest.raises(InputError, match=f"the board has {len(every):,}"):
        sample(28, len(every) + 1, 1, queens=placed)


@pytest.mark.parametrize(
    "blocks",
    [
        [(row, 15) for row in range(32)],
        [(row, column) for row in (9, 15, 21) for column in range(32) if column not in (4, 25)],
        [(row, column) for row in range(32) for column in (12, 17) if (row, column) not in ((14, 12), (19, 17))],
    ],
    ids=["a closed column", "three rows in two columns", "two forced queens on a diagonal"],
)
def test_a_large_board_with_no_solution_is_answered(blocks):
    with pytest.raises(InputError, match="the board has 0"):
        sample(32, 1, 1, blocks=blocks)
    assert estimate(32, 1, blocks=blocks).estimate == 0


@pytest.mark.slow
def test_a_count_shows_that_there_is_none_where_a_search_would_take_long(monkeypatch):
    """One colour has too few diagonals for 30 queens, which neither the trials nor the search can see."""
    monkeypatch.setattr(from_trials, "_bottom_k_of_task", None)  # the search
    monkeypatch.setattr(from_trials, "PATIENCE", 10)
    black = [(row, column) for row in range(30) for column in range(30) if (row + column) % 2]
    with pytest.raises(InputError, match="the board has 0"):
        sample(30, blocks=black)
    assert estimate(30, blocks=black).estimate == 0


def test_a_hopeless_search_is_not_begun(monkeypatch):
    monkeypatch.setattr(from_trials, "PATIENCE", 10)
    monkeypatch.setattr(trials, "plan_thinning", lambda masks: Thinning(masks, (1,) * 30, 100, 1, solutions=0))
    with pytest.raises(RunError, match="a full search would take about"):
        sample(30)
    with pytest.raises(RunError, match="too few to estimate"):
        estimate(30)


def test_trials_that_would_take_days_are_not_begun(monkeypatch):
    monkeypatch.setattr(from_trials, "BATCH_SECONDS", 100)
    with pytest.raises(RunError, match="Ask for fewer"):
        sample(32, 1_000_000, 1)


def test_rounds_of_trials_add_up_to_the_same_sample(monkeypatch):
    expected = sample(24, 5000, 1)
    monkeypatch.setattr(from_trials, "PATIENCE", 1)
    assert sample(24, 5000, 1) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", ["s.csv", "s.jsonl", "s.fen", "s.parquet"])
def test_samples_are_written_as_export_writes(name, finished_run, tmp_path):
    for source in (8, finished_run(8)):
        assert queens("sample", source, "-k", 92, "--seed", 1, "--to", tmp_path / name).stdout == ""
        assert check(8, tmp_path / name).correct
    if name.endswith("csv"):
        assert queens("sample", 4, "--unique", "--to", "-").stdout == "q0,q1,q2,q3,orbit\n1,3,0,2,2\n"
    if name.endswith("parquet"):
        assert not pq.ParquetFile(tmp_path / name).metadata.row_group(0).sorting_columns


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("sample", 8, "-k", 1_000_001), "from 0 to 1,000,000"),
        (("sample", 8, "--to", "s.csv", "--json"), "does not go with --json"),
        (("sample", 8, "-k", 93, "--to", "s.csv"), "the board has 92"),
        (("sample", 8, "--partial"), "goes with a run"),
        (("sample", 33), "from 1 to 32"),
        (("count", 8, "--seed", 1), "only with --estimate"),
        (("count", 8, "--estimate", "--out", "run"), "--out goes with a count"),
    ],
)
def test_bad_flags_are_named(arguments, message, tmp_path):
    assert message in queens(*arguments, code=2, cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_an_estimate_is_near_the_truth_and_is_never_shown_as_a_count():
    found = queens_json("count", 27, "--estimate", "--seed", 1)
    assert abs(found["estimate"] - published("A000170", 27)) < 3 * found["standard_error"] < 0.015 * found["estimate"]
    assert "total" not in found
    text = queens("count", 8, "--estimate").stdout
    assert "about 9" in text and "Solutions" not in text and "OEIS" not in text


@pytest.mark.slow
def test_the_standard_error_is_the_spread_of_the_estimates(monkeypatch):
    monkeypatch.setattr("queens_jobs.sampling.estimate._FOUND_FOR_ESTIMATE", 1)
    exact, found = count(18, queens=["c5"]).total, [estimate(18, seed, queens=["c5"]) for seed in range(40)]
    errors = [(one.estimate - exact) / one.standard_error for one in found]
    assert 0.65 < stdev(errors) < 1.35 and abs(sum(errors)) < 3.5 * len(errors) ** 0.5


@pytest.mark.parametrize(
    ("boards", "asked", "fault"),
    [
        ([(0, 4, 7, 5, 2, 6, 1, 3)], {"queens": ["b4"]}, "breaks the job's placed queens"),
        ([(0, 4, 7, 5, 2, 6, 1, 3)], {"blocks": ["a8"]}, "breaks the job's placed queens or blocked squares"),
        ([(0, 4, 7, 5, 2, 6, 3, 1)], {}, "is not a solution"),
        ([(3, 1, 6, 2, 5, 7, 4, 0)], {"unique": True}, "is not the least of its class"),
        ([(0, 4, 7, 5, 2, 6, 1, 3), (3, 1, 6, 2, 5, 7, 4, 0), (0, 4, 7, 5, 2, 6, 1, 3)], {}, "was drawn twice"),
    ],
)
def test_a_wrong_sample_is_withheld(boards, asked, fault, finished_run, monkeypatch):
    for name in ("sampling.from_trials.draw_solutions", "sampling.from_run.sample", "sampling.from_run.sample_matches"):
        monkeypatch.setattr(f"queens_jobs.{name}", lambda *_: np.array(boards, np.int8).T)
    for draw in (partial(sample, 8), open_run(finished_run(8)).sample):
        with pytest.raises(RunError, match=fault):
            draw(len(boards), 1, **asked)
