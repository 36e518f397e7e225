import csv
import io
import json
import re
import shutil
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest

from queens_core.board_arrays import boards
from queens_jobs import InputError, open_run
from queens_jobs.reading.reader import Reader, open_for_analysis
from queens_jobs.storage import parts
from support import brute_classes, brute_force, class_of, hashes, queens, queens_json, table_of

EVERY_RUN = pytest.mark.parametrize(("n", "everything"), [(n, flag) for n in range(1, 11) for flag in (False, True)])


def as_rows(batches):
    return [tuple(row) for batch in batches for row in batch.tolist()]


def exported(run, form, all_solutions=False, one_based=False):
    open_run(run).export(sink := io.BytesIO(), format=form, all_solutions=all_solutions, one_based=one_based)
    return sink.getvalue()


@EVERY_RUN
def test_every_view_equals_brute_force(n, everything, finished_run, client):
    path = finished_run(n, all_solutions=everything, depth=1)
    run, solved, classes = open_run(path), brute_force(n), brute_classes(n)
    least, stored = [row[:-1] for row in classes], solved if everything else classes

    assert as_rows(run.batches()) == least
    assert sorted(as_rows(run.batches(expand=True))) == solved
    assert list(zip(*run.dataset().to_table().to_pydict().values(), strict=True)) == stored
    assert list(run.dataframe().compute(scheduler="sync").itertuples(index=False, name=None)) == stored
    assert sorted(run.sample(len(solved), seed=1)) == solved
    assert sorted(run.sample(len(least), seed=1, unique=True)) == least
    for board in solved[:: 1 + len(solved) // 40]:
        match = run.lookup(board)
        assert (match.board, match.orbit) == (min(class_of(board)), len(class_of(board)))
        assert stored[match.position][:n] == match.board

    stats = run.stats(client)
    assert stats.squares == table_of(n, solved)
    assert (stats.total, stats.orbits) == (len(solved), Counter(row[-1] for row in classes))

    header, *rows = csv.reader(exported(path, "csv").decode().splitlines())
    assert header == [*(f"q{row}" for row in range(n)), "orbit"] and [tuple(map(int, row)) for row in rows] == classes
    lines = exported(path, "jsonl", all_solutions=True, one_based=True).splitlines()
    assert sorted(tuple(column - 1 for column in json.loads(line).values()) for line in lines) == solved
    assert list(zip(*pq.read_table(io.BytesIO(exported(path, "parquet"))).to_pydict().values(), strict=True)) == classes


@pytest.mark.parametrize("everything", [False, True])
@pytest.mark.parametrize("all_solutions", [False, True])
def test_an_export_declares_an_order_just_when_it_has_one(everything, all_solutions, finished_run):
    file = pq.ParquetFile(io.BytesIO(exported(finished_run(8, all_solutions=everything), "parquet", all_solutions)))
    rows = list(zip(*file.read().to_pydict().values(), strict=True))
    assert bool(file.metadata.row_group(0).sorting_columns) == (rows == sorted(rows))


def test_a_constrained_run_is_taken_as_it_is(finished_run, client):
    path, expected = finished_run(9, blocks=["a1"]), [board for board in brute_force(9) if board[8] != 0]
    run = open_run(path)
    assert as_rows(run.batches()) == as_rows(run.batches(expand=True)) == expected
    assert run.lookup(expected[5]) == (expected[5], None, 5)
    assert run.lookup(next(board for board in brute_force(9) if board[8] == 0)) is None
    stats = run.stats(client)
    assert (stats.squares[8][0], stats.total, stats.unique) == (0, len(expected), None)
    with pytest.raises(InputError, match="no classes"):
        run.sample(1, 0, unique=True)


def test_far_rows_cost_one_row_group(finished_run, monkeypatch):
    path, read_group, groups = finished_run(16, tasks=1), parts.read_group, []
    everything = np.concatenate(list(open_run(path).batches()))
    monkeypatch.setattr(parts, "read_group", lambda part, at, **how: groups.append(at) or read_group(part, at, **how))
    for position in (0, parts.ROW_GROUP - 1, parts.ROW_GROUP, len(everything) - 1):
        board = tuple(everything[position].tolist())
        assert next(boards(Reader(open_for_analysis(path, False)).stored(position), 16)) == board
        assert open_run(path).lookup(board[::-1]).position == position
        assert groups == [position // parts.ROW_GROUP] * 2
        groups.clear()
    assert open_run(path).lookup(range(16)) is None


@pytest.mark.slow
@pytest.mark.parametrize(("unique", "outcomes", "limit"), [(False, 40, 72.1), (True, 6, 20.5)])
def test_sampling_is_uniform(unique, outcomes, limit, finished_run):
    """n=7 has classes of size 8 and 4. The limit is the 99.9th percentile of chi-squared."""
    run = open_run(finished_run(7))
    drawn = Counter(board for seed in range(600) for board in run.sample(2, seed, unique=unique))
    expected = 1200 / outcomes
    assert len(drawn) == outcomes and sum((seen - expected) ** 2 / expected for seen in drawn.values()) < limit


def test_a_sample_depends_on_the_seed_and_not_on_the_tasks(finished_run):
    one, other = open_run(finished_run(10)), open_run(finished_run(10, depth=1))
    assert one.sample(20, 5) == other.sample(20, 5) != one.sample(20, 6)
    with pytest.raises(InputError, match="at most 724"):
        one.sample(725, 0)


@pytest.mark.slow
def test_an_unfinished_run_is_refused_unless_asked_for(finished_run, tmp_path):
    run = shutil.copytree(finished_run(10, depth=1), tmp_path / "run")
    for name in ("_manifest.json", "data/part-0000000.parquet"):
        (run / name).unlink()
    for command in ("show", "stats", "report", "sample", "export"):
        assert "--partial" in queens(command, run, code=2, cwd=tmp_path).stderr
    assert as_rows(open_run(run, partial=True).batches()) == [row[:-1] for row in brute_classes(10) if row[0]]
    assert queens_json("stats", run, "--partial")["complete"] is False


@pytest.mark.slow
def test_the_commands(finished_run, tmp_path):
    run, least = finished_run(8, depth=2), [list(row[:-1]) for row in brute_classes(8)]
    assert queens_json("show", run, "--offset", 9, "--limit", 2)["solutions"] == least[9:11]
    assert queens_json("show", finished_run(8, all_solutions=True), "--unique", "--offset", 9)["solutions"] == least[9:]
    assert queens_json("sample", run, "-k", 3, "--seed", 4)["solutions"] == list(map(list, open_run(run).sample(3, 4)))
    assert "██" in queens("stats", run).stdout
    queens("export", run, "--all", "--to", tmp_path / "all.parquet")
    assert pq.read_table(tmp_path / "all.parquet").shape == (92, 8)
    before = hashes(run)
    assert "would change the run" in queens("export", run, "--to", run / "data/x.parquet", code=2).stderr
    assert hashes(run) == before


@pytest.mark.parametrize(
    ("n", "expected"),
    [
        (12, ("14,200", "agrees", "by a 90&deg; rotation", "by a 180&deg; rotation")),
        pytest.param(3, ("no solutions",), marks=pytest.mark.slow),
    ],
)
def test_the_report_is_one_file(n, expected, finished_run, tmp_path):
    page = (tmp_path / queens("report", finished_run(n, depth=2), cwd=tmp_path).stdout.strip()).read_text()
    assert all(text in page for text in expected)
    assert not re.search(r"src=|href=|url\(|\b1 (worker thread|task|solution)s", page)


def test_the_report_shows_a_class_and_each_squares_number(finished_run, tmp_path, client):
    page = open_run(finished_run(8)).report(tmp_path / "page.html", client).read_text()
    shown = re.findall(r'data-columns="([0-9 ]+)"', page)[:8]
    assert {tuple(map(int, board.split())) for board in shown} == class_of(brute_force(8)[0])
    turned_right = tuple(map(int, re.search(r"Rotated right<code>([0-9 ]+)", page)[1].split()))
    assert set(enumerate(turned_right)) == {(column, 7 - row) for row, column in enumerate(brute_force(8)[0])}
    for row, counts in enumerate(table_of(8, brute_force(8))):
        assert all(f"Row {row}, column {column}: {count} solutions" in page for column, count in enumerate(counts))


def test_a_run_displays_itself(finished_run):
    run = open_run(finished_run(8))
    assert "92 solutions in 12 rows" in repr(run)
    assert "11 of 8 solutions" in run._repr_html_() and run._repr_html_().count("data-columns") == 4
