import logging

import pytest
from distributed import Client, LocalCluster

from queens_jobs import enumerate_solutions
from support import LONG_JOB, hashes


@pytest.fixture(scope="session")
def client():
    """A real scheduler and a real worker process, shared so that each test need not start its own."""
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, silence_logs=logging.ERROR, **loopback) as cluster,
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
            made[key] = tmp_path_factory.mktemp("run") / "n=x"  # a name that readers might take for a column
            job(n, made[key], client, **options)
        return made[key]

    return make


@pytest.fixture(scope="session")
def undisturbed(finished_run):
    """The hashes of the long job's parts."""
    return hashes(finished_run(LONG_JOB[1], tasks=LONG_JOB[3]) / "data")
