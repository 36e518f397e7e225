"""Jobs on a real Slurm. Its daemons need root."""

import json
import os
import re
import shutil
import signal
import stat
import sys

import psutil
import pytest

from one_node_slurm import one_node_slurm, queue_is_empty, slurm_says
from queens_jobs import RunError, count
from queens_jobs.clusters import worker_jobs
from support import (
    BIN,
    JOB,
    ROOT,
    driver,
    hashes,
    journal_records,
    queens,
    queens_json,
    wait_for_journal,
    wait_until,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("slurm")]


@pytest.fixture(scope="module", autouse=True)
def slurm():
    with one_node_slurm() as controller:
        yield controller


def config(folder, more=""):
    """Write a copy of configs/slurm.toml that is scaled down to this one node."""
    text = (ROOT / "configs/slurm.toml").read_text().replace('host = "auto"', 'host = "127.0.0.1"')
    (folder / "slurm.toml").write_text(re.sub("cores = .*", "cores = 1", text) + f'key_directory = "keys"\n{more}\n')
    return folder / "slurm.toml"


def test_worker_jobs_end_and_are_replaced(tmp_path):
    """Choose a job that outlasts a worker on any CPU.

    The forecast also compiles the kernels, which a worker would not live long enough to do.
    """
    n = next(n for n in (20, 21, 22) if queens_json("plan", n, "--count")["core_hours"] * 3600 > 20)
    flags = "--tasks", 100, "--out", "run", "--cluster", config(tmp_path, "lifetime = 12"), "--workers", 1
    assert queens_json("count", n, *flags, cwd=tmp_path)["agrees_with_oeis"]
    assert len({record["worker"].split("/")[0] for record in journal_records(tmp_path / "run")}) > 1
    wait_until(queue_is_empty, 30)
    assert not any((tmp_path / "keys").iterdir())


def test_the_cluster_file_decides_the_memory_and_the_partition(tmp_path):
    file = config(tmp_path, 'queue = "main"\nlog_directory = "my #logs"\ndirectives = ["--mem-per-cpu=1G"]')
    profile = {"SBATCH_PARTITION": "nowhere", "SBATCH_MEM_PER_NODE": "999G"}
    assert queens_json("count", 10, "--cluster", file, "--workers", 1, cwd=tmp_path, env=profile)["total"] == "724"
    assert "Partition=main" in (job := slurm_says("scontrol", "--oneliner", "show", "jobs").splitlines()[-1])
    assert "MinMemoryCPU=1G" in job and any((tmp_path / "my #logs").iterdir())
    wait_until(queue_is_empty, 30)


def test_ctrl_c_leaves_no_job_and_keys_are_private(tmp_path):
    with driver("count", 22, "--out", "run", "--cluster", config(tmp_path), "--workers", 4, cwd=tmp_path) as process:
        wait_for_journal(tmp_path / "run")
        job = slurm_says("squeue", "--noheader", "--format=%i").split()[0]
        assert "tls://127.0.0.1" in slurm_says("scontrol", "write", "batch_script", job, "-")
        workers = [
            found
            for found in psutil.process_iter(["cmdline"])
            if any(str(tmp_path / "keys") in word for word in found.info["cmdline"] or ())
        ]
        family = [psutil.Process(process.pid), *workers, *(child for found in workers for child in found.children())]
        listening = {link.laddr.ip for one in family for link in one.net_connections() if link.status == "LISTEN"}
        assert workers and listening == {"127.0.0.1"}
        secrets = list((tmp_path / "keys").rglob("*"))
        assert len(secrets) > 1 and all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in secrets)
        process.send_signal(signal.SIGINT)
        _, message = process.communicate(timeout=60)
    assert process.returncode == 130 and "Traceback" not in message
    wait_until(queue_is_empty, 30)
    assert not any((tmp_path / "keys").iterdir())


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ('queue = "nowhere"', "could not be submitted: .*partition"),
        ('queue = "short"', "can never start: the queue's reason is PartitionTimeLimit"),
        ('python = "nowhere"', "(?s)ended before its worker connected.*slurm-[0-9]+.out.*nowhere: No such file"),
        ('python = "nowhere"\nlog_directory = "my logs"', "(?s)my logs/queens-worker-.*nowhere: No such file"),
    ],
)
def test_jobs_that_never_start_are_given_up_with_the_reason(setting, reason, tmp_path, monkeypatch):
    monkeypatch.setattr(worker_jobs, "ATTEMPTS", 2)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RunError, match=reason):
        count(20, cluster=config(tmp_path, setting))
    wait_until(queue_is_empty, 30)


def test_a_refused_job_and_one_that_dies_early_are_replaced(tmp_path):
    """The directory has a space in its name, and also holds the keys and the Python executable."""
    (home := tmp_path / "my project").mkdir()
    (home / "venv").symlink_to(sys.prefix)
    (home / "sbatch").write_text(
        f'#!/bin/sh\nmkdir refused 2>/dev/null && echo "try later" >&2 && exit 1\nexec {shutil.which("sbatch")} "$@"\n'
    )
    (home / "sbatch").chmod(0o755)
    file = config(home, 'python = "venv/bin/python"\nprologue = ["mkdir died 2>/dev/null && exit 1"]')
    env = {"PATH": f"{home}:{os.environ['PATH']}"}
    result = queens("count", 17, "--cluster", file, "--workers", 1, cwd=home, env=env)
    assert "95,815,104" in result.stdout and "try later" in result.stderr and len(list(home.glob("slurm-*"))) == 2
    wait_until(queue_is_empty, 30)


@pytest.mark.parametrize("job", [JOB, ("count", 18, "--tasks", 40)])
def test_an_array_of_shards_is_killed_resumed_and_merged(job, tmp_path, gate):
    def submit(elements, *flags, **env):
        arguments = f"--array={elements}", *flags, ROOT / "jobs/array.sbatch", 3, "shards", *job
        env |= {"PATH": f"{BIN}:{os.environ['PATH']}"}
        return slurm_says("sbatch", "--parsable", *arguments, cwd=tmp_path, env=os.environ | env, timeout=300)

    with gate.closed():
        submit("2", **gate.env)
        wait_for_journal(tmp_path / "shards/shard-2")
        os.kill(wait_until(gate.held)[0].pid, signal.SIGKILL)
        wait_until(queue_is_empty)
    assert not queens_json("status", tmp_path / "shards/shard-2")["finished"]
    submit("3", "--wait", QUEENS_TIER="portable")
    (line,) = queens_json("status", tmp_path / "shards")["to_submit"]
    slurm_says("bash", "-c", line, cwd=tmp_path, env=os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"})
    wait_until(queue_is_empty, 300)
    assert queens_json("merge", tmp_path / "shards", "--out", tmp_path / "merged")["agrees_with_oeis"]
    queens(*job, "--out", tmp_path / "plain")
    assert hashes(tmp_path / "merged/data") == hashes(tmp_path / "plain/data")


def test_the_driver_job_can_be_submitted_again(tmp_path, gate):
    job = *JOB, "--out", "run", "--cluster", config(tmp_path), "--workers", 1
    options = {"cwd": tmp_path, "env": os.environ | gate.env | {"PATH": f"{BIN}:{os.environ['PATH']}"}}
    with gate.closed():
        first = slurm_says("sbatch", "--parsable", ROOT / "jobs/driver.sbatch", *job, **options)
        wait_until(gate.held)
        slurm_says("scancel", "--batch", "--signal=TERM", first)
        wait_until(queue_is_empty)
    assert not queens_json("status", tmp_path / "run")["complete"]
    slurm_says("sbatch", "--wait", ROOT / "jobs/driver.sbatch", *job, timeout=180, **options)
    assert queens_json("status", tmp_path / "run")["agrees_with_oeis"]
    wait_until(queue_is_empty, 30)


def test_the_reason_for_waiting_is_shown(tmp_path):
    file = config(tmp_path, 'directives = ["--begin=now+1hour"]')
    with driver("count", 17, "--cluster", file, cwd=tmp_path) as process:
        assert any("no task has advanced" in line.lower() and "reason is BeginTime" in line for line in process.stderr)
        process.terminate()
        assert process.wait(60) == 130
    wait_until(queue_is_empty, 30)


def test_the_only_worker_leaves_before_its_result_is_fetched(tmp_path):
    (tmp_path / "leave.py").write_text(
        "import os\n"
        "def dask_setup(worker):\n"
        "    worker.handlers['get_data'] = lambda *_, **__: [os.kill(pid, 9) for pid in (os.getppid(), os.getpid())]\n"
    )
    preload = f"export DASK_DISTRIBUTED__WORKER__PRELOAD=\"['{tmp_path}/leave.py']\""
    file = config(tmp_path, f"prologue = [{json.dumps(f'mkdir first 2>/dev/null && {preload}')}]")
    assert queens_json("count", 10, "--cluster", file, "--workers", 1, cwd=tmp_path)["total"] == "724"
    assert len(list(tmp_path.glob("slurm-*"))) == 2
    wait_until(queue_is_empty, 30)
