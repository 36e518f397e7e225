"""The driver's calls outlive a lost connection and a lost result, and it says when none of them advances."""

import os
from itertools import chain, islice

import psutil
from distributed import Client

from queens_jobs.clusters.interface import Connection
from queens_jobs.running import monitor, submitting
from support import ROOT, advance_until, dask_scheduler, dask_worker

WITH_SUPPORT = {"PYTHONPATH": os.pathsep.join(str(ROOT / name) for name in ("tests", "benchmarks"))}


def results_of(rounds):
    return sorted(chain.from_iterable(results for results, _ in rounds))


def test_a_call_that_ends_wakes_the_driver(client, monkeypatch):
    monkeypatch.setattr(submitting, "_WAIT_SECONDS", 60)
    rounds = list(submitting.run_calls(Connection(client), abs, range(0, -50, -1), None))
    assert all(results for results, _ in rounds) and results_of(rounds) == list(range(50))


def test_a_lost_connection_costs_no_attempt(tmp_path):
    with dask_scheduler(tmp_path) as (_, address), Client(address, set_as_default=False) as client:
        rounds = submitting.run_calls(Connection(client), abs, range(0, -5, -1), None)
        for _ in range(submitting.ATTEMPTS + 1):
            while not client.futures:
                next(rounds)
            stream = client.scheduler_comm
            client.loop.add_callback(stream.comm.abort)
            while client.scheduler_comm in (stream, None):
                next(rounds)
        with dask_worker(address, tmp_path):
            assert results_of(rounds) == list(range(5))


def test_a_result_that_is_lost_with_the_only_worker_does_not_block_the_driver(tmp_path):
    with dask_scheduler(tmp_path) as (_, address), Client(address, set_as_default=False) as client:
        with dask_worker(address, tmp_path) as doomed:
            client.wait_for_workers(1, timeout=90)
            client.run(lambda dask_worker: dask_worker.handlers.update(get_data=lambda *_, **__: os._exit(1)))
            rounds = submitting.run_calls(Connection(client, delay=lambda: "Priority"), abs, [-7], None)
            stalls = (stall for _, stall in islice(rounds, 400) if stall)
            assert next(stalls).endswith("waiting for workers (Priority)") and doomed.wait(60) == 1
        with dask_worker(address, tmp_path):
            assert results_of(rounds) == [7]


def test_a_frozen_worker_is_a_stall_and_a_long_task_is_none(tmp_path, monkeypatch):
    for name, seconds in (("_POLL_SECONDS", 0.5), ("PULSE_SECONDS", 0), ("_STALL_SECONDS", 1)):
        monkeypatch.setattr(monitor, name, seconds)
    with (
        dask_scheduler(tmp_path) as (_, address),
        dask_worker(address, tmp_path, env=WITH_SUPPORT) as worker,
        Client(address, set_as_default=False) as client,
    ):
        client.wait_for_workers(1, timeout=90)
        rounds = submitting.run_calls(Connection(client), advance_until, [tmp_path / "enough"], None)
        stalls = (stall for _, stall in islice(rounds, 400))
        psutil.Process(worker.pid).suspend()
        assert next(filter(None, stalls)).endswith("the workers are silent")
        psutil.Process(worker.pid).resume()
        assert None in stalls  # the task has not ended, so only its pulse can have ended the stall
        (tmp_path / "enough").touch()
        assert results_of(rounds) == [None]
