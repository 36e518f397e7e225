import io
import json
from collections import Counter
from itertools import combinations, islice

import pandas
import pyarrow.parquet as pq
import pytest

from queens_core import solutions
from queens_jobs import InputError, puzzles
from queens_jobs.puzzle_sets import making
from support import MOVES, brute_force, class_of, queens


def givens_of(row):
    return frozenset(square for square in enumerate(row["puzzle"]) if square[1] >= 0)


def completions_of(n, givens):
    return [board for board in brute_force(n) if all(board[row] == column for row, column in givens)]


def images_of(n, squares):
    return (
        {squares}
        | {frozenset(move(*square, n - 1) for square in squares) for move in MOVES.values()}
        | {frozenset((n - 1 - column, row) for row, column in squares)}
    )


def effort_of(n, placed):
    """As docs/puzzles.md defines it."""
    free = {
        row: [at for at in range(n) if all(abs(at - column) not in (0, abs(row - other)) for other, column in placed)]
        for row in set(range(n)) - {row for row, _ in placed}
    }
    if not free:
        return 0
    row = min(free, key=lambda row: (len(free[row]), row))
    return sum(1 + effort_of(n, {*placed, (row, column)}) for column in free[row])


@pytest.mark.parametrize(
    ("n", "givens", "k"),
    [
        *((1, None, 1), (4, None, 8), (6, None, 24), (8, None, 400), (7, 0, 1), (8, 2, 500)),
        *(pytest.param(*case, marks=pytest.mark.slow) for case in ((10, None, 300), (9, 3, 500))),
    ],
)
def test_against_brute_force(n, givens, k):
    rows = puzzles(n, k, 1, givens=givens, test_share=0.4).to_pylist()
    assert [row["id"] for row in rows] == list(range(k)) and len(set(map(givens_of, rows))) == k
    sides = {}
    for row in rows:
        placed = givens_of(row)
        completions = completions_of(n, placed)
        assert len(completions) == row["completions"] and tuple(row["solution"]) in completions
        assert row["id"] > 40 or row["effort"] == effort_of(n, placed)
        if givens is None:
            assert len(completions) == 1 and all(len(completions_of(n, placed - {one})) > 1 for one in placed)
        else:
            assert len(placed) == givens
        for image in images_of(n, placed) | (class_of(completions[0]) if len(completions) == 1 else set()):
            assert sides.setdefault(image, row["split"]) == row["split"]
    assert k < 300 or set(sides.values()) == {"train", "test"}


@pytest.mark.parametrize("n", [20, 32])
def test_large_boards_against_the_listing(n):
    def count(placed, most):
        return len(list(islice(solutions(n, queens=placed), most)))

    for row in puzzles(n, 3, 2).to_pylist():
        placed = givens_of(row)
        assert list(solutions(n, queens=placed)) == [tuple(row["solution"])] and row["completions"] == 1
        assert all(count(placed - {one}, 2) == 2 for one in placed)
    for row in puzzles(n, 3, 2, givens=n - 13).to_pylist():
        assert count(givens_of(row), None) == row["completions"]


@pytest.mark.parametrize("n", [8, 9, 10])
def test_no_image_of_a_test_row_is_in_a_training_row(n):
    sides_seen = set()
    for givens in (None, *range(n + 1)):
        k, sides = {0: 1, 1: 20, n - 1: 100, n: 15}.get(givens, 150), {}
        for row in puzzles(n, k, seed=1, givens=givens, test_share=0.3).to_pylist():
            for board in (givens_of(row), frozenset(enumerate(row["solution"]))):
                assert all(sides.setdefault(image, row["split"]) == row["split"] for image in images_of(n, board))
        sides_seen.add(len(set(sides.values())))
    assert 2 in sides_seen


@pytest.mark.parametrize(("n", "givens", "k"), [(12, 2, 3000), (10, 4, 5000), (12, 12, 3000)])
def test_the_share_of_test_rows_survives_dropping_draws(n, givens, k):
    """With 2 givens, the set has most of the puzzles that exist."""
    sides = puzzles(n, k, 1, givens=givens, test_share=0.2)["split"].to_pylist()
    assert sides.count("test") / k == pytest.approx(0.2, abs=0.03)


def test_every_solution_and_side_gets_its_share():
    table = puzzles(12, 6000, 3, test_share=0.25)
    assert table["split"].to_pylist().count("test") / 6000 == pytest.approx(0.25, abs=0.05)
    firsts, truth = Counter(row[0] for row in table["solution"].to_pylist()), Counter(row[0] for row in solutions(12))
    assert all(firsts[column] / 6000 == pytest.approx(truth[column] / 14200, abs=0.017) for column in range(12))
    for share, sides in ((0, {"train"}), (1, {"test"})):
        assert set(puzzles(12, 500, 3, test_share=share)["split"].to_pylist()) == sides


@pytest.mark.parametrize("givens", [None, 5])
def test_the_seed_alone_decides_the_file(givens, client):
    asked = {"givens": givens, "test_share": 0.5, "format": "parquet"}
    puzzles(13, 18_000, 4, to=(here := io.BytesIO()), **asked)
    puzzles(13, 18_000, 4, client, to=(there := io.BytesIO()), **asked)
    assert here.getvalue() == there.getvalue()
    assert pq.read_table(here).slice(0, 700).equals(puzzles(13, 700, 4, givens=givens, test_share=0.5))
    assert puzzles(13, 5, 5, givens=givens)["puzzle"] != puzzles(13, 5, 4, givens=givens)["puzzle"]


def test_each_format_holds_the_same(tmp_path):
    expected = puzzles(9, 50, 1).to_pylist()
    queens("puzzles", 9, "-k", 50, "--seed", 1, "--to", tmp_path / "p.jsonl.gz")
    assert pandas.read_json(tmp_path / "p.jsonl.gz", lines=True).to_dict("records") == expected
    puzzles(9, 50, 1, to=tmp_path / "p.csv")
    lists = dict.fromkeys(("puzzle", "solution"), json.loads)
    assert pandas.read_csv(tmp_path / "p.csv", converters=lists).to_dict("records") == expected


def test_it_ends_when_there_are_no_more(tmp_path, monkeypatch):
    monkeypatch.setattr(making, "_PATIENCE", 10_000)
    pairs = {pair for board in brute_force(8) for pair in combinations(enumerate(board), 2)}
    with pytest.raises(InputError, match=f"only {len(pairs):,} different puzzles"):
        puzzles(8, len(pairs) + 1, 1, givens=2, to=tmp_path / "p.csv")
    assert list(tmp_path.iterdir()) == [] and len(puzzles(8, len(pairs), 1, givens=2)) == len(pairs)


@pytest.mark.parametrize(
    ("n", "options", "message"),
    [
        (3, {}, "no solution"),
        (33, {}, "from 1 to 32"),
        (8, {"k": 20_000_001}, "20,000,000"),
        (8, {"givens": 9}, "givens must be"),
        (8, {"test_share": 10}, "from 0 to 1"),
        (8, {"test_share": float("nan")}, "from 0 to 1"),
        (8, {"to": io.BytesIO(), "format": "fen"}, "FEN"),
        (24, {"givens": 2}, "which is the limit"),
        (16, {"givens": 2, "k": 20_000_000}, "the limit is 24 h"),
    ],
)
def test_what_cannot_be_made_is_refused(n, options, message):
    with pytest.raises(InputError, match=message):
        puzzles(n, seed=1, **options)
