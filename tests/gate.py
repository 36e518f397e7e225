"""Holds tasks just before they publish their parts, so that a test finds a run unfinished however fast the machine is.

Dask preloads this into each worker that has `Gate.env`. The gate is a folder, so it works across processes.
"""

import os
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple


def dask_setup(worker):
    from queens_jobs.running import run_stored_task  # noqa: PLC0415

    gate, publish = Gate(Path(os.environ["QUEENS_TEST_GATE"])), run_stored_task.publish_part

    def publish_once_open(lease, draft, task):
        while gate.holds(task):
            (gate.folder / f"held-{task}-{os.getpid()}-{threading.get_ident()}").touch()
            time.sleep(0.02)
        publish(lease, draft, task)

    run_stored_task.publish_part = publish_once_open


class Held(NamedTuple):
    task: int
    pid: int
    thread: int


class Gate(NamedTuple):
    folder: Path

    @property
    def env(self):
        return {"DASK_DISTRIBUTED__WORKER__PRELOAD": repr([__file__]), "QUEENS_TEST_GATE": str(self.folder)}

    @contextmanager
    def closed(self, first_task=20):
        """To the tasks from this one on. A driver submits 16 at first, so task 20 comes after some have ended."""
        for file in self.folder.iterdir():
            file.unlink()
        (self.folder / "draft").write_text(str(first_task))
        (self.folder / "draft").rename(self.folder / "closed")
        try:
            yield
        finally:
            self.open()

    def open(self):
        (self.folder / "closed").unlink(missing_ok=True)

    def holds(self, task):
        with suppress(FileNotFoundError):
            return task >= int((self.folder / "closed").read_text())
        return False

    def held(self):
        """All that have waited since it was closed."""
        return [Held(*map(int, file.name.split("-")[1:])) for file in self.folder.glob("held-*")]
