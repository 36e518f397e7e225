"""A job keeps to the cores and the memory that it has been given."""

import os

import pytest

from queens_jobs import InputError, enumerate_solutions, sql
from queens_jobs.model import machine
from support import queens_json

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
