"""After each fault, resuming must give the parts of an undisturbed run."""

import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from distributed import Client

from queens_jobs import RunError, enumerate_solutions
from queens_jobs.running import stored_driver
from queens_jobs.running.run_stored_task import perform_and_publish
from queens_jobs.running.worker import Marker
from queens_jobs.storage.stores import LocalStore
from support import (
    JOB,
    JOB_N,
    JOB_TASKS,
    dask_scheduler,
    dask_worker,
    driver,
    hashes,
    held_driver,
    journal_records,
    part_hashes,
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
        assert part_hashes(run).items() <= undisturbed.items()
        assert enumerate_solutions(JOB_N, run, client, tasks=JOB_TASKS).agrees_with_oeis
        assert hashes(run / "data") == undisturbed
        assert sorted(record["task"] for record in journal_records(run)) == list(range(JOB_TASKS))
        assert len(list(run.iterdir())) == 4

    return check


@pytest.mark.parametrize(
    "sign", ["_journal/*", *(pytest.param(one, marks=pytest.mark.slow) for one in ("_lock-*", "_plan.json"))]
)
def test_the_driver_is_killed(sign, tmp_path, resume, gate):
    with gate.closed(), driver(*JOB, "--out", tmp_path, "--workers", 1, env=gate.env) as process:
        wait_until(lambda: any(tmp_path.glob(sign)))
        process.kill()
        process.wait()
    resume(tmp_path)


@pytest.mark.parametrize(
    "number", [signal.SIGINT, *(pytest.param(one, marks=pytest.mark.slow) for one in (signal.SIGTERM, signal.SIGHUP))]
)
def test_the_driver_is_asked_to_stop(number, tmp_path, resume, gate):
    heed = partial(signal.signal, number, signal.SIG_DFL)  # the tests themselves may run under nohup
    with held_driver(gate, *JOB, "--out", tmp_path, "--workers", 1, preexec_fn=heed) as process:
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
    assert part_hashes(tmp_path) == {}


@pytest.mark.slow
def test_a_worker_is_killed_and_then_the_scheduler(tmp_path, resume, gate):
    run = tmp_path / "run"
    with (
        dask_scheduler(tmp_path) as (scheduler, address),
        dask_worker(address, tmp_path, env=gate.env) as worker,
        held_driver(gate, *JOB, "--out", run, "--scheduler", address) as process,
    ):
        worker.kill()
        with dask_worker(address, tmp_path, env=gate.env) as successor:
            wait_until(lambda: any(held.pid == successor.pid for held in gate.held()))
            scheduler.kill()
            _, message = process.communicate(timeout=150)
    assert process.returncode == 1 and "lost the connection to the scheduler" in message and "Traceback" not in message
    resume(run)


def test_a_run_outlives_a_worker_that_is_killed_in_a_task(tmp_path, undisturbed, gate):
    with (
        dask_scheduler(tmp_path) as (_, address),
        dask_worker(address, tmp_path, env=gate.env) as doomed,
        Client(address, set_as_default=False) as client,
        ThreadPoolExecutor() as pool,
        gate.closed(),
    ):
        running = pool.submit(enumerate_solutions, JOB_N, tmp_path / "run", client, tasks=JOB_TASKS)
        (held,), (its_id,) = wait_until(gate.held), client.run(lambda dask_worker: dask_worker.id).values()
        doomed.kill()
        with dask_worker(address, tmp_path):
            assert running.result(120).complete
    workers = {record["task"]: record["worker"] for record in journal_records(tmp_path / "run")}
    by_the_doomed = [task for task, worker in workers.items() if worker.startswith(f"{its_id[-8:]}/")]
    assert held.pid == doomed.pid and by_the_doomed and held.task not in by_the_doomed
    assert hashes(tmp_path / "run/data") == undisturbed


def test_a_task_runs_twice_at_once(client, tmp_path, finished_run, gate):
    task, marker = planned("enumerate", 12, tasks=1).task(0), Marker(LocalStore(tmp_path), "data")
    (tmp_path / "data").mkdir()
    with gate.closed(first_task=0):
        twins = [client.submit(perform_and_publish, marker, None, None, task, pure=False) for _ in range(2)]
        wait_until(lambda: len(gate.held()) == 2)
        assert len(list(tmp_path.glob("_tmp-*"))) == 2
    first, second = client.gather(twins)
    assert first.part == second.part
    assert hashes(tmp_path / "data") == hashes(finished_run(12, tasks=1) / "data")
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_the_disk_takes_no_more(tmp_path, resume):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    message = queens(*JOB, "--out", tmp_path, code=1, preexec_fn=limit_file_size).stderr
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
        enumerate_solutions(JOB_N, tmp_path, client, tasks=JOB_TASKS)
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


def test_the_draft_of_a_killed_worker_is_deleted_while_the_run_goes_on(client, tmp_path, gate, monkeypatch):
    monkeypatch.setattr(stored_driver, "_SWEEP_SECONDS", 0)
    with ThreadPoolExecutor() as pool, gate.closed():
        running = pool.submit(enumerate_solutions, JOB_N, tmp_path, client, tasks=JOB_TASKS)
        wait_until(lambda: len(gate.held()) == 2)
        wait_for_journal(tmp_path)
        live, done = list(tmp_path.glob("_tmp-0*")), journal_records(tmp_path)[0]["task"]
        (abandoned := tmp_path / f"_tmp-{done:08x}{'0' * 24}").touch()
        wait_until(lambda: not abandoned.exists())
        assert len(live) == 2 and all(draft.exists() for draft in live)
    assert running.result().agrees_with_oeis
