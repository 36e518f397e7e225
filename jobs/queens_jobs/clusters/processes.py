"""Divide cores among worker processes, and run such processes on this machine as if they were the jobs of a queue."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from math import ceil
from typing import IO, NamedTuple

import dask

from queens_jobs.clusters.job_scripts import WORKER_MODULE
from queens_jobs.clusters.queues import Listed, log_ending
from queens_jobs.clusters.tls import Security
from queens_jobs.model.work import Work

# A task holds the GIL for a few percent of its time, which limits the threads that one process can keep busy.
_MOST_THREADS, USUAL_THREADS = 32, 16
DRIVER_VARIABLE = "QUEENS_DRIVER_PID"
# Importing Dask makes many objects and no garbage, so collecting less often shortens the start.
_START = f"import gc, runpy; gc.set_threshold(100_000); runpy.run_module('{WORKER_MODULE}', run_name='__main__')"
CLOSING_SECONDS = 3  # time for a worker's tasks to delete their drafts


def process_count(cores: int, work: Work) -> int:
    if work.holds_gil and not work.is_quick:
        return cores
    return 1 if cores <= _MOST_THREADS else ceil(cores / USUAL_THREADS)


class _Process(NamedTuple):
    popen: subprocess.Popen[bytes]
    threads: int
    log: IO[bytes]


class Processes:
    """Starts `dask worker` processes on loopback, with `threads` threads among `count` of them. See `JobQueue`."""

    def __init__(self, scheduler: str, security: Security, threads: int, count: int) -> None:
        self._scheduler, self._env = scheduler, _environment(security)
        self._sizes = [(threads + index) // count for index in range(count)]
        self._started: dict[str, _Process] = {}
        self._endings: dict[str, str] = {}  # the end of the log of each process that has died

    def submit(self, script: str) -> str:
        """Start a worker with the name `script`, and with the threads that the living workers leave over."""
        free = list(self._sizes)
        for process in self._started.values():
            free.remove(process.threads)
        flags = {"name": script, "nthreads": free[0], "memory-limit": 0, "host": "127.0.0.1"}
        command = [sys.executable, "-P", "-c", _START, self._scheduler, "--no-nanny", "--no-dashboard"]
        command += [*(f"--{flag}={value}" for flag, value in flags.items()), "--dashboard-address=127.0.0.1:0"]
        log = tempfile.TemporaryFile()  # noqa: SIM115
        # Detached from the terminal, the worker gets no Ctrl-C, and ends when the driver says so.
        popen = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self._env, start_new_session=True
        )
        self._started[str(popen.pid)] = _Process(popen, free[0], log)
        return str(popen.pid)

    def unfinished(self) -> dict[str, Listed]:
        dead = [job for job, process in self._started.items() if process.popen.poll() is not None]
        self._endings |= {job: log_ending(self._started[job].log) for job in dead}
        self.cancel(dead)
        return dict.fromkeys(self._started, Listed(None, False, False))

    def cancel(self, jobs: Collection[str]) -> None:
        ending = [self._started.pop(job) for job in jobs if job in self._started]
        for process in ending:
            process.popen.terminate()
        deadline = time.monotonic() + CLOSING_SECONDS
        for process in ending:
            with suppress(subprocess.TimeoutExpired):
                process.popen.wait(max(0, deadline - time.monotonic()))
            process.popen.kill()
            process.popen.wait()
            process.log.close()

    def log_tail(self, job: str) -> str:
        return f"Its output ends:{self._endings.get(job, '')}"


def _environment(security: Security) -> dict[str, str]:
    """Return a worker's environment, with the driver's import path and the TLS keys. Other users cannot read it."""
    keys = security.get_tls_config_for_role("worker")
    tls = {"ca-file": keys["ca_file"], "worker": {"cert": keys["cert"], "key": keys["key"]}}
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("DASK_DISTRIBUTED__COMM__TLS")
    }
    return inherited | {
        "DASK_INTERNAL_INHERIT_CONFIG": dask.config.serialize(
            {"distributed": {"comm": {"require-encryption": True, "tls": tls}}}
        ),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "OPENBLAS_NUM_THREADS": "1",
        DRIVER_VARIABLE: str(os.getpid()),
    }
