"""The Python interface gives what the command gives."""

import io
import pickle
import shutil
import tempfile
from functools import partial

import pyarrow.parquet as pq
import pytest

import queens_jobs
from queens_jobs import InputError, check, nth, open_run, sql
from queens_jobs.running.run_stored_task import perform_and_publish
from queens_jobs.running.run_task import perform
from queens_jobs.running.worker import Marker
from queens_jobs.storage.stores import LocalStore
from support import brute_classes, hashes, planned, python, queens, queens_json


def as_text(value):
    """Turn every number into text, because JSON holds counts as strings and Python holds them as integers."""
    if isinstance(value, dict):
        return {str(key): as_text(item) for key, item in value.items()}
    return list(map(as_text, value)) if isinstance(value, list) else str(value)


def assert_same(document, result):
    assert as_text(document) == {key: as_text(getattr(result, key)) for key in document}


@pytest.mark.slow
def test_each_json_key_is_an_attribute(finished_run, client, tmp_path):
    run = finished_run(9, depth=1)
    assert_same(queens_json("status", run), queens_jobs.status(run))
    assert_same(
        queens_json("verify", run, "--recompute", 2, "--seed", 1), queens_jobs.verify(run, client, recompute=2, seed=1)
    )
    assert_same(queens_json("stats", run), open_run(run).stats(client))
    claims = tmp_path / "claims.txt"
    claims.write_text("1 3 0 2\n1 3 0 2\n0 0 0 0\n")
    assert_same(queens_json("check", 4, claims, code=1), queens_jobs.check(4, claims))


def test_faults_are_returned_and_not_raised(finished_run, client, tmp_path):
    run = shutil.copytree(finished_run(9, depth=1), tmp_path / "run")
    (run / "data/part-0000001.parquet").unlink()
    verdict = queens_jobs.verify(run, client)
    assert (verdict.faults, verdict.complete) == (["data/part-0000001.parquet: is missing"], False)
    assert "--repair" in verdict.remedy and not verdict.repaired


@pytest.mark.slow
def test_export_and_report_write_what_the_command_writes(finished_run, client, tmp_path):
    path = finished_run(8, depth=2)
    run = open_run(path)
    for name in ("boards.csv", "boards.JSONL", "boards.fen", "boards.parquet"):
        run.export(tmp_path / name, one_based="fen" not in name)
        queens("export", path, *["--one-based"] * ("fen" not in name), "--to", tmp_path / f"command-{name}")
        assert (tmp_path / name).read_bytes() == (tmp_path / f"command-{name}").read_bytes()
    assert pq.read_table(tmp_path / "boards.parquet")["orbit"].to_pylist() == [row[-1] for row in brute_classes(8)]
    assert (tmp_path / "boards.JSONL").read_text().startswith('{"q0":1,')
    assert "11 of 8 solutions" in run.report(tmp_path / "page.html", client).read_text()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda path: open_run(path).export(io.BytesIO(), format="xlsx"), "format must be one of"),
        (lambda path: open_run(path).export(io.StringIO()), "open for bytes"),
        (lambda path: open_run(path).stats("tcp://127.0.0.1:1"), "must be a Dask Client"),
        (lambda path: queens_jobs.verify(path, recompute=-1), "recompute must be"),
        (lambda path: queens_jobs.status(path / "data"), "something other than a run"),
        (lambda path: queens_jobs.status(8), "is a path"),
        (lambda path: open_run(path).report(io.BytesIO()), "must be a path"),
        (lambda path: queens_jobs.sample(8, queens=None), "lists of squares"),
        (lambda path: queens_jobs.check(33, []), "from 1 to 32"),
        (lambda path: queens_jobs.count(8, workers=0), "workers must be"),
    ],
)
def test_bad_arguments_are_named(call, message, finished_run):
    with pytest.raises(InputError, match=message):
        call(finished_run(8))


def test_a_task_runs_outside_dask(finished_run, tmp_path):
    counting = planned("count", 15, tasks=4)
    assert sum(perform(None, None, counting.task(index)).counts.get("total", 0) for index in range(4)) == 2279184
    storing = planned("enumerate", 9, depth=1)
    for index in range(len(storing)):
        perform_and_publish(Marker(LocalStore(tmp_path), "."), None, None, storing.task(index))
    assert hashes(tmp_path / "data") == hashes(finished_run(9, depth=1) / "data")


def test_a_job_runs_in_a_forked_child_after_one_in_its_parent(tmp_path):
    source = """
import multiprocessing, queens_jobs

def store(n):
    return queens_jobs.enumerate_solutions(n, f"run-{n}").total

print(store(8), flush=True)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(store, [9]).get(timeout=90))
"""
    assert python(source, cwd=tmp_path).stdout == "92\n[352]\n"


def test_an_error_crosses_processes():
    with pytest.raises(InputError) as raised:
        nth(4, 7)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert str(copy) == "there is no solution number 7: the board has 2 solutions, from 0" and copy.total == 2


@pytest.mark.parametrize("make", [tempfile.NamedTemporaryFile, tempfile.SpooledTemporaryFile])
def test_any_file_that_is_open_for_bytes_is_a_file(make):
    with make() as file:
        sql(4, "FROM solutions", to=file)
        file.seek(0)
        assert check(4, file).correct
    with make(mode="w+") as text:
        for use in (lambda: check(4, text), lambda: sql(4, "FROM solutions", to=text)):
            with pytest.raises(InputError, match="for bytes"):
                use()
        with pytest.raises(InputError, match="give the path of a file"):
            check(4, [], board=text)


def test_a_format_needs_a_file(finished_run):
    for query in (partial(sql, 4), open_run(finished_run(8)).sql):
        with pytest.raises(InputError, match="goes with to"):
            query("SELECT 1", format="csv")
