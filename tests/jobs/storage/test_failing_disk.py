"""A failure to read a file is no finding about the file, and never costs a sound part."""

import random
import resource
import shutil
from contextlib import suppress
from itertools import count

import pytest
from distributed import Client

from io_faults import READING, WRITING, failing
from queens_jobs import InputError, RunError, enumerate_solutions, merge, verify
from queens_jobs.storage import retrying
from queens_jobs.storage.lease import hold_lease
from queens_jobs.storage.stores import LocalStore
from support import hashes, part_hashes, queens

N, TASKS, SPOILT = 9, 4, "part-0000001.parquet"


@pytest.fixture(scope="module")
def here():
    """A cluster in this process, so that the faults reach its worker too."""
    loopback = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, n_workers=1, threads_per_worker=1, set_as_default=False, **loopback) as client:
        yield client


def repair(folder, client):
    verify(folder / "run", client, repair=True)


def resume(folder, client):
    enumerate_solutions(N, folder / "run", client, tasks=TASKS)


def merge_into_it(folder, client):
    merge([folder / "source"], folder / "run", client)


@pytest.mark.parametrize("patience", [0, 90], ids=["lasting", "passing"])
@pytest.mark.parametrize("has_journal", [True, False], ids=["journal", "no journal"])
@pytest.mark.parametrize("work", [repair, resume, merge_into_it])
def test_one_failure_at_a_random_point_loses_no_sound_part(
    work, has_journal, patience, finished_run, here, tmp_path, monkeypatch
):
    whole = finished_run(N, tasks=TASKS)
    expected = hashes(whole / "data")
    sound = {name: digest for name, digest in expected.items() if name != SPOILT}
    monkeypatch.setattr(retrying, "PATIENCE_SECONDS", patience)

    def attempt(point):
        """Fail operation number `point`, and return how many operations there were."""
        folder, operations = tmp_path / str(point), count()
        for name in ("run", "source"):
            shutil.copytree(whole, folder / name, ignore=None if has_journal else shutil.ignore_patterns("_journal"))
        (folder / "run/data" / SPOILT).write_text("cut short")
        inodes = {name: (folder / "run/data" / name).stat().st_ino for name in sound}
        with (
            failing(folder, lambda: next(operations) == point, READING + WRITING),
            suppress(*() if patience else (InputError, RunError, OSError)),
        ):
            work(folder, here)
        assert sound.items() <= part_hashes(folder / "run").items() and hashes(folder / "source/data") == expected, (
            point
        )
        resume(folder, here)
        assert hashes(folder / "run/data") == expected, point
        assert {name: (folder / "run/data" / name).stat().st_ino for name in sound} == inodes, f"{point}: redone"
        return next(operations)

    points = range(attempt(-1))
    for point in random.Random(f"{work.__name__} {has_journal} {patience}").sample(points, 5):
        attempt(point)


def test_a_part_that_stays_unreadable_stops_the_repair_with_the_cause(finished_run, here, tmp_path, monkeypatch):
    run = shutil.copytree(finished_run(N, tasks=TASKS), tmp_path / "run")
    before = hashes(run)
    monkeypatch.setattr(retrying, "PATIENCE_SECONDS", 0)
    with (
        failing(run / "data" / SPOILT, (reads := count(1)).__next__, ()),
        pytest.raises(RunError, match="Input/output"),
    ):
        verify(run, here, repair=True)
    assert next(reads) > 3 and hashes(run) == before


def test_a_failure_at_any_read_of_a_part_is_retried(finished_run, here, tmp_path):
    run, operations = shutil.copytree(finished_run(N, tasks=TASKS), tmp_path / "run"), count()
    with failing(run / "data" / SPOILT, lambda: next(operations) < 0, ()):
        verify(run, here)
    total = next(operations)
    assert total > 4
    for point in range(total):
        with failing(run / "data" / SPOILT, map(point.__eq__, count()).__next__, ()):
            assert verify(run, here, repair=True).faults == [], point


@pytest.mark.slow
def test_more_threads_than_open_files_find_no_fault(finished_run, tmp_path):
    run = shutil.copytree(finished_run(16, tasks=200), tmp_path / "run")
    before, few_files = hashes(run), lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))
    (cluster := tmp_path / "local.toml").write_text('type = "local"\nworkers = 64\nprocesses = 1\n')
    assert "no faults" in queens("verify", run, "--repair", "--cluster", cluster, preexec_fn=few_files).stdout
    assert hashes(run) == before


def test_a_failure_to_see_the_lease_does_not_lose_it(tmp_path):
    with hold_lease(LocalStore(tmp_path)) as lease:
        with failing(tmp_path, lambda: True), pytest.raises(OSError, match="Input/output"):
            lease.renew(lease.store.hasty())
        with failing(tmp_path, map((0).__eq__, count()).__next__):
            lease.renew(lease.store)
        lease.check()
