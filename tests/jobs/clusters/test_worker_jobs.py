"""The upkeep of worker jobs, on a scripted batch system. tests/jobs/clusters/test_slurm.py has a real one."""

import tempfile

import pytest

from queens_jobs import RunError
from queens_jobs.clusters import worker_jobs
from queens_jobs.clusters.queues import Listed, Queue
from queens_jobs.clusters.worker_jobs import WorkerJobs, WorkerRegistry
from support import wait_until

COMMANDS = {  # each keeps its state in files beside it
    "sbatch": "echo >> tried; [ -e down ] && exit 1; echo >> jobs; echo Submitted batch job $(wc -l < jobs)",
    "squeue": "echo >> listed; cat listing",
    "scancel": 'echo "$*" >> cancelled',
}


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    for name, line in COMMANDS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\ncd {tmp_path}\n{line}\n")
        (tmp_path / name).chmod(0o755)
    for name in ("tried", "jobs", "listed", "listing", "cancelled"):
        (tmp_path / name).touch()
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    for name, seconds in (("_BACKOFF_SECONDS", (0, 0)), ("_LISTING_SECONDS", (0, 0)), ("_PAUSE_SECONDS", 0.001)):
        monkeypatch.setattr(worker_jobs, name, seconds)
    return tmp_path


def lines(file):
    return file.read_text().splitlines()


def kept(folder, has_had_a_worker=False, wanted=1):
    registry = WorkerRegistry()
    registry.arrivals = int(has_had_a_worker)
    return WorkerJobs(Queue("slurm", folder), registry, wanted, str).kept()


@pytest.mark.parametrize("reason", ["PartitionTimeLimit", "QOSMaxWallDurationPerJobLimit", "AssocMaxMemPerNode"])
def test_a_reason_that_cannot_clear_stops_the_job(reason, slurm):
    (slurm / "listing").write_text(f"1|{reason}|main\n")
    with pytest.raises(RunError, match=f"can never start: .* {reason}"), kept(slurm) as jobs:
        wait_until(jobs.check)
    assert lines(slurm / "cancelled") == ["1"]


@pytest.mark.parametrize(
    ("line", "has_had_a_worker"),
    [
        ("Priority|main", False),
        ("QOSMaxCpuPerUserLimit|main", False),
        ("PartitionTimeLimit|short,long", False),
        ("PartitionTimeLimit|main", True),  # as when a site lowers its limits before maintenance
    ],
)
def test_any_other_reason_is_shown_and_waited_out(line, has_had_a_worker, slurm):
    (slurm / "listing").write_text(f"1|{line}\n")
    with kept(slurm, has_had_a_worker) as jobs:
        wait_until(lambda: len(lines(slurm / "listed")) > 2)
        jobs.check()
        assert jobs.delay.endswith(line.split("|")[0]) and len(lines(slurm / "jobs")) == 1


@pytest.mark.parametrize("reason", ["launch failed requeued held", "user env retrieval failed requeued held"])
def test_a_held_job_is_replaced_and_cancelled_until_it_is_gone(reason, slurm):
    (slurm / "listing").write_text(f"1|{reason}|main\n2|Priority|main\n")
    with kept(slurm):
        wait_until(lambda: lines(slurm / "cancelled").count("1") > 1)
    assert len(lines(slurm / "jobs")) == 2


def test_an_outage_ends_no_job_that_has_had_workers_until_its_limit(slurm, monkeypatch):
    with kept(slurm, has_had_a_worker=True) as jobs:
        (slurm / "down").touch()
        before = len(lines(slurm / "tried"))
        wait_until(lambda: len(lines(slurm / "tried")) > before + 2 * worker_jobs.ATTEMPTS)
        jobs.check()
        monkeypatch.setattr(worker_jobs, "_OUTAGE_SECONDS", 0)
        with pytest.raises(RunError, match="no worker started"):
            wait_until(jobs.check)


def test_a_script_that_cannot_be_written_cancels_no_job(slurm, monkeypatch):
    (slurm / "listing").write_text("1|Priority|main\n2|Priority|main\n")
    with kept(slurm, wanted=2) as jobs:
        wait_until(lambda: len(lines(slurm / "jobs")) == 2)
        with monkeypatch.context() as patch:
            patch.setattr(tempfile, "tempdir", str(slurm / "missing"))
            patch.setattr(Queue, "unfinished", lambda self: {"1": Listed(None, False, False)})
            wait_until(lambda: jobs.check() or "could not be submitted" in (jobs.delay or ""))
        wait_until(lambda: jobs.check() or len(lines(slurm / "jobs")) > 2)
        assert "1" not in " ".join(lines(slurm / "cancelled")).split()


def test_refusals_beside_a_waiting_job_use_up_no_attempts(slurm, monkeypatch):
    (slurm / "listing").write_text("1|Priority|main\n2|Priority|main\n3|Priority|main\n")
    monkeypatch.setattr(worker_jobs, "_BACKOFF_SECONDS", (0.01, 0.01))
    submit = Queue.submit

    def up_to_the_sites_limit(self, script):
        number = submit(self, script)
        if number == "3":
            (slurm / "down").touch()
        return number

    monkeypatch.setattr(Queue, "submit", up_to_the_sites_limit)
    with kept(slurm, wanted=4) as jobs:
        wait_until(lambda: len(lines(slurm / "tried")) > 3 * worker_jobs.ATTEMPTS)
        (slurm / "next").write_text("1|Priority|main\n2|Priority|main\n")
        (slurm / "next").replace(slurm / "listing")
        before = len(lines(slurm / "listed"))
        wait_until(lambda: jobs.check() or len(lines(slurm / "listed")) > before + 2)
        assert lines(slurm / "cancelled") == []
