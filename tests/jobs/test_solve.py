"""`solve`: one solution, for any n."""

import json
import random

import numpy as np
import pytest

from queens_core import draw, is_solution, solutions
from queens_core.one_solution import exact, large
from queens_jobs import InputError, RunError, solve
from support import queens, queens_json, random_problems


@pytest.mark.parametrize("seed", [None, 1])
def test_every_size_up_to_200(seed):
    for n in range(1, 201):
        found = solve(n, seed)
        assert found is None if n in (2, 3) else len(found) == n and is_solution(found), n


@pytest.mark.parametrize("n", [20, 500])
def test_the_seed_decides_the_solution(n):
    assert solve(n, 1) == solve(n, 1) != solve(n, 2)


@pytest.mark.parametrize("plain_steps", [exact._PLAIN_STEPS, 3])
def test_no_solution_is_a_proof_on_a_small_board(plain_steps, monkeypatch):
    monkeypatch.setattr(exact, "_PLAIN_STEPS", plain_steps)
    outcomes = set()
    for problem in random_problems(7, range(4, 10), 80):
        constraints = {"queens": problem.queens, "blocks": problem.blocks}
        found = solve(problem.n, **constraints)
        assert found in (list(solutions(problem.n, **constraints)) or [None]), problem
        outcomes.add(found is None)
    assert outcomes == {True, False}


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9, 1])
def test_a_large_board_is_completed(share):
    kept = random.Random(0).sample(list(enumerate(solve(1000, 5))), int(1000 * share))
    found = solve(1000, queens=kept)
    assert is_solution(found) and all(found[row] == column for row, column in kept)


def test_a_search_that_gives_up_does_not_say_that_there_is_no_solution():
    """The 39 placed queens leave one row and one column empty, and attack the square where the two meet."""
    boards = (list(enumerate(solve(39, seed))) for seed in range(100))
    placed = next(board for board in boards if any(row == column for row, column in board))
    flags = [word for row, column in placed for word in ("--queen", f"{row},{column}")]
    assert "gave up and found no solution, though one may exist" in queens("solve", 40, *flags, code=1).stderr


@pytest.mark.parametrize("wrong", [[0, 1, 2, 3], [1, 3, 0, 0], [3, 2, 1, 0], [1, 3, 0, 6]])
def test_a_wrong_board_is_never_given(wrong, monkeypatch):
    monkeypatch.setattr(large, "constructed", lambda n: np.array(wrong, np.int32))
    with pytest.raises(RunError, match="not a solution"):
        solve(4)


@pytest.mark.parametrize(
    ("n", "text"),
    [
        (None, json.dumps([-1] * 7 + [90] + [-1] * 92)),
        (100, "7 90\n0 3\n"),
        (None, "letting n = 100\nletting init = [[7, 90]]"),
    ],
    ids=["list", "pairs", "param"],
)
def test_a_board_file_may_be_large(n, text, tmp_path):
    (tmp_path / "board").write_text(text)
    found = solve(n, board=tmp_path / "board")
    assert len(found) == 100 and found[7] == 90 and is_solution(found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 10_000_001}, "from 1 to 10,000,000"),
        ({"n": 33, "blocks": ["a1"]}, "no blocked squares"),
        ({"n": 100, "queens": [(0, 0), (50, 50)]}, "attack each other"),
    ],
)
def test_what_it_cannot_do_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        solve(**arguments)


def test_the_command():
    assert queens("solve", 3).stdout == "No solution.\n" and queens_json("solve", 2) == {"solution": None}
    assert queens("solve", 4).stdout == draw([1, 3, 0, 2]) + "\n"
    queens("check", 5000, "-", "--valid-only", input=queens("solve", 5000, "--seed", 1, "--one-based").stdout)
    assert queens("solve", 200, "--style", "svg").stdout.count("translate") == 200
    assert "only up to N=200" in queens("solve", 201, "--style", "svg", code=2).stderr
