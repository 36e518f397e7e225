"""Test that pandas, Polars, Dask, DuckDB and pyarrow get either the right answer from a run or an error."""

import getpass
import glob
import re
import shutil
import signal
import socket
import sys
from types import SimpleNamespace

import dask.dataframe
import duckdb
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from forgery import cover_up
from queens_core import solutions
from queens_jobs import InputError, count, dataframe, enumerate_solutions, merge, open_run, puzzles, status, verify
from queens_jobs.storage import layout, stores
from support import ROOT, journal_records, kill_midway, python, queens, types_given_by

TOTAL = 14200  # for n=12
READERS = {  # each adds up the orbits in a directory of parts
    "pandas": lambda data: pandas.read_parquet(data).orbit.sum(),
    "pyarrow": lambda data: sum(pq.read_table(data)["orbit"].to_pylist()),
    "dask": lambda data: dask.dataframe.read_parquet(data).orbit.sum().compute(scheduler="sync"),
    "duckdb": lambda data: duckdb.connect().sql(f"SELECT sum(orbit) FROM '{data}/part-*.parquet'").fetchall()[0][0],
    "polars": lambda data: polars.read_parquet(data)["orbit"].sum(),
    "polars, by a pattern": lambda data: polars.scan_parquet(f"{data}/part-*.parquet").collect()["orbit"].sum(),
}


def totals(run):
    return {name: read(run / "data") for name, read in READERS.items()}


def expect_every_reader_to_stop(run):
    for name, read in READERS.items():
        with pytest.raises(Exception, match=r"(?i)parquet" if "polars" in name else "UNFINISHED-RUN"):
            read(run / "data")


def test_arithmetic_on_two_columns_does_not_wrap(client, tmp_path):
    enumerate_solutions(12, tmp_path, client)
    frames = [pandas.read_parquet(tmp_path / "data"), polars.read_parquet(tmp_path / "data"), dataframe(12).compute()]
    frames += [dask.dataframe.read_parquet(tmp_path / "data").compute(), open_run(tmp_path).dataframe().compute()]
    expected = [board[1] * 12 + board[2] for board in solutions(12, unique=True)]
    assert max(expected) > 127 and all(list(frame["q1"] * 12 + frame["q2"]) == expected for frame in frames)
    queens("sample", 30, "-k", 200, "--seed", 1, "--to", tmp_path / "sample.parquet")
    for frame in (pandas.read_parquet(tmp_path / "sample.parquet"), polars.read_parquet(tmp_path / "sample.parquet")):
        expected = [(int(one) - int(other)) ** 2 for one, other in zip(frame["q1"], frame["q2"], strict=True)]
        assert list((frame["q1"] - frame["q2"]) ** 2) == expected and max(expected) > 127


@pytest.mark.parametrize("options", [{}, {"all_solutions": True}, {"queens": ["b4"]}], ids=str)
def test_every_way_to_get_boards_gives_int16(options, finished_run):
    assert types_given_by(open_run(finished_run(8, **options))) == {"int16"}
    assert puzzles(8, 1, seed=1).schema.field("solution").type == pa.list_(pa.int16())


def test_verify_sees_a_value_that_would_wrap_onto_the_board(finished_run, client, tmp_path):
    run = shutil.copytree(finished_run(8, tasks=1), tmp_path / "run")
    table = pq.read_table(part := run / layout.part_path(0), partitioning=None)
    wrapped = pa.array([value + 256 for value in table["q7"].to_pylist()], pa.int16())
    pq.write_table(table.set_column(7, table.field(7), wrapped), part)
    cover_up(run, 0)
    assert "row 0" in verify(run, client).faults[0]


def killed(run, client):
    kill_midway("enumerate", 12, "--tasks", 40, "--out", run)


def merged_with_a_shard_missing(run, client):
    shard = run.with_name("shard")
    finished = enumerate_solutions(12, shard, client, tasks=40, shard=(1, 2))
    assert set(totals(shard).values()) == {finished.total}
    merge([shard], run, client)


def repaired(run, client):
    enumerate_solutions(12, run, client, tasks=40)
    (run / layout.part_path(3)).write_bytes(b"damaged")
    assert verify(run, client, repair=True).repaired


def killed_while_it_is_overwritten(run, client):
    enumerate_solutions(12, run, client, tasks=40)
    _kill_in("layout.write_plan", run, "--overwrite")


def killed_after_the_manifest(run, client):
    _kill_in("layout.unmark_unfinished", run)
    assert (run / "_manifest.json").exists() and "unfinished" in verify(run, client, repair=True).faults[0]


def _kill_in(function, run, *flags):
    """Run `enumerate 12` in a new process, which kills itself with SIGKILL when it calls `function`."""
    source = "import os; from queens_jobs.storage import layout; from queens_jobs.cli.main import main\n"
    source += f"{function} = lambda *_: os.kill(os.getpid(), {int(signal.SIGKILL)})\nmain()"
    python(source, arguments=("enumerate", 12, "--tasks", 40, "--out", run, *flags), code=-signal.SIGKILL)


@pytest.mark.parametrize(
    "leave_unfinished",
    [killed, merged_with_a_shard_missing, repaired, killed_while_it_is_overwritten, killed_after_the_manifest],
)
def test_an_unfinished_run_stops_every_reader_until_it_is_resumed(leave_unfinished, client, tmp_path):
    leave_unfinished(run := tmp_path / "run", client)
    expect_every_reader_to_stop(run)
    assert not status(run).finished and "give the command" in (run / "data" / layout.UNFINISHED).read_text()
    with pytest.raises(InputError, match="unfinished"):
        open_run(run)
    so_far = open_run(run, partial=True)
    assert so_far.dataset().count_rows() == len(so_far)
    if len(so_far):
        pattern = f"{run}/data/part-[0-9]*.parquet"
        assert len(duckdb.connect().sql(f"FROM '{pattern}'")) == len(polars.read_parquet(pattern)) >= len(so_far)
        recipe = re.search(r"files = .*\n.*pandas.*", (ROOT / "docs/format.md").read_text())[0]
        exec(recipe.replace("DIR", str(run)), names := {"glob": glob, "pandas": pandas})
        assert len(names["boards"]) == len(pq.read_table(names["files"])) == len(polars.read_parquet(pattern))

    enumerate_solutions(12, run, client, tasks=40)
    assert set(totals(run).values()) == {TOTAL} and verify(run, client).faults == []


@pytest.mark.parametrize("job", [enumerate_solutions, count])
def test_a_finished_run_and_its_report_name_no_machine_and_no_path(job, client, tmp_path):
    job(9, tmp_path / "shard-1", client, tasks=4, shard=(1, 2))
    job(9, tmp_path / "shard-2", workers=1, tasks=4, shard=(2, 2))
    merge([tmp_path / "shard-1", tmp_path / "shard-2"], tmp_path / "run", client)
    open_run(tmp_path / "run").report(tmp_path / "report.html", client)
    names = "|".join(map(re.escape, (socket.gethostname(), getpass.getuser(), tmp_path.name, sys.prefix)))
    private = re.compile(rf"(?<![\w:])({names})\b|\b\d+\.\d+\.\d+\.\d+\b|(tcp|tls|inproc)://".encode())
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert (
        len(files) > 12 and [(file, found[0]) for file in files if (found := private.search(file.read_bytes()))] == []
    )
    labels = {record["worker"] for record in journal_records(tmp_path / "run")}
    assert len(labels) > 1 and all(re.fullmatch(r"[0-9a-f]{8}/\d+", label) for label in labels)


def test_macos_is_asked_to_flush_the_drive(tmp_path, monkeypatch):
    requests = []
    monkeypatch.setattr(stores, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(stores, "_fcntl", SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, code: requests.append(code)))
    stores.write(stores.LocalStore(tmp_path), "file", "text")
    assert requests == [51, 51] and (tmp_path / "file").read_text() == "text"  # the file, and then its directory


def test_a_new_run_is_refused_a_path_that_readers_would_take_for_a_column(finished_run, client, tmp_path):
    for out in (tmp_path / "q0=5", tmp_path / "n=8/run"):
        with pytest.raises(InputError, match=r"take the directory (q0=5|n=8) for"):
            enumerate_solutions(8, out, client)
        with pytest.raises(InputError, match="without ="):
            merge([finished_run(8)], out, client)
    assert not any(tmp_path.iterdir())
    (shutil.copytree(finished_run(8), tmp_path / "n=8") / layout.part_path(0)).unlink()
    assert enumerate_solutions(8, tmp_path / "n=8", client).total == 92  # an earlier release may have begun it there
