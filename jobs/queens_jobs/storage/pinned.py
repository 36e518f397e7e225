"""Detect that a run was replaced while a reader had it open.

`--overwrite` gives the parts of a new run the same names as the old parts. But it deletes the old parts and replaces
the plan before it writes any new part. So if the plan is unchanged after a part has been opened, that part belongs to
the run that the reader opened.
"""

import hashlib
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
from pyarrow import fs

from queens_jobs.model.errors import RunError
from queens_jobs.storage.layout import PLAN
from queens_jobs.storage.stores import Store

# A plan file can be many megabytes long. Hashing its beginning is enough: the job comes first, and determines the rest.
_PLAN_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class PinnedRun:
    """A store, with a fingerprint of the plan that it held when the run was opened.

    This is plain data, so it can be sent to workers. Dask's name for a dataframe depends on it, so dataframes of runs
    with different plans are never confused. A new run with the very same plan counts as the same run.
    """

    store: Store
    plan_digest: str | None  # the fingerprint; None if the plan was missing or could not be read

    @classmethod
    def of(cls, store: Store) -> Self:
        try:
            return cls(store, _plan_digest(store))
        except OSError:  # the caller reads the plan next, and reports the cause then
            return cls(store, None)

    def require_unchanged(self) -> None:
        if _plan_digest(self.store) != self.plan_digest:
            raise RunError(f"the run in {self.store} has changed since it was opened; open it again")

    def arrow(self) -> tuple[fs.FileSystem, str]:
        """Return a read-only file system that raises RunError once the run is replaced, and the run's path in it."""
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
    """A pyarrow file system handler with only the methods that a dataset calls."""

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
