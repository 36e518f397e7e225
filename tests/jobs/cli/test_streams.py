"""A closed or unread standard stream changes neither the work nor the exit code."""

import os
import shutil
import signal
import subprocess

import pytest

from support import JOB, background, command, hashes, wait_until


def unread(*arguments, stream="stdout"):
    """Run a command with `stream` as a pipe that has no reader. Return the exit code and the other stream's text."""
    reader, writer = os.pipe()
    os.close(reader)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    ended = subprocess.run(command(*arguments), text=True, timeout=300, **pipes)
    os.close(writer)
    return ended.returncode, ended.stdout or ended.stderr or ""


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_failed_verdict_survives_a_closed_pipe(flags, finished_run, tmp_path, client):
    run = shutil.copytree(finished_run(8), tmp_path / "run")
    (run / "data/part-0000000.parquet").unlink()
    code, message = unread("verify", run, "--scheduler", client.scheduler.address, *flags)
    assert code == 1 and "faults found: 1" in message
    (tmp_path / "wrong.txt").write_text("0 1 2 3 4 5\n")
    assert unread("check", 6, tmp_path / "wrong.txt", *flags) == (1, "")


@pytest.mark.parametrize("arguments", [("count", 8), ("stats", 8), ("show", 8), ("show", 9, "--json"), ("--help",)])
def test_success_survives_it_too(arguments):
    assert unread(*arguments) == (0, "")


def test_a_closed_stderr_stops_no_job(finished_run, tmp_path):
    shutil.copy(finished_run(8) / "_plan.json", tmp_path)  # resuming prints a message
    code, summary = unread("enumerate", 8, "--out", tmp_path, stream="stderr")
    assert code == 0 and "agrees" in summary
    assert unread("count", 99, stream="stderr") == (2, "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("show 8 >&-", 0),
        ("count 99 2>&-", 2),
        ("check 6 - <&-", 1),
        ("count 8 >/dev/full", 1),
        ("enumerate 8 --out run <&- >&- 2>&-", 0),
    ],
)
def test_closed_descriptors_and_a_full_disk(line, code, tmp_path):
    ended = subprocess.run(["sh", "-c", f'"$0" {line}', *command()], capture_output=True, text=True, cwd=tmp_path)
    assert ended.returncode == code and "Traceback" not in ended.stderr and "Exception" not in ended.stderr


def test_a_job_under_nohup_outlives_its_terminal(tmp_path, undisturbed, gate):
    with gate.closed(), background(["nohup", *command(*JOB, "--out", tmp_path)], gate.env) as process:
        wait_until(gate.held)
        process.send_signal(signal.SIGHUP)
        gate.open()
        assert process.wait(120) == 0
    assert hashes(tmp_path / "data") == undisturbed
