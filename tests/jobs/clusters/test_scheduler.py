"""`dask scheduler` and `dask worker` as separate processes, in working directories of their own."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
from distributed import Client, Security

from support import (
    JOB,
    ROOT,
    command,
    dask_scheduler,
    dask_worker,
    driver,
    free_port,
    hashes,
    install,
    queens,
    queens_json,
    wait_until,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("scheduler")]


@pytest.fixture
def elsewhere(tmp_path_factory):
    return tmp_path_factory.mktemp("elsewhere")


@pytest.fixture
def without_queens(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    for package in ("queens_core", "queens_jobs"):
        (folder / f"{package}.py").write_text(f"raise ModuleNotFoundError('No module named {package}')")
    return {"PYTHONPATH": str(folder)}


@pytest.fixture
def address(elsewhere, without_queens):
    with dask_scheduler(elsewhere, env=without_queens) as (_, found):
        yield found


def test_late_workers_of_different_tiers_and_a_clean_cluster_afterwards(address, elsewhere, tmp_path, undisturbed):
    with driver(*JOB, "--out", "run", "--scheduler-file", elsewhere / "scheduler.json", cwd=tmp_path) as process:
        assert "Waiting for workers" in process.stderr.readline()
        with dask_worker(address, elsewhere), dask_worker(address, elsewhere, env={"QUEENS_TIER": "avx512"}):
            assert process.wait(180) == 0
            assert hashes(tmp_path / "run/data") == undisturbed
            assert queens_json("verify", "run", "--scheduler", address, cwd=tmp_path)["faults"] == []
            assert queens_json("stats", "run", "--scheduler", address, cwd=tmp_path)["agrees_with_oeis"]
            assert queens_json("count", 16, "--scheduler", address)["agrees_with_oeis"]
            with Client(address, set_as_default=False) as client:
                wait_until(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)) == 0)
                assert len(client.nthreads()) == 2
    assert not (elsewhere / "run").exists()


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("flaw", ["cannot import queens", "but the driver has", "does not see the driver's"])
def test_an_unfit_worker_is_named(flaw, late, address, elsewhere, without_queens, tmp_path):
    env, out = {}, tmp_path / "run"
    if "import" in flaw:
        env = without_queens
    elif "has" in flaw:
        with (shutil.copytree(ROOT / "queens_core", elsewhere / "old/queens_core") / "search.py").open("a") as source:
            source.write("# another release\n")
        env = {"PYTHONPATH": str(elsewhere / "old")}
    else:
        out = "/proc/self/cwd/run"  # one path that is a different directory in each process, like unshared disks
    arguments = "enumerate", 9, "--out", out, "--scheduler", address
    if late:
        with driver(*arguments, cwd=tmp_path) as process:
            assert "Waiting for workers" in process.stderr.readline()
            with dask_worker(address, elsewhere, "--name", "odd-one", env=env):
                assert process.wait(90) == 1
            message = process.stderr.read()
    else:
        with (
            dask_worker(address, elsewhere, "--name", "odd-one", env=env),
            Client(address, set_as_default=False) as client,
        ):
            client.wait_for_workers(1, timeout=90)
            message = queens(*arguments, cwd=tmp_path, code=1).stderr
        assert not (tmp_path / "run").exists()
    assert "odd-one" in message and flaw in message
    assert not (elsewhere / "run").exists()


@pytest.fixture(scope="module")
def other_python(tmp_path_factory):
    """Return a `dask` command that runs the same Dask release on another version of Python."""
    folder = tmp_path_factory.mktemp("other")
    for minor in sorted({11, 12, 13, 14} - {sys.version_info.minor}):
        env = os.environ | {"PYENV_VERSION": f"3.{minor}"}  # in case it is a pyenv shim
        python = shutil.which(f"python3.{minor}")
        if python and subprocess.run([python, "--version"], env=env).returncode == 0:
            install(python, folder, f"distributed=={version('distributed')}", env=env)
            return folder / "bin/dask", f"runs Python 3.{minor}, but the driver runs 3.{sys.version_info.minor}"
    pytest.skip("needs a second version of Python on the PATH")


def test_a_scheduler_on_another_python_is_named_and_survives(other_python, elsewhere):
    dask, mismatch = other_python
    with dask_scheduler(elsewhere, dask=dask) as (scheduler, address):
        for _ in range(2):
            assert f"scheduler at {address} {mismatch}" in queens("count", 16, "--scheduler", address, code=1).stderr
        assert scheduler.poll() is None


def test_a_worker_on_another_python_is_named_and_survives(other_python, address, elsewhere):
    dask, mismatch = other_python
    with driver("count", 16, "--scheduler", address) as process:
        assert "Waiting for workers" in process.stderr.readline()
        with dask_worker(address, elsewhere, "--name", "odd-one", dask=dask) as worker:
            assert process.wait(90) == 1 and f"(odd-one) {mismatch}" in process.stderr.read()
            assert f"(odd-one) {mismatch}" in queens("count", 16, "--scheduler", address, code=1).stderr
            assert worker.poll() is None


@pytest.mark.parametrize(
    ("flag", "reason"), [("--nanny", "keep passing their memory limit"), ("--no-nanny", "paused for lack of memory")]
)
def test_a_late_worker_with_too_little_memory_stops_the_run(flag, reason, address, elsewhere, tmp_path):
    job = "enumerate", 17, "--out", tmp_path, "--scheduler", address
    with driver(*job) as process:
        assert "Waiting for workers" in process.stderr.readline()
        with dask_worker(address, elsewhere, flag, "--memory-limit", "170MB"):
            assert process.wait(120) == 1 and reason in process.stderr.read()
            assert "memory limit of 170.0 MB" in wait_until(lambda: refusal_of(job))


def refusal_of(job):
    """Run the job and return its refusal, or None if the driver began while the worker was being restarted."""
    ended = subprocess.run(command(*job), capture_output=True, text=True, timeout=120)
    return ended.stderr if ended.returncode == 2 else None


def test_an_unreachable_scheduler(tmp_path):
    address = f"tcp://127.0.0.1:{free_port()}"
    message = queens("enumerate", 8, "--out", tmp_path / "run", "--scheduler", address, code=1).stderr
    assert f"cannot reach the scheduler at {address}" in message and message.count("\n") == 1
    assert not any(tmp_path.iterdir())


def write_keys(folder):
    """Create the TLS files of a new certificate authority, under the names that configs/scheduler-tls.toml uses."""
    keys = Security.temporary()
    (folder / "tls").mkdir()
    for name, text in (
        ("ca.pem", keys.tls_ca_file),
        ("client.pem", keys.tls_client_cert),
        ("client.key", keys.tls_client_key),
    ):
        (folder / "tls" / name).write_text(text)
    return shutil.copy(ROOT / "configs/scheduler-tls.toml", folder)


def test_mutual_tls(elsewhere, tmp_path, without_queens, finished_run):
    config, stranger = write_keys(elsewhere), write_keys(tmp_path)
    shutil.copy(elsewhere / "tls/ca.pem", tmp_path / "tls")
    flags = "--tls-ca-file", "tls/ca.pem", "--tls-cert", "tls/client.pem", "--tls-key", "tls/client.key"
    with (
        dask_scheduler(elsewhere, *flags, env=without_queens) as (_, address),
        dask_worker(address, elsewhere, *flags),
    ):
        assert address.startswith("tls://")
        job = "enumerate", 10, "--out", tmp_path / "run", "--scheduler", address
        assert "needs a client certificate" in queens(*job, code=2).stderr
        assert "signed your certificate" in queens(*job, "--cluster", stranger, code=1).stderr
        queens(*job, "--cluster", config)
    assert hashes(tmp_path / "run/data") == hashes(finished_run(10) / "data")
