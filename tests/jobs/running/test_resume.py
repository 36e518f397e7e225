import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from queens_jobs import RunError, enumerate_solutions, verify
from queens_jobs.storage import journal
from queens_jobs.storage.layout import read_plan
from queens_jobs.storage.stores import LocalStore
from support import hashes, journal_records, queens, queens_json


@pytest.fixture
def run(finished_run, tmp_path):
    return shutil.copytree(finished_run(10, depth=1), tmp_path / "run")


def test_a_finished_run_is_left_alone(run):
    before = hashes(run), run.stat().st_mtime_ns
    assert queens_json("enumerate", 10, "--depth", 1, "--out", run)["total"] == "724"
    assert (hashes(run), run.stat().st_mtime_ns) == before


@pytest.mark.parametrize("lose", [Path.unlink, lambda part: part.write_text("cut short")])
def test_only_what_is_lacking_is_computed_again(lose, run, client):
    expected = hashes(run / "data")
    lose(run / "data/part-0000002.parquet")
    assert not queens_json("status", run)["complete"]
    assert enumerate_solutions(10, run, client, depth=1).total == 724
    assert sorted(record["task"] for record in journal_records(run)) == [0, 1, 2, 2, 3, 4]
    assert hashes(run / "data") == expected


def test_a_part_that_goes_during_a_run_leaves_it_without_a_manifest(run, client, monkeypatch):
    append = journal.append
    (run / "data/part-0000002.parquet").unlink()

    def append_and_lose_a_part(*arguments):
        append(*arguments)
        (run / "data/part-0000001.parquet").unlink(missing_ok=True)

    monkeypatch.setattr(journal, "append", append_and_lose_a_part)
    with pytest.raises(RunError, match=r"gone or changed, such as part-0000001"):
        enumerate_solutions(10, run, client, depth=1)
    assert not (run / "_manifest.json").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        (("enumerate", 9, "--depth", 1), "n is 10 there, and 9 here"),
        (("enumerate", 10, "--depth", 2), "depth is 1"),
        (("enumerate", 10, "--depth", 1, "--all"), "all is false"),
        (("enumerate", 10, "--depth", 1, "--queen", "a1"), "queens is not set"),
        (("enumerate", 10, "--depth", 1, "--shard", "1/2"), "shard is not set there, and 1/2 here"),
        (("count", 10, "--depth", 1), "command is enumerate"),
    ],
)
def test_a_different_job_is_refused_by_field(run, arguments, field):
    before = hashes(run)
    assert field in queens(*arguments, "--out", run, code=2).stderr
    assert hashes(run) == before


def test_overwrite_deletes_only_what_a_run_wrote(run, client, finished_run):
    for name in ("notes.txt", "data/mine.csv", "_journal/mine.txt"):
        (run / name).write_text("mine")
    assert enumerate_solutions(8, run, client, overwrite=True).total == 92
    assert all((run / name).read_text() == "mine" for name in ("notes.txt", "data/mine.csv", "_journal/mine.txt"))
    (run / "data/mine.csv").unlink()
    assert hashes(run / "data") == hashes(finished_run(8) / "data")


def test_a_newer_format_is_refused_by_name(run):
    (run / "_plan.json").write_text('{"format": 99}')
    for arguments in (("status", run), ("enumerate", 10, "--out", run, "--overwrite")):
        assert "format version 99" in queens(*arguments, code=2).stderr


def test_what_a_desktop_or_a_file_system_adds_is_passed_over(tmp_path, client):
    (tmp_path / "lost+found").mkdir()
    (tmp_path / ".DS_Store").write_text("view")
    assert enumerate_solutions(8, tmp_path, client).total == 92
    for name in ("data/.DS_Store", "data/._part-0000000.parquet", "_journal/.DS_Store"):
        (tmp_path / name).write_text("view")
    assert verify(tmp_path, client, repair=True).faults == []
    assert (tmp_path / "data/.DS_Store").exists()
    (tmp_path / "data/.mine.parquet").write_text("a glob would read this")
    assert "is extra" in verify(tmp_path, client).faults[0]


def test_sums_are_exact_past_64_bits(run):
    store = LocalStore(run)
    huge = [
        replace(record, counts={"total": 2**64 + 8, "orbit_8": 2**61 + 1})
        for record in journal.records(store, read_plan(store))
    ]
    journal.append(store, huge)
    (run / "_manifest.json").unlink()
    status = queens_json("status", run)
    assert (status["total"], status["unique"]) == (str(5 * (2**64 + 8)), str(5 * (2**61 + 1)))
    assert "DISAGREES" in queens("enumerate", 10, "--depth", 1, "--out", run, code=1).stdout
