"""After each fault, resuming must give the parts of an undisturbed run."""

import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from distributed import Client

from queens_jobs import RunError, enumerate_solutions
from queens_jobs.running.run_stored_task import perform_and_publish
from queens_jobs.running.worker import Marker
from queens_jobs.storage.stores import LocalStore
from support import (
    LONG_JOB,
    dask_scheduler,
    dask_worker,
    driver,
    hashes,
    journal_records,
    planned,
    queens,
    queens_json,
    wait_for_journal,
    wait_until,
)


@pytest.fixture
def resume(client, undisturbed):
    def check(run):
        assert not (run / "_manifest.json").exists()
        assert hashes(run / "data").items() <= undisturbed.items()
        assert enumerate_solutions(LONG_JOB[1], run, client, tasks=LONG_JOB[3]).agrees_with_oeis
        assert hashes(run / "data") == undisturbed
        assert sorted(record["task"] for record in journal_records(run)) == list(range(LONG_JOB[3]))
        assert len(list(run.iterdir())) == 4

    return check


@pytest.mark.parametrize("sign", ["_lock-*", "_plan.json", "_journal/*"])
def test_the_driver_is_killed(sign, tmp_path, resume):
    with driver(*LONG_JOB, "--out", tmp_path, "--workers", 1) as process:
        wait_until(lambda: any(tmp_path.glob(sign)))
        process.kill()
    resume(tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_driver_is_asked_to_stop(number, tmp_path, resume):
    heed = partial(signal.signal, number, signal.SIG_DFL)  # the tests themselves may run under nohup
    with driver(*LONG_JOB, "--out", tmp_path, "--workers", 1, preexec_fn=heed) as process:
        wait_for_journal(tmp_path)
        process.send_signal(number)
        _, message = process.communicate(timeout=60)
    assert process.returncode == 130 and "same command again" in message and "Traceback" not in message
    resume(tmp_path)


def test_a_task_that_would_take_years_ends_with_its_driver(client, tmp_path):
    def busy():
        return any(client.run(lambda dask_worker: dask_worker.state.executing_count).values())

    arguments = "enumerate", 26, "--tasks", 1, "--force", "--out", tmp_path, "--scheduler", client.scheduler.address
    with driver(*arguments) as process:
        wait_until(busy)
        process.kill()
    wait_until(lambda: not busy())
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
def test_a_worker_is_killed_and_then_the_scheduler(tmp_path, resume):
    run = tmp_path / "run"
    with (
        dask_scheduler(tmp_path) as (scheduler, address),
        dask_worker(address, tmp_path) as worker,
        driver(*LONG_JOB, "--out", run, "--scheduler", address) as process,
    ):
        wait_for_journal(run)
        worker.kill()
        worker.wait()
        parts = len(list(run.glob("data/*")))
        with dask_worker(address, tmp_path):
            wait_until(lambda: len(list(run.glob("data/*"))) > parts + 20)
            scheduler.kill()
            _, message = process.communicate(timeout=90)
    assert process.returncode == 1 and "lost the connection to the scheduler" in message and "Traceback" not in message
    resume(run)


def test_a_run_outlives_a_killed_worker(tmp_path, undisturbed):
    with (
        dask_scheduler(tmp_path) as (_, address),
        dask_worker(address, tmp_path) as doomed,
        dask_worker(address, tmp_path),
        Client(address, set_as_default=False) as client,
        ThreadPoolExecutor() as pool,
    ):
        client.wait_for_workers(2, timeout=90)
        running = pool.submit(enumerate_solutions, LONG_JOB[1], tmp_path / "run", client, tasks=LONG_JOB[3])
        wait_for_journal(tmp_path / "run")
        doomed.kill()
        assert running.result(120).complete
    assert hashes(tmp_path / "run/data") == undisturbed


def test_a_task_runs_twice_at_once(client, tmp_path, finished_run):
    task = planned("enumerate", 16, tasks=1).task(0)
    (tmp_path / "data").mkdir()
    twins = [
        client.submit(perform_and_publish, Marker(LocalStore(tmp_path), "data"), "lanes", None, task, pure=False)
        for _ in range(2)
    ]
    wait_until(lambda: len(list(tmp_path.glob("_tmp-*"))) == 2)
    first, second = client.gather(twins)
    assert first.part == second.part
    assert hashes(tmp_path / "data") == hashes(finished_run(16, tasks=1) / "data")
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_the_disk_takes_no_more(tmp_path, resume):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (45_000, 45_000))

    message = queens(*LONG_JOB, "--out", tmp_path, code=1, preexec_fn=limit_file_size).stderr
    assert "File too large" in message and "same command again" in message
    resume(tmp_path)


def test_the_journal_meets_a_full_disk(client, tmp_path, resume, monkeypatch):
    publish = LocalStore.publish

    def full_for_the_journal(store, draft, name):
        if name.startswith("_journal") and (store.root / "_journal").exists():
            raise OSError(28, "No space left on device")
        publish(store, draft, name)

    with monkeypatch.context() as patch, pytest.raises(RunError, match="No space left on device"):
        patch.setattr(LocalStore, "publish", full_for_the_journal)
        enumerate_solutions(LONG_JOB[1], tmp_path, client, tasks=LONG_JOB[3])
    wait_until(lambda: not any(client.processing().values()) and not any(tmp_path.glob("_tmp-*")))
    resume(tmp_path)


def test_a_task_always_fails(finished_run, tmp_path, client):
    whole = finished_run(10, depth=1)
    shutil.copy(whole / "_plan.json", tmp_path)
    (obstacle := tmp_path / "data/part-0000002.parquet").mkdir(parents=True)
    message = queens("enumerate", 10, "--depth", 1, "--out", tmp_path, code=1).stderr
    assert "task 2 (prefixes from [2] up to [3]) failed 3 times" in message and "Is a directory" in message
    status = queens_json("status", tmp_path)
    assert (status["tasks_done"], status["complete"], status["running"]) == (4, False, False)
    obstacle.rmdir()
    enumerate_solutions(10, tmp_path, client, depth=1)
    assert hashes(tmp_path / "data") == hashes(whole / "data")
