"""`nth`, `rank` and `show --offset`."""

import random

import pytest

from queens_core import solutions
from queens_core.board_arrays import tuples_of
from queens_core.problem import Problem
from queens_jobs import InputError, nth, rank, ranking
from queens_jobs.api import positions
from queens_jobs.model.oeis import published
from support import brute_force, queens, queens_json, random_problems


@pytest.fixture(params=["by listing", "by counting"])
def either_way(request, monkeypatch):
    if request.param == "by counting":
        monkeypatch.setattr(ranking, "FEW_TO_SKIP", 0)
        monkeypatch.setattr(ranking, "listing_seconds", lambda *_: float("inf"))


@pytest.mark.parametrize("n", [*range(1, 9), pytest.param(9, marks=pytest.mark.slow)])
def test_every_position_of_a_small_board(n, either_way):
    boards = brute_force(n)
    assert [nth(n, k) for k in range(len(boards))] == boards
    with pytest.raises(InputError, match=f"the board has {len(boards)} solution"):
        nth(n, len(boards))


@pytest.mark.parametrize("n", [*range(1, 9), pytest.param(9, marks=pytest.mark.slow)])
def test_every_rank_of_a_small_board(n):
    assert list(map(rank, brute_force(n))) == list(range(len(brute_force(n))))


def test_seeded_positions_with_constraints(either_way, client):
    draw, checked = random.Random(40), 0
    for problem in random_problems(40, range(8, 13), 20):
        constraints = {"queens": problem.queens, "blocks": problem.blocks}
        if boards := list(solutions(problem.n, **constraints)):
            k, checked = draw.randrange(len(boards)), checked + 1
            assert nth(problem.n, k, client if checked == 1 else None, **constraints) == boards[k]
            assert rank(boards[k], client, **constraints) == k
            assert list(tuples_of(positions.listing_from(problem, False, k, None))) == boards[k:]
    assert checked > 10


@pytest.mark.slow
def test_the_last_solution_for_18_is_the_mirror_of_the_first(client):
    last, total = tuple(17 - column for column in nth(18, 0)), published("A000170", 18)
    assert nth(18, total - 1, client) == last and rank(last, client) == total - 1


def test_a_board_that_has_no_rank_is_refused():
    with pytest.raises(InputError, match="is not a solution"):
        rank([0, 1, 2, 3])
    with pytest.raises(InputError, match="does not keep"):
        rank([1, 3, 0, 2], blocks=["b4"])


def test_show_jumps_to_a_far_offset_and_goes_on_from_there():
    mirrors = [[14 - column for column in board] for board, _ in zip(solutions(15), range(3), strict=False)]
    result = queens("show", 15, "--offset", published("A000170", 15) - 3, "--style", "columns")
    assert [list(map(int, line.split())) for line in result.stdout.splitlines()] == mirrors[::-1]
    assert "Counting the solutions by their queen in row 0" in result.stderr
    assert "past the end of the 2,279,184 boards" in queens("show", 15, "--offset", 10**12).stderr


def test_a_long_listing_of_classes_is_announced(caplog):
    with caplog.at_level("INFO", "queens"):
        positions.listing_from(Problem(20), True, 10**9, None)
    assert "Listing them takes about" in caplog.text


def test_show_can_count_from_one_and_name_squares():
    assert queens("show", 4, "--style", "columns", "--one-based").stdout == "2 4 1 3\n3 1 4 2\n"
    assert queens_json("show", 4, "--one-based", "--limit", 1)["solutions"] == [[2, 4, 1, 3]]
    assert queens("show", 8, "--style", "squares", "--limit", 1).stdout == "a8 e7 h6 f5 c4 g3 b2 d1\n"


def test_a_range_of_sizes_is_counted():
    rows = [line.split()[:3] for line in queens("count", "7..8").stdout.splitlines()]
    assert rows == [["N", "Solutions", "Classes"], ["7", "40", "6"], ["8", "92", "12"]]
    assert [one["total"] for one in queens_json("count", "1..6")["counts"]] == ["1", "0", "0", "2", "10", "4"]
    assert "--out goes with one N" in queens("count", "4..6", "--out", "run", code=2).stderr
    assert queens("count", "4..6", "--engine", "rings", code=2).stdout == ""
    assert "smaller N first" in queens("count", "6..4", code=2).stderr


def test_stats_prints_its_numbers_if_they_fit():
    wide, narrow = (queens("stats", 8, env={"COLUMNS": str(width)}).stdout for width in (80, 20))
    assert " 4  8 16 18 18 16  8  4\n" in wide and " 16 18 " not in narrow
