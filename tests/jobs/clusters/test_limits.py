"""A job keeps to the cores and the memory that it has been given."""

import os

import pytest

from queens_jobs import InputError, enumerate_solutions, open_run, sql, verify
from queens_jobs.clusters import local
from queens_jobs.model import machine
from queens_jobs.reading import arrow_tables
from support import journal_records, queens_json

JOB = "/system.slice/slurmstepd.scope/job_7"
CGROUPS = {  # each limits the job to one core and 100 MB
    "version 2, on a parent": {
        "/proc/self/cgroup": f"0::{JOB}/step_batch\n",
        f"/sys/fs/cgroup{JOB}/cpu.max": "50000 100000\n",
        f"/sys/fs/cgroup{JOB}/memory.max": "100000000\n",
        f"/sys/fs/cgroup{JOB}/step_batch/cpu.max": "max 100000\n",
        f"/sys/fs/cgroup{JOB}/step_batch/memory.max": "max\n",
    },
    "version 2, in a container": {
        "/proc/self/cgroup": "0::/\n",
        "/sys/fs/cgroup/cpu.max": "100000 100000\n",
        "/sys/fs/cgroup/memory.max": "100000000\n",
    },
    "version 2, with a limit that throttles": {
        "/proc/self/cgroup": "0::/\n",
        "/sys/fs/cgroup/cpu.max": "100000 100000\n",
        "/sys/fs/cgroup/memory.max": "max\n",
        "/sys/fs/cgroup/memory.high": "100000000\n",
    },
    "version 1, with the controllers in another order": {
        "/proc/self/cgroup": "5:cpuacct,cpu:/job\n4:memory:/job\n",
        "/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us": "100000\n",
        "/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us": "100000\n",
        "/sys/fs/cgroup/memory/job/memory.limit_in_bytes": "100000000\n",
    },
    "version 1": {
        "/proc/self/cgroup": "5:cpu,cpuacct:/slurm/job_7\n4:memory:/slurm/job_7/step_0\n1:name=systemd:/a:b\n",
        "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "-1\n",
        "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
        "/sys/fs/cgroup/cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us": "100000\n",
        "/sys/fs/cgroup/cpu,cpuacct/slurm/job_7/cpu.cfs_period_us": "100000\n",
        "/sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes": "100000000\n",
        "/sys/fs/cgroup/memory/slurm/job_7/step_0/memory.limit_in_bytes": "9223372036854771712\n",
    },
}
SETTINGS = "SELECT current_setting('threads'), current_setting('memory_limit')"


@pytest.mark.parametrize("name", CGROUPS)
def test_the_limits_of_a_cgroup_refuse_a_job_and_reach_duckdb(name, monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "_text", lambda path: CGROUPS[name].get(path, ""))
    assert (machine.usable_cores(), machine.usable_memory()) == (1, 100_000_000)
    with pytest.raises(InputError, match="this machine has a memory limit of 100"):
        enumerate_solutions(8, tmp_path)
    assert sql(4, SETTINGS).rows == [(1, "76.2 MiB")]


def test_slurms_variables_limit_the_memory_unless_they_ask_for_the_whole_node(monkeypatch):
    query = "SELECT count(DISTINCT q0) FROM solutions"
    assert queens_json("sql", 8, query, env={"SLURM_MEM_PER_NODE": "0"})["rows"] == [["8"]]
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "100")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "3")
    assert machine.usable_memory() == 300 << 20


def test_duckdb_keeps_to_the_workers_and_to_the_allowed_cores(finished_run):
    assert sql(4, SETTINGS, workers=1).rows[0][0] == 1 and sql(4, SETTINGS, workers=3).rows[0][0] == 3
    one_core = {min(os.sched_getaffinity(0))}
    answer = queens_json("sql", finished_run(6), SETTINGS, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert answer["rows"][0][0] == "1"


def test_every_thread_with_a_task_counts_against_the_memory(finished_run, monkeypatch, tmp_path):
    run = finished_run(16, tasks=64)
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "300")
    for work in (
        lambda: enumerate_solutions(17, tmp_path / "17", workers=64),
        lambda: verify(run, workers=64),
        lambda: open_run(run).stats(workers=64),
    ):
        with pytest.raises(InputError, match="for 64 threads"):
            work()
    assert enumerate_solutions(8, tmp_path / "8", workers=64).total == 92


def test_by_default_a_job_takes_only_the_cores_that_its_memory_allows(monkeypatch, tmp_path):
    monkeypatch.setattr(local, "usable_cores", lambda: 64)
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "250")
    assert enumerate_solutions(12, tmp_path, tasks=40).total == 14_200
    assert len({record["worker"] for record in journal_records(tmp_path)}) == 1


def test_a_query_searches_on_only_the_threads_that_its_memory_allows(monkeypatch):
    read_ahead, used = arrow_tables.read_ahead, []
    monkeypatch.setattr(arrow_tables, "read_ahead", lambda *given: used.append(given[2]) or read_ahead(*given))
    for megabytes in (600, 16000):
        monkeypatch.setenv("SLURM_MEM_PER_NODE", str(megabytes))
        assert len(sql(15, "FROM solutions LIMIT 1", workers=3).rows) == 1
    assert used == [1, 3]
