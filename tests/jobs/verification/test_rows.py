"""The verifier's check of many rows at once, against a plain check of one row."""

import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from queens_core.problem import Problem
from queens_jobs import sample
from queens_jobs.verification.rows import RowChecker
from support import ROOT, class_of, every_tier, python, stored_rows, tier_settings


@every_tier
def test_verify_names_a_row_that_is_spoiled_in_any_way_at_any_position(tier, tmp_path):
    script, paths = Path(__file__).with_name("spoiled_rows.py").read_text(), f"{ROOT}/tests:{ROOT}/benchmarks"
    assert python(script, tier_settings(tier) | {"PYTHONPATH": paths}, cwd=tmp_path).stdout.split() == [tier]


def plain_fault(board, orbit):
    if not all(0 <= column < len(board) for column in board):
        return "has a queen off the board"
    if any(abs(board[one] - board[other]) in (0, other - one) for one, other in combinations(range(len(board)), 2)):
        return "is not a solution"
    if board != min(class_of(board)):
        return "is not the least of its class"
    return None if orbit == len(class_of(board)) else "has the wrong orbit"


@pytest.mark.parametrize("n", [1, 4, 5, 12, 17, 32])
def test_seeded_boards_get_the_fault_that_a_plain_check_finds(n):
    draw, faults = random.Random(n), set()
    for drawn in sample(n, 1 if n < 12 else 60, seed=n) * 20:
        board = list(draw.choice([min(class_of(drawn))] * 2 + [drawn]))
        if draw.random() < 0.4:
            board[draw.randrange(n)] = draw.randint(-1, n)
        orbit = draw.choice([len(class_of(drawn))] * 4 + [1, 2, 4, 8, 33, 66])
        faults.add(fault := plain_fault(tuple(board), orbit))
        assert RowChecker(Problem(n)).first_fault(np.array([[*board, orbit]], np.int8).T) == (fault and (0, fault))
    assert None in faults and len(faults) > 2


def test_the_order_is_checked_across_every_cut_of_a_long_part(finished_run):
    rows = np.array(stored_rows(finished_run(14)), np.int8).T
    for at in (1, 2**14 - 1, 2**14, 2**14 + 1, 2**15, rows.shape[1] - 1):
        spoiled, checker = rows.copy(), RowChecker(Problem(14))
        spoiled[:, [at - 1, at]] = rows[:, [at, at - 1]]
        assert RowChecker(Problem(14)).first_fault(spoiled) == (at, "does not come after the row before it")
        assert checker.first_fault(spoiled[:, :at]) is None and checker.first_fault(spoiled[:, at:])[0] == 0
