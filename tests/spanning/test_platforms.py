"""What differs on other systems, as far as Linux can show it."""

import os

import pytest

from queens_jobs import InputError, count, enumerate_solutions, status
from queens_jobs.running import run_task
from support import python

AS_ON_WINDOWS = """
import fcntl, os, signal, sys
import distributed, numba, pyarrow  # these have code of their own for Windows

def sync_if_writable(descriptor, sync=os.fsync):
    if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
        raise OSError(9, "Bad file descriptor")
    sync(descriptor)

del signal.SIGHUP, os.chown
os.fsync = sync_if_writable
from queens_jobs.cli.main import main
for sys.argv[1:] in (["enumerate", "4", "--out", "run"], ["export", "run", "--to", "old.csv"]):
    main()
"""


def test_nothing_is_used_that_windows_lacks(tmp_path):
    (tmp_path / "old.csv").touch()
    python(AS_ON_WINDOWS, cwd=tmp_path)
    assert (tmp_path / "old.csv").read_text().split()[1] == "1,3,0,2,2"


def test_a_folder_whose_name_is_not_text_is_refused_first(tmp_path, monkeypatch):
    (odd := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    monkeypatch.chdir(odd)
    for out in (odd / "run", "run"):
        with pytest.raises(InputError, match="not UTF-8"):
            enumerate_solutions(4, out)
    assert not any(odd.iterdir())


def test_the_time_of_a_run_is_that_of_its_work(monkeypatch, client, tmp_path):
    monkeypatch.setattr(run_task, "work_clock", iter((1000.0, 1500.0)).__next__)
    assert count(10, engine="lanes").seconds == 500
    stored = enumerate_solutions(10, tmp_path, client, engine="lanes", tasks=1)
    assert stored.seconds == pytest.approx(3600 * status(tmp_path).core_hours, abs=2e-3)
