import gc
import inspect
import logging

import pytest
from distributed import Client, LocalCluster

from gate import Gate
from queens_jobs import enumerate_solutions
from support import JOB_N, JOB_TASKS, hashes

gc.set_threshold(100_000)  # as the command does: Dask, Numba and pytest keep many objects that are no garbage


@pytest.fixture(scope="session")
def gate(tmp_path_factory):
    """It is open, unless a test closes it."""
    return Gate(tmp_path_factory.mktemp("gate"))


@pytest.fixture(scope="session")
def client(gate):
    """A real scheduler and a real worker process, shared so that each test need not start its own."""
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            silence_logs=logging.ERROR,
            preload=[inspect.getfile(Gate)],
            env={"QUEENS_TEST_GATE": str(gate.folder)},
            **loopback,
        ) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="session")
def finished_run(client, tmp_path_factory):
    """Makes each kind of run once. Tests must not change these."""
    made = {}

    def make(n, job=enumerate_solutions, **options):
        key = repr((n, job, options))
        if key not in made:
            job(n, run := tmp_path_factory.mktemp("run") / "new", client, **options)
            made[key] = run.rename(run.with_name("n=x"))  # a name that readers might take for a column
        return made[key]

    return make


@pytest.fixture(scope="session")
def undisturbed(finished_run):
    """The hashes of the parts of `JOB`."""
    return hashes(finished_run(JOB_N, tasks=JOB_TASKS) / "data")
