"""Read a run's files only for as long as its directory holds that run.

`--overwrite` gives the parts of a new run the names that the old parts had. But it deletes the old parts and replaces
the plan before it writes a new part. So a part belongs to the run that was opened if the plan is still the same.
"""

import hashlib
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
from pyarrow import fs

from queens_jobs.model.errors import RunError
from queens_jobs.storage.layout import PLAN
from queens_jobs.storage.stores import Store

# A plan can have many megabytes, but it begins with its job, from which the rest follows.
_PLAN_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class PinnedRun:
    """Plain data, so that it travels to workers. Dask's name for a frame includes it, and so changes with the run."""

    store: Store
    plan_digest: str | None

    @classmethod
    def of(cls, store: Store) -> Self:
        try:
            return cls(store, _plan_digest(store))
        except OSError:  # reading the plan will name the cause
            return cls(store, None)

    def require_unchanged(self) -> None:
        if _plan_digest(self.store) != self.plan_digest:
            raise RunError(f"the run in {self.store} has changed since it was opened; open it again")

    def arrow(self) -> tuple[fs.FileSystem, str]:
        """Return a read-only pyarrow file system that checks the run at each file, and the run's path in it."""
        return fs.PyFileSystem(_CheckingHandler(self)), self.store.arrow()[1]


def _plan_digest(store: Store) -> str | None:
    try:
        with store.open(PLAN) as plan:
            return f"{plan.size()} {hashlib.sha256(plan.read(_PLAN_HEAD_BYTES)).hexdigest()}"
    except FileNotFoundError:
        return None


@fs.FileSystemHandler.register
@dataclass(frozen=True)
class _CheckingHandler:
    """Has the methods of a file system that a pyarrow dataset calls."""

    run: PinnedRun

    def get_type_name(self) -> str:
        return "queens"

    def normalize_path(self, path: str) -> str:
        return path

    def get_file_info(self, paths: list[str]) -> list[fs.FileInfo]:
        return self.run.store.arrow()[0].get_file_info(paths)

    def open_input_file(self, path: str) -> pa.NativeFile:
        try:
            return self.run.store.arrow()[0].open_input_file(path)
        finally:
            self.run.require_unchanged()
