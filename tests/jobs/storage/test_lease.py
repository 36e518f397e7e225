"""Test that only one driver works in a directory, and that a driver stops if it loses its lease or directory."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

from queens_jobs import InputError, RunError, enumerate_solutions
from queens_jobs.running import worker
from queens_jobs.running.run_stored_task import perform_and_publish
from queens_jobs.storage import lease
from queens_jobs.storage.stores import LocalStore
from support import (
    JOB,
    JOB_N,
    JOB_TASKS,
    background,
    driver,
    hashes,
    held_driver,
    planned,
    queens,
    queens_json,
    wait_for_journal,
    wait_until,
)

ENDLESS_JOB = "enumerate", 26, "--tasks", 1, "--force"


@pytest.mark.slow
def test_a_second_driver_is_refused_while_status_works(tmp_path, undisturbed, gate):
    with held_driver(gate, *JOB, "--out", tmp_path, "--workers", 1) as first:
        wait_for_journal(tmp_path)
        first.send_signal(signal.SIGSTOP)
        assert f"process {first.pid}" in queens(*JOB, "--out", tmp_path, code=2).stderr
        status = queens_json("status", tmp_path)
        first.send_signal(signal.SIGCONT)
        gate.open()
        assert first.wait(120) == 0
    assert status["running"] and not status["complete"] and 0 < status["share"] < 1 and status["seconds_left"] > 0
    assert hashes(tmp_path / "data") == undisturbed


@pytest.mark.parametrize("machine", ["'one'", pytest.param("str(os.getpid())", marks=pytest.mark.slow)])
def test_of_drivers_that_start_together_one_wins(machine, tmp_path):
    source = f"""
import os, sys
from queens_jobs.storage import lease, opening
lease._machine, lease._RENEW_SECONDS, lease._ATTEMPTS = lambda: {machine}, 0.1, 8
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


class Renewing(LocalStore):
    """A store that changes a file after each read, as if another driver kept renewing its lease."""

    def read(self, name):
        text = super().read(name)
        (self.root / name).write_bytes(text + b" ")
        return text


@pytest.mark.parametrize(
    ("text", "holder"),
    [
        ('{"machine": "far", "pid": 1, "born": 0, "renewed": 0}', "process 1 on far"),
        ('{"machine": "f', "the holder of"),
    ],
    ids=["on another machine", "that cannot be understood"],
)
def test_a_lease_holds_while_it_is_renewed_and_no_longer(text, holder, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "_SILENCE_SECONDS", 1)
    monkeypatch.setattr(lease, "_ATTEMPTS", 1)
    (tmp_path / f"_lock-{'0' * 32}").write_text(text)
    with pytest.raises(InputError, match=holder), lease.hold_lease(Renewing(tmp_path)):
        pass
    with lease.hold_lease(LocalStore(tmp_path)) as held:
        assert [path.name for path in tmp_path.glob("_lock-*")] == [held.name]


def test_the_lease_of_a_process_that_we_may_not_inspect_holds_while_it_is_renewed(tmp_path, monkeypatch):
    def refuse(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "status", refuse)
    monkeypatch.setattr(lease, "_ATTEMPTS", 1)
    holder = {"machine": lease._machine(), "pid": os.getppid(), "born": 0, "renewed": 0}
    (tmp_path / f"_lock-{'0' * 32}").write_text(json.dumps(holder))
    with pytest.raises(InputError, match=f"process {os.getppid()}"), lease.hold_lease(Renewing(tmp_path)):
        pass


@pytest.mark.parametrize("step", [3600, -3600])
def test_a_step_of_the_clock_does_not_end_a_live_drivers_lease(step, tmp_path, monkeypatch):
    source = f"""
import sys
from queens_jobs.storage import lease, opening
lease._RENEW_SECONDS = 0.1
with lease.hold_lease(opening.open_store({str(tmp_path)!r})):
    print("holding", flush=True); sys.stdin.readline()
"""
    with background([sys.executable, "-c", source], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline() == "holding\n"
        clock = SimpleNamespace(time=lambda: time.time() + step, monotonic=time.monotonic, sleep=time.sleep)
        monkeypatch.setattr(lease, "time", clock)
        monkeypatch.setattr(lease, "_ATTEMPTS", 1)
        for born in (lease._born, lambda process: step):  # setting the clock can shift the reported boot time too
            monkeypatch.setattr(lease, "_born", born)
            with pytest.raises(InputError, match=f"process {first.pid}"), lease.hold_lease(LocalStore(tmp_path)):
                pass


def test_a_driver_whose_lease_is_taken_stops(tmp_path):
    with driver(*ENDLESS_JOB, "--out", tmp_path) as process:
        wait_until((tmp_path / "_plan.json").exists)
        next(tmp_path.glob("_lock-*")).rename(rivals := tmp_path / f"_lock-{'0' * 32}")
        _, message = process.communicate(timeout=60)
    assert process.returncode == 1 and "lost its lease" in message and "same command" not in message
    assert list(tmp_path.glob("_lock-*")) == [rivals]


def test_a_renewal_that_brings_back_a_deleted_lease_yields(tmp_path, monkeypatch):
    with pytest.raises(RunError, match="another has taken over"), lease.hold_lease(LocalStore(tmp_path)) as held:
        (tmp_path / "_lock-rival").touch()
        held.check()  # a rival's lease is no reason to stop while this lease is renewed in time
        monkeypatch.setattr(lease, "_SILENCE_SECONDS", 0)
        held.check()


def test_a_moved_folder_is_not_made_again_and_resumes_where_it_is(tmp_path, client, undisturbed, gate):
    old, new = tmp_path / "old", tmp_path / "new"
    with ThreadPoolExecutor() as pool, gate.closed():
        running = pool.submit(enumerate_solutions, JOB_N, old, client, tasks=JOB_TASKS)
        wait_for_journal(old)
        os.rename(old, new)
        with pytest.raises(RunError, match="was moved or deleted") as failure:
            running.result(60)
    assert "same command" not in str(failure.value)
    wait_until(lambda: not any(client.processing().values()))
    assert not old.exists()
    assert enumerate_solutions(JOB_N, new, client, tasks=JOB_TASKS).complete
    assert hashes(new / "data") == undisturbed and not any(new.glob("_lock-*"))


def test_a_worker_remembers_neither_a_marker_nor_its_absence(tmp_path, monkeypatch):
    marker = worker.Marker(LocalStore(tmp_path), "lease")
    assert not worker.sees(marker)
    (tmp_path / "lease").touch()
    assert worker.sees(marker)
    (tmp_path / "lease").unlink()
    monkeypatch.setattr(worker, "_SIGHT_SECONDS", 0)
    with pytest.raises(RunError, match="lease is gone"):
        perform_and_publish(marker, None, None, planned("enumerate", 6).task(0))
    assert not any(tmp_path.iterdir())
