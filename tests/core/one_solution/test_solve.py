"""`solve`: one solution, for any n."""

import json
import random
import signal
from itertools import product

import numpy as np
import pytest

from queens_core import draw, is_solution, solutions
from queens_core.one_solution import boards, exact
from queens_jobs import InputError, RunError, solve
from support import driver, queens, queens_json, random_problems


@pytest.mark.parametrize("seed", [None, 1])
def test_every_size_up_to_200(seed):
    for n in range(1, 201):
        found = solve(n, seed)
        assert found is None if n in (2, 3) else len(found) == n and is_solution(found), n


@pytest.mark.parametrize("n", [20, 500])
def test_the_seed_decides_the_solution(n):
    assert solve(n, 1) == solve(n, 1) != solve(n, 2)


@pytest.mark.parametrize("probe_steps", [exact._PROBE_STEPS, 1])
def test_no_solution_is_a_proof_on_a_small_board(probe_steps, monkeypatch):
    monkeypatch.setattr(exact, "_PROBE_STEPS", probe_steps)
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


def plain_completion(n, placed, blocks):
    """Whether the board can be completed, by trying each open row's squares from the top down."""
    lines = {line for row, column in placed for line in enumerate((row, column, row + column, row - column))}
    rows, columns = ([at for at in range(n) if (kind, at) not in lines] for kind in (0, 1))

    def fills(rows, taken):
        squares = ((rows[0], column) for column in columns if (rows[0], column) not in blocks)
        own = ({*enumerate((row, column, row + column, row - column))} for row, column in squares)
        return not rows or any(fills(rows[1:], taken | new) for new in own if new.isdisjoint(lines) and not new & taken)

    return fills(rows, set())


@pytest.mark.parametrize("probe_steps", [exact._PROBE_STEPS, 1])
@pytest.mark.parametrize("n", [33, 64, 65, 300, 4000])
def test_a_large_board_with_few_open_rows_gets_the_verdict_of_a_plain_solver(n, probe_steps, monkeypatch):
    monkeypatch.setattr(exact, "_PROBE_STEPS", probe_steps)
    draw, outcomes = random.Random(n), set()
    for seed in range(20):
        queens = draw.sample(list(enumerate(solve(n, seed))), n)
        opened, placed = queens[: (count := draw.randint(1, 18))], queens[count:]
        squares = product(*zip(*opened, strict=True))
        blocks = {square for square in squares if draw.random() < 0.07}
        found = solve(n, seed, queens=placed, blocks=blocks)
        assert (found is not None) == plain_completion(n, placed, blocks)
        assert found is None or (is_solution(found) and set(placed) <= set(enumerate(found)) - blocks)
        outcomes.add(found is None)
    assert outcomes == {True, False}


def planted_blocks(n, share, seed):
    draw, kept = random.Random(seed), set(enumerate(solve(n, seed + 1)))
    return {square for square in product(range(n), repeat=2) if draw.random() < share} - kept


@pytest.mark.parametrize(
    ("n", "share"), [(31, 0.01), (32, 0.01), (48, 0.88), (64, 0.01), (64, 0.5), (70, 0.8), (300, 0.3)]
)
def test_blocked_squares_are_avoided_at_any_size(n, share):
    blocks = planted_blocks(n, share, n)
    assert is_solution(found := solve(n, blocks=blocks)) and blocks.isdisjoint(enumerate(found))


@pytest.mark.parametrize(
    "is_blocked",
    [lambda row, column: row >= 30 and column >= 19, lambda row, column: not 25 < row + column < 74],
    ids=["20 rows in 19 columns", "50 rows on 48 diagonals"],
)
def test_too_little_room_is_found_without_a_search(is_blocked):
    assert solve(50, blocks=[square for square in product(range(50), repeat=2) if is_blocked(*square)]) is None


@pytest.mark.parametrize("seed", range(8))
def test_no_seed_is_unlucky_on_a_board_that_is_narrow_at_the_bottom(seed):
    assert is_solution(solve(30, seed, blocks=list(product(range(22, 30), range(10, 30)))))


def test_a_search_that_gives_up_does_not_say_that_there_is_no_solution():
    flags = [word for column in range(65) for word in ("--block", f"0,{column}")]
    result = queens("solve", 65, *flags, code=1)
    assert "undecided: the search gave up" in result.stderr and not result.stdout
    assert queens("solve", 65, *flags, "--queen", "5,5").stdout == "No solution.\n"


@pytest.fixture
def hard_board(tmp_path):
    (tmp_path / "board").write_text(json.dumps({"n": 64, "blocks": list(product(range(32), repeat=2))}))
    return tmp_path / "board"


def test_a_time_limit_leaves_a_hard_board_undecided(hard_board):
    result = queens("solve", "--board", hard_board, "--time-limit", 0.05, "--json", code=1)
    assert "undecided: the search reached its time limit of 0.05 s" in result.stderr and not result.stdout
    assert solve(40, 1, time_limit=600) == solve(40, 1)


@pytest.mark.slow
def test_a_hard_board_shows_progress_and_stops_at_an_interrupt(hard_board):
    with driver("solve", "--board", hard_board) as process:
        assert any("done" in line or "..." in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130


def test_blocked_squares_of_a_large_board_come_from_each_kind_of_file(tmp_path):
    blocks = sorted(square for square in product(range(40), repeat=2) if sum(square) in (20, 50))
    texts = [
        "\n".join("".join(".x"[(row, column) in blocks] for column in range(40)) for row in range(40)),
        f"letting n = 40\nletting blocks = {[[row + 1, column + 1] for row, column in blocks]}",
        "letting n = 40\nletting diags = [[20, 1], [50, 1]]",
        json.dumps({"n": 40, "queens": [], "blocks": blocks}, indent=1),
    ]
    for text in texts:
        (tmp_path / "board").write_text(text)
        assert solve(board=tmp_path / "board") == solve(40, blocks=blocks)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"n": 6, "block": [[0, 1]]}', "the key 'block' is not understood"),
        ('{"n": 6, "blocks": [[0, 6]]}', "off the 6 x 6 board"),
        ('{"n": 6, "blocks": [[0, 1]]', "not a JSON object"),
        ('{"blocks": [[0, 1]]}', "n must be a whole number"),
    ],
)
def test_a_faulty_object_is_refused(text, message, tmp_path):
    (tmp_path / "board").write_text(text)
    with pytest.raises(InputError, match=message):
        solve(board=tmp_path / "board")


@pytest.mark.parametrize("wrong", [[0, 1, 2, 3], [1, 3, 0, 0], [3, 2, 1, 0], [1, 3, 0, 6]])
def test_a_wrong_board_is_never_given(wrong, monkeypatch):
    monkeypatch.setattr(boards, "constructed", lambda n: np.array(wrong, np.int32))
    with pytest.raises(RunError, match="not a solution"):
        solve(4)


@pytest.mark.parametrize(
    ("n", "text"),
    [
        (None, json.dumps([-1] * 7 + [90] + [-1] * 92)),
        (100, "7 90\n0 3\n"),
        (None, "letting n = 100\nletting init = [[7, 90]]"),
        (None, '{"n": 100, "queens": [[7, 90]]}'),
    ],
    ids=["list", "pairs", "param", "object"],
)
def test_a_board_file_may_be_large(n, text, tmp_path):
    (tmp_path / "board").write_text(text)
    found = solve(n, board=tmp_path / "board")
    assert len(found) == 100 and found[7] == 90 and is_solution(found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 10_000_001}, "from 1 to 10,000,000"),
        *(({"n": 8, "time_limit": limit}, "seconds above 0") for limit in (0, -1, float("nan"), "5")),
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
