import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from queens_jobs import InputError, RunError, enumerate_solutions
from queens_jobs.storage import journal, lease
from queens_jobs.storage.layout import read_plan
from queens_jobs.storage.stores import LocalStore
from support import LONG_JOB, driver, hashes, journal_records, queens, queens_json, wait_for_journal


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

    def append_and_lose_a_part(store, records):
        append(store, records)
        (run / "data/part-0000001.parquet").unlink(missing_ok=True)

    monkeypatch.setattr(journal, "append", append_and_lose_a_part)
    with pytest.raises(RunError, match=r"gone or changed, such as part-0000001"):
        enumerate_solutions(10, run, client, depth=1)
    assert not (run / "_manifest.json").exists()


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        (("enumerate", 9, "--depth", 1), "n is 10 there, and 9 here"),
        (("enumerate", 10, "--depth", 2), "depth is 1"),
        (("enumerate", 10, "--depth", 1, "--all"), "all is false"),
        (("enumerate", 10, "--depth", 1, "--queen", "a1"), "queens is not set"),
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


def test_a_second_driver_is_refused_while_status_works(tmp_path, undisturbed):
    with driver(*LONG_JOB, "--out", tmp_path, "--workers", 1) as first:
        wait_for_journal(tmp_path)
        first.send_signal(signal.SIGSTOP)
        assert f"process {first.pid}" in queens(*LONG_JOB, "--out", tmp_path, code=2).stderr
        status = queens_json("status", tmp_path)
        first.send_signal(signal.SIGCONT)
        assert first.wait(120) == 0
    assert status["running"] and not status["complete"] and 0 < status["share"] < 1 and status["seconds_left"] > 0
    assert hashes(tmp_path / "data") == undisturbed


def test_of_drivers_that_start_together_one_wins(tmp_path):
    source = f"""
import sys, pathlib
from queens_jobs.storage import lease, opening
print("ready", flush=True); sys.stdin.readline()
with lease.hold_lease(opening.open_store({str(tmp_path)!r})):
    print("won", flush=True); sys.stdin.readline()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    rivals = [subprocess.Popen([sys.executable, "-c", source], **pipes) for _ in range(3)]
    assert [rival.stdout.readline() for rival in rivals] == ["ready\n"] * 3
    for rival in rivals:
        print(file=rival.stdin, flush=True)
    outcomes = [rival.stdout.readline() for rival in rivals]
    for rival in rivals:
        rival.communicate()
    assert sorted(outcomes) == ["", "", "won\n"]


def test_a_driver_on_another_machine_counts_as_alive_while_it_renews(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "_SILENCE_SECONDS", 1)
    monkeypatch.setattr(lease, "_ATTEMPTS", 1)
    store, stop = LocalStore(tmp_path), threading.Event()

    def renew():
        (tmp_path / "draft").write_text(json.dumps({"machine": "far", "pid": 1, "born": 0, "renewed": time.time()}))
        (tmp_path / "draft").replace(tmp_path / f"_lock-{'0' * 32}")

    def keep_renewing():
        while not stop.wait(0.1):
            renew()

    renew()
    threading.Thread(target=keep_renewing, daemon=True).start()
    with pytest.raises(InputError, match="process 1 on far"), lease.hold_lease(store):
        pass
    stop.set()
    time.sleep(0.3)
    with lease.hold_lease(store) as name:
        assert [path.name for path in tmp_path.iterdir()] == [name]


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
