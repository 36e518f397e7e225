"""Test that an open run notices when it has been replaced, and that no command overwrites its own input."""

import io
import os

import pytest

from queens_jobs import InputError, RunError, enumerate_solutions, open_run, sql
from support import ROOT, python, queens

READERS = {
    "iteration": list,
    "an index": lambda run: run[0],
    "sql": lambda run: run.sql("SELECT count(*) FROM solutions"),
    "sql on classes": lambda run: run.sql("SELECT count(*) FROM classes"),
    "dataset": lambda run: run.dataset().to_table(),
    "reader": lambda run: run.reader().read_all(),
    "expanded reader": lambda run: run.reader(expand=True).read_all(),
    "frame": lambda run: run.dataframe().compute(scheduler="sync"),
    "expanded frame": lambda run: run.dataframe(expand=True).compute(scheduler="sync"),
    "batches": lambda run: list(run.batches()),
    "matches": lambda run: list(run.batches(queens=["a1"])),
    "lookup": lambda run: run.lookup((0, 4, 7, 5, 2, 6, 1, 3)),
    "sample": lambda run: run.sample(3, seed=1),
    "export": lambda run: run.export(io.BytesIO()),
}


@pytest.fixture(scope="module", params=[{"tasks": 5}, {"tasks": 1}, {"tasks": 3, "all_solutions": True}], ids=str)
def replaced(request, client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    enumerate_solutions(8, folder, client, tasks=3)
    run = open_run(folder)
    enumerate_solutions(8, folder, client, overwrite=True, **request.param)
    return run


@pytest.mark.parametrize("reader", READERS)
def test_every_way_of_reading_says_that_the_run_has_changed(reader, replaced):
    with pytest.raises(RunError, match="has changed since it was opened"):
        READERS[reader](replaced)


@pytest.mark.parametrize("method", ["stats", "report"])
def test_so_does_reading_on_a_cluster(method, replaced, client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RunError, match="has changed since it was opened"):
        getattr(replaced, method)(client=client)


def test_a_dataset_that_was_made_earlier_notices_too(client, tmp_path):
    enumerate_solutions(8, tmp_path, client, queens=["a1"], tasks=1)
    dataset = open_run(tmp_path).dataset()
    assert dataset.count_rows() == 4
    enumerate_solutions(8, tmp_path, client, queens=["d1"], tasks=1, overwrite=True)
    with pytest.raises(RunError, match="has changed"):
        dataset.to_table()


def test_a_persisted_frame_does_not_stand_in_for_the_new_run(client, tmp_path):
    frames = []
    for queen in ("a1", "d1"):
        enumerate_solutions(8, tmp_path, client, queens=[queen], tasks=1, overwrite=True)
        frames.append(client.persist(open_run(tmp_path).dataframe()))
        rows = client.compute(frames[-1]).result()
    assert (len(rows), set(rows.q7)) == (18, {3})


@pytest.mark.parametrize("name", ["board.json", "./sub/../board.json", "symbolic", "hard", "~/board.json"])
def test_an_output_may_not_be_the_board_file(name, tmp_path, finished_run, monkeypatch):
    board = tmp_path / "board.json"
    board.write_text("[1, -1, -1, -1, -1, -1]")
    (tmp_path / "sub").mkdir()
    (tmp_path / "symbolic").symlink_to(board)
    os.link(board, tmp_path / "hard")
    run = open_run(finished_run(6))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for write in (lambda: sql(None, "SELECT 1", board=board, to=name), lambda: run.export(name, board=board)):
        with pytest.raises(InputError, match="would destroy the input"):
            write()
    assert board.read_text() == "[1, -1, -1, -1, -1, -1]"


@pytest.mark.parametrize(
    "arguments",
    [
        ("sample", "--board", "input"),
        ("sample", "RUN", "--board", "input"),
        ("export", "RUN", "--board", "input"),
        ("sql", "SELECT 1", "--board", "input"),
        ("sql", 6, "FROM read_text('input')"),
        ("sample", 6, "--cluster", "input"),
        ("puzzles", 6, "--cluster", "input"),
        ("report", "RUN", "--cluster", "input"),
    ],
    ids=str,
)
def test_no_command_writes_over_its_input(arguments, tmp_path, finished_run):
    text = (ROOT / "configs/local.toml").read_text() if "--cluster" in arguments else "[1, -1, -1, -1, -1, -1]"
    (tmp_path / "input").write_text(text)
    arguments = [finished_run(6) if word == "RUN" else word for word in arguments]
    assert "would destroy the input" in queens(*arguments, "--to", tmp_path / "input", cwd=tmp_path, code=2).stderr
    assert (tmp_path / "input").read_text() == text


@pytest.mark.parametrize(
    "source",
    ["mine.csv", "'*.csv'", "read_csv('mi' || 'ne.csv')", "read_csv($$mine.csv$$)", "query('FROM mine.' || 'csv')"],
)
def test_a_query_that_uses_files_replaces_none(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (mine := tmp_path / "mine.csv").write_text("a\n1\n2\n")
    with pytest.raises(InputError, match="would destroy the input"):
        sql(4, f"SELECT count(*) FROM {source}", to="mine.csv")
    assert mine.read_text() == "a\n1\n2\n"
    sql(4, f"SELECT count(*) AS a FROM {source}", to="new.jsonl")
    assert (tmp_path / "new.jsonl").read_text() == '{"a": 2}\n'
    sql(4, "SELECT count(*) AS a FROM solutions WHERE 'mine.csv' <> ''", to="mine.csv")
    assert mine.read_text() == '"a"\n2\n'


def test_the_next_export_removes_the_draft_of_a_killed_one(finished_run, tmp_path):
    killed = "import os; from queens_jobs.cli.main import main; os.replace = lambda *_: os.kill(os.getpid(), 9); main()"
    arguments = "export", finished_run(6), "--to", tmp_path / "boards.csv"
    (tmp_path / ".boards.csv.20270101").write_text("the user's own")
    python(killed, arguments=arguments, code=-9)
    assert len(list(tmp_path.iterdir())) == 2
    queens(*arguments)
    assert sorted(file.name for file in tmp_path.iterdir()) == [".boards.csv.20270101", "boards.csv"]
