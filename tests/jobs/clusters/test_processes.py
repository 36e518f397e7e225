"""Work that one process cannot spread over its cores goes to worker processes, which live and die with their driver."""

import logging
import re

import dask
import psutil
import pytest

from queens_jobs import InputError, RunError, count, plan
from queens_jobs.clusters import local, worker_jobs
from queens_jobs.clusters.batch import BatchCluster
from queens_jobs.clusters.clients import LEAN
from queens_jobs.clusters.local import Local
from queens_jobs.model.work import Work
from support import JOB, ROOT, hashes, held_driver, journal_records, python, queens, queens_json, wait_until

PLAIN = Work(seconds=60, holds_gil=True)


@pytest.fixture
def two(tmp_path):
    """The flags for three threads in two processes."""
    (tmp_path / "two.toml").write_text('type = "local"\nworkers = 3\nprocesses = 2\n')
    return "--cluster", tmp_path / "two.toml"


@pytest.mark.parametrize(
    ("cluster", "work", "threads", "processes"),
    [
        (Local(workers=32), Work(), 32, 1),
        (Local(workers=33), Work(), 33, 3),
        (Local(workers=384), Work(), 384, 24),
        (Local(workers=384), Work(tasks=48), 48, 3),
        (Local(workers=384), Work(tasks=20), 384, 1),
        (Local(workers=4), PLAIN, 4, 4),
        (Local(workers=4), PLAIN._replace(seconds=0.1), 4, 1),
        (Local(workers=384, processes=1), PLAIN, 384, 1),
        (Local(workers=4, processes=2), Work(), 4, 2),
    ],
)
def test_how_a_machine_is_divided(cluster, work, threads, processes):
    fitted = cluster.fitted_to(work)
    assert (fitted.workers, fitted.processes) == (threads, processes)


@pytest.mark.parametrize(
    ("cores", "own", "work", "processes", "threads"),
    [
        *((32, None, Work(), 1, 32), (128, None, Work(), 8, 16), (100, None, Work(), 5, 20), (40, None, Work(), 2, 20)),
        *((4, None, PLAIN, 4, 1), (128, 2, Work(), 2, 64)),
    ],
)
def test_how_a_batch_job_is_divided(cores, own, work, processes, threads):
    cluster = BatchCluster(type="slurm", cores=cores, processes=own, memory="64GiB", walltime="01:00:00").fitted_to(
        work
    )
    script = cluster.job_script()
    assert f"--cpus-per-task={cores}\n" in script and f"--nthreads {threads} " in script
    assert re.findall("--nworkers ([0-9]+)", script) == ([str(processes)] if processes > 1 else [])
    assert float(re.search("--memory-limit ([0-9.]+)GiB", script)[1]) == 64 / processes


def test_the_default_leaves_memory_for_the_processes(monkeypatch):
    monkeypatch.setattr(local, "usable_cores", lambda: 128)
    monkeypatch.setattr(local, "usable_memory", lambda: 1_200_000_000)
    assert Local().fitted_to(PLAIN).processes == 4  # and the driver
    with pytest.raises(InputError, match="for 128 threads"):
        count(16, engine="flags", workers=128)


def test_a_script_needs_no_guard_and_its_workers_find_its_packages(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('a file of the user hides a library')")
    source = "import sys; sys.path.remove('')\nimport queens_jobs\n"
    source += "print(queens_jobs.count(12, 'run', engine='board', workers=2, tasks=8).total)"
    ran = python(source, cwd=tmp_path)
    assert (ran.stdout, ran.stderr) == ("14200\n", "")
    assert len({record["worker"].split("/")[0] for record in journal_records(tmp_path / "run")}) == 2


def test_a_worker_that_dies_is_replaced_and_the_bytes_are_the_same(two, tmp_path, gate, undisturbed):
    with held_driver(gate, *JOB, "--out", tmp_path / "run", *two) as process:
        wait_until(lambda: len(gate.held()) == 3)
        first = {held.pid for held in gate.held()}
        for pid in first:
            psutil.Process(pid).kill()
        wait_until(lambda: len(gate.held()) == 6)
        workers = psutil.Process(process.pid).children()
        gate.open()
        assert process.wait(90) == 0
    assert len(first) == len(workers) == 2 and not any(worker.is_running() for worker in workers)
    assert hashes(tmp_path / "run/data") == undisturbed


def test_no_worker_outlives_a_killed_driver(two, tmp_path, gate):
    with held_driver(gate, *JOB, "--out", tmp_path / "run", *two) as process:
        workers = psutil.Process(process.pid).children()
        process.kill()
        wait_until(lambda: all(map(has_ended, workers)))  # although their tasks are held
    assert len(workers) == 2


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_that_cannot_start_are_given_up_with_their_output(two, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PRELOAD", "['no_such_module']")
    monkeypatch.setattr(worker_jobs, "ATTEMPTS", 1)
    with pytest.raises(RunError, match=r"(?s)Its output ends.*no_such_module"):
        count(12, tasks=4, cluster=two[1])


@pytest.mark.slow
def test_the_processes_compile_a_kernel_once(two, tmp_path):
    (tmp_path / "note.py").write_text(
        "import logging\n"
        f"def dask_setup(worker): logging.getLogger('queens').addHandler(logging.FileHandler('{tmp_path}/log'))\n"
    )
    env = {"NUMBA_CACHE_DIR": str(tmp_path), "DASK_DISTRIBUTED__WORKER__PRELOAD": f"['{tmp_path}/note.py']"}
    assert "Compiling" not in queens("count", 15, "--tasks", 40, *two, env=env).stderr
    assert (tmp_path / "log").read_text().count("Compiling the search") == 1


def test_a_closed_cluster_leaves_nothing_in_memory_and_looks_up_no_address():
    source = """
import gc, distributed, queens_jobs
distributed.comm.inproc.get_ip = None
queens_jobs.count(8, tasks=4)
gc.collect()
print([one for one in gc.get_objects() if type(one) in (distributed.Scheduler, distributed.Worker, distributed.Client)])
"""
    assert python(source).stdout == "[]\n"


def test_overlapping_clusters_leave_dasks_settings_as_they_were():
    def settings():
        return [*map(dask.config.get, LEAN), *(handler.level for handler in logging.getLogger("distributed").handlers)]

    before, first, second = settings(), Local(workers=1).connect(), Local(workers=1).connect()
    first.__enter__()
    second.__enter__()
    during = settings()
    first.__exit__(None, None, None)
    assert settings() == during != before
    second.__exit__(None, None, None)
    assert settings() == before


def test_a_plan_for_a_cluster():
    alone = plan(16, tasks=400)
    assert alone.cores is alone.wall_seconds is alone.node_memory_bytes is alone.bytes_per_second is None
    wide = plan(16, tasks=400, workers=100)
    assert wide.cores == 100 and wide.wall_seconds == pytest.approx(36 * wide.core_hours)
    assert wide.bytes_per_second == pytest.approx(wide.bytes / wide.wall_seconds, rel=1e-3)
    assert wide.node_memory_bytes == 8 * 220_000_000 + 100 * wide.memory_bytes  # seven workers, and the driver
    assert plan(16, tasks=10, workers=100).cores == 10
    batch = queens_json("plan", 12, "--tasks", 50, "--cluster", ROOT / "configs/slurm.toml", "--workers", 5)
    assert (batch["cores"], int(batch["node_memory_bytes"])) == (10, 275_000_000 + 2.5 * int(batch["memory_bytes"]))
    with pytest.raises(InputError, match="--workers instead"):
        plan(8, cluster=ROOT / "configs/scheduler-tls.toml")


def test_a_plan_says_that_a_job_would_be_refused(tmp_path, caplog):
    caplog.set_level("WARNING")
    (tmp_path / "small.toml").write_text('type = "slurm"\ncores = 32\nmemory = "500MB"\nwalltime = "01:00:00"\n')
    assert plan(16, tasks=400, cluster=tmp_path / "small.toml").node_memory_bytes > 500_000_000
    assert "would be refused" in caplog.text


def test_a_batch_job_has_no_more_processes_than_fit_below_the_memory_at_which_dask_pauses(caplog):
    caplog.set_level("WARNING")
    cluster = BatchCluster(type="slurm", cores=64, memory="8GB", walltime="01:00:00")
    assert cluster.fitted_to(PLAIN).processes == 29  # of 220 MB each, in 80% of 8 GB
    assert "only 29 of its 64" in caplog.text
    assert cluster.fitted_to(PLAIN._replace(tasks=8)).processes == 8
    BatchCluster(type="slurm", cores=10, processes=6, memory="8GB", walltime="01:00:00").fitted_to(PLAIN)
    assert "4 cores idle" in caplog.text


def test_a_worker_that_is_stuck_at_its_start_holds_up_no_job(two, tmp_path, monkeypatch):
    (tmp_path / "stuck.py").write_text("import signal, sys\nif '--name=queens-worker-2' in sys.argv: signal.pause()\n")
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PRELOAD", f"['{tmp_path}/stuck.py']")
    monkeypatch.setattr(local, "_JOINING_SECONDS", 0)
    assert count(9, tmp_path / "run", tasks=8, cluster=two[1]).total == 352
    assert len({record["worker"].split("/")[0] for record in journal_records(tmp_path / "run")}) == 1


def test_the_driver_raises_its_limit_on_open_files_or_refuses_the_job(two):
    source = f"""
import resource, queens_jobs
resource.setrlimit(resource.RLIMIT_NOFILE, (20, 200))
print(queens_jobs.count(9, tasks=4, cluster="{two[1]}").total, resource.getrlimit(resource.RLIMIT_NOFILE))
try:
    queens_jobs.count(18, tasks=400, workers=400, engine="lanes")
except queens_jobs.InputError as error:
    print(error)
"""
    source = f"from queens_jobs.clusters import local; local.usable_memory = lambda: 10**12{source}"
    assert python(source).stdout.startswith("352 (200, 200)\n25 worker processes need 300 open files")


def test_a_batch_system_is_used_from_another_thread_once_jobqueue_is_imported():
    source = """
from concurrent.futures import ThreadPoolExecutor
from queens_jobs.clusters.job_scripts import job_class
with ThreadPoolExecutor() as pool:
    print(repr(pool.submit(job_class, "slurm").exception()))
    import dask_jobqueue
    print(pool.submit(job_class, "slurm").result().submit_command)
"""
    assert re.fullmatch(r"InputError.*import dask_jobqueue in the main thread.*\nsbatch\n", python(source).stdout)
