"""`stats N`, and the choice between the two methods."""

import json
import shutil

import pytest

from queens_jobs import InputError, count, open_run, plan, stats, status, verify
from support import (
    brute_force,
    journal_records,
    kill_midway,
    queens,
    queens_json,
    random_problems,
    table_of,
)


def method_in(run):
    return json.loads((run / "_plan.json").read_text())["job"]["method"]


def test_both_methods_agree_on_random_constraints():
    solvable = 0
    for problem in random_problems(1, range(4, 15), 120):
        board = {"queens": problem.queens, "blocks": problem.blocks}
        split, searched = (stats(problem.n, engine=engine, **board) for engine in ("colour-split", "lanes"))
        assert (split.total, split.squares, split.unique) == (searched.total, searched.squares, None), problem
        assert count(problem.n, engine="colour-split", **board).total == split.total
        assert {sum(line) for line in (*split.squares, *zip(*split.squares, strict=True))} == {split.total}
        solvable += split.total > 0
    assert solvable > 80


@pytest.mark.parametrize("engine", ["board", "flags", "lanes", "colour-split"])
def test_empty_boards_match_brute_force(engine, client):
    for n in range(1, 9):
        found = stats(n, client=client, engine=engine, tasks=3)
        assert found.squares == table_of(n, brute_force(n)) and found.agrees_with_oeis


@pytest.mark.parametrize("side", range(4))
def test_a_search_from_any_side_gives_the_table_the_right_way_up(side, client, tmp_path):
    tight = [(0, at) for at in range(12) if at not in (1, 2)]
    edge = [[(line, at), (11 - line, at), (at, line), (at, 11 - line)][side] for line, at in tight]
    searched = stats(12, tmp_path, client, blocks=edge, engine="lanes")
    assert json.loads((tmp_path / "_plan.json").read_text())["side"] == side
    assert searched.total and searched.squares == stats(12, blocks=edge, engine="colour-split").squares


@pytest.mark.slow
def test_the_output_is_that_of_a_stored_run(finished_run):
    counted, stored = queens_json("stats", 16), queens_json("stats", finished_run(16))
    assert counted.keys() == stored.keys()
    assert all(counted[key] == stored[key] for key in counted.keys() - {"seconds", "rows", "bytes"})


@pytest.mark.slow
def test_a_killed_run_resumes_verifies_and_is_read(client, tmp_path):
    run = tmp_path / "run"
    kill_midway("stats", 18, "--out", run, "--tasks", 40)
    assert method_in(run) == "colour-split"
    assert "--partial" in queens("stats", run, code=2).stderr
    whole = stats(18, run, client, tasks=40)
    assert whole.agrees_with_oeis and len(journal_records(run)) == status(run).tasks
    assert verify(run, client, recompute=3).faults == []
    assert open_run(run).stats().squares == whole.squares
    assert queens_json("stats", run)["squares"][0][0] == str(whole.squares[0][0])
    assert "666,090,624" in open_run(run).report(tmp_path / "page.html").read_text()
    assert "666,090,624 solutions" in repr(open_run(run)) and "agrees" in open_run(run)._repr_html_()
    for command in ("show", "sample"):
        assert "stores no boards" in queens(command, run, code=2).stderr


def test_verify_finds_squares_that_do_not_add_up(client, tmp_path, monkeypatch):
    stats(8, tmp_path, client)
    monkeypatch.setattr("queens_jobs.methods.squares_in", lambda counts, masks: [[92] * 8] + [[0] * 8] * 7)
    assert "do not add up" in verify(tmp_path, client).faults[0]


@pytest.mark.slow
def test_a_folder_named_like_a_size_is_read_if_it_holds_a_run(finished_run, tmp_path):
    shutil.copytree(finished_run(8), tmp_path / "6")
    (tmp_path / "5").mkdir()
    for command in (["stats", "--workers", 1], ["sample"]):
        assert [queens_json(*command, name, cwd=tmp_path)["n"] for name in (6, 5)] == [8, 5]
    assert "not with the run in 6" in queens("sample", 6, "--workers", 1, code=2, cwd=tmp_path).stderr
    assert "would change the run" in queens("sample", 5, "--to", "6/_manifest.json", code=2, cwd=tmp_path).stderr
    assert queens_json("stats", 6, "--out", "elsewhere", cwd=tmp_path)["n"] == 6
    assert "--engine goes with a board size" in queens("stats", "./6", "--engine", "lanes", code=2, cwd=tmp_path).stderr


@pytest.mark.slow
def test_the_cheaper_method_is_chosen(client, tmp_path):
    crowded = [(row, column) for row in range(22) for column in range(22) if (row * row + 3 * column) % 7 < 4]
    count(22, tmp_path / "crowded", client, blocks=crowded)
    assert count(18, tmp_path / "open", client, queens=["c5"]).total == count(18, queens=["c5"], engine="lanes").total
    assert (method_in(tmp_path / "crowded"), method_in(tmp_path / "open")) == ("backtrack", "colour-split")
    assert count(32, blocks=[(row, 15) for row in range(32)]).total == 0


def test_a_run_resumes_with_the_method_that_it_began_with(client, tmp_path):
    total = count(12, tmp_path, client, queens=["c5"], engine="colour-split", tasks=4).total
    (tmp_path / "data/part-0000001.parquet").unlink()
    assert count(12, tmp_path, client, queens=["c5"], tasks=4).total == total
    assert method_in(tmp_path) == "colour-split"
    with pytest.raises(InputError, match="method is colour-split there, and backtrack here"):
        count(12, tmp_path, client, queens=["c5"], engine="lanes", tasks=4)


def test_the_forecast(client, tmp_path):
    for n in (9, 15):
        stats(n, tmp_path / str(n), client)
        assert queens_json("plan", n, "--squares")["tasks"] == status(tmp_path / str(n)).tasks
    assert plan(15, squares=True).rows > plan(15, count=True).rows
