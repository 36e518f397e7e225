"""Define the interface of a store, and implement it for a local directory. Stores can be sent to workers."""

import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol, Self

import pyarrow as pa
from pyarrow import fs

from queens_core.util.lazy import Library
from queens_jobs.storage.retrying import retried

_fcntl = Library("fcntl")  # imported lazily, because Windows has no such module
TEMPORARY = "_tmp-"  # followed by 32 hexadecimal digits: 8 for the task, and then random ones
NO_TASK = 0xFFFFFFFF


class Store(Protocol):
    """The file operations on one run directory.

    File names are relative to the run directory, with `/` as the separator. A failed operation raises OSError. It is
    never answered as if the file were absent.
    """

    @property
    def patient(self) -> bool:
        """Whether an operation is retried while the store is busy or down."""

    @property
    def canonical_path(self) -> str:
        """Return a string for comparing directories, in which a subdirectory is its parent followed by `/` and a name.

        A local path has its symbolic links resolved. An object store gives its endpoint and address as written.
        """

    def hasty(self) -> "Store":
        """Return a store for the same directory that fails promptly, instead of waiting, when it is busy or down.

        Streams (`open`, `fetch`, `move`, `arrow` and large uploads) of an object store still wait.
        """

    def child(self, name: str) -> "Store":
        """Return a store for the subdirectory `name`."""

    def create(self) -> None:
        """Create the directory and its parents, if they are missing."""

    def is_folder(self) -> bool:
        """Return whether the directory exists. In an object store, it exists only if it has entries."""

    def has(self, name: str) -> bool: ...

    def read(self, name: str) -> bytes | None:
        """Return the contents of the file `name`, or None if it does not exist."""

    def open(self, name: str) -> pa.NativeFile:
        """Open the file `name` for reading with random access."""

    def fetch(self, name: str, to: Path) -> None:
        """Hard-link or copy the file `name` to the local path `to`. Writing to `to` could change the original."""

    def sizes(self, folder: str = "") -> dict[str, int]:
        """Return the name and size in bytes of each entry directly in `folder`, or {} if that directory is missing."""

    def draft(self, task: int = NO_TASK) -> AbstractContextManager[Path]:
        """Return a context manager that gives a local path for a temporary file, and deletes the file on exit.

        The file is not created. The caller writes it and passes it to `publish` before the `with` block ends. The
        draft of a part should name its `task`, so that the driver can delete it if its worker is killed.
        """

    def publish(self, draft: Path, name: str) -> None:
        """Store the complete temporary file `draft` under `name` in one step, replacing any file of that name.

        A local store moves the file, so `draft` may no longer exist afterwards. It does not retry: after a failed sync,
        a second one can succeed although the data is lost, so the caller must write the file again.
        """

    def move(self, name: str, to: str) -> None: ...

    def delete(self, name: str) -> None:
        """Delete the file `name`, if it exists."""

    def free_bytes(self) -> int | None:
        """Return the free space in bytes on the store's disk, or None for an object store."""

    def arrow(self) -> tuple[fs.FileSystem, str]:
        """Return a pyarrow file system, and the path of the run directory in it."""


def write(store: Store, name: str, text: str) -> None:
    """Write a whole file in one step, with retries."""

    def attempt() -> None:
        with store.draft() as draft:
            draft.write_bytes(text.encode())
            store.publish(draft, name)

    retried(attempt, store.patient)


def draft_task(name: str) -> int:
    return int(name.removeprefix(TEMPORARY)[:8], 16)


def status_of(path: Path) -> os.stat_result | None:
    """Return a file's status, or None if there is no such file. `Path.exists` would take any I/O error for absence."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return os.stat(path)
    return None


def _sync(descriptor: int) -> None:
    """Wait until the open file is on the disk. On macOS, also flush the drive's cache, which fsync does not do."""
    if sys.platform == "darwin":
        with suppress(OSError):  # some file systems, such as network shares, support only fsync
            _fcntl.fcntl(descriptor, _fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _make_folder(path: Path, parents: bool = False) -> None:
    with suppress(FileExistsError):  # `exist_ok` would turn an I/O error in its own check into FileExistsError
        path.mkdir(parents=parents)


def _sizes_in(folder: Path) -> dict[str, int]:
    found = {}
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):  # a running job may remove a temporary file meanwhile
                found[entry.name] = entry.stat().st_size
    return found


@dataclass(frozen=True)
class LocalStore:
    """A run directory on a local or shared file system. `Store` documents the methods."""

    root: Path
    patient: bool = True

    def __str__(self) -> str:
        return str(self.root)

    @property
    def canonical_path(self) -> str:
        return self.root.resolve().as_posix()

    def hasty(self) -> Self:
        return replace(self, patient=False)

    def child(self, name: str) -> Self:
        return replace(self, root=self.root / name)

    def create(self) -> None:
        retried(partial(_make_folder, self.root, parents=True), self.patient)

    def is_folder(self) -> bool:
        found = retried(partial(status_of, self.root), self.patient)
        return found is not None and stat.S_ISDIR(found.st_mode)

    def has(self, name: str) -> bool:
        return retried(partial(status_of, self.root / name), self.patient) is not None

    def read(self, name: str) -> bytes | None:
        try:
            return retried((self.root / name).read_bytes, self.patient)
        except FileNotFoundError:
            return None

    def open(self, name: str) -> pa.NativeFile:
        return retried(partial(pa.OSFile, str(self.root / name)), self.patient)

    def fetch(self, name: str, to: Path) -> None:
        try:
            os.link((self.root / name).resolve(), to)
        except OSError:  # `to` is on another file system, or the file system has no hard links
            shutil.copyfile(self.root / name, to)

    def sizes(self, folder: str = "") -> dict[str, int]:
        return retried(partial(_sizes_in, self.root / folder), self.patient)

    @contextmanager
    def draft(self, task: int = NO_TASK) -> Iterator[Path]:
        path = self.root / f"{TEMPORARY}{task:08x}{uuid.uuid4().hex[8:]}"
        try:
            yield path
        finally:
            with suppress(OSError):  # the driver clears any drafts before it finishes the run
                path.unlink(missing_ok=True)

    def publish(self, draft: Path, name: str) -> None:
        target = self.root / name
        # Windows can sync only a file that is open for writing. But the temporary file may be a hard link to a
        # read-only part, which can be opened only for reading.
        with draft.open("r+b" if os.access(draft, os.W_OK) else "rb") as file:
            _sync(file.fileno())
        self._rename(draft, target)
        with suppress(OSError):  # not every system can sync a directory
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                _sync(folder)
            finally:
                os.close(folder)

    def move(self, name: str, to: str) -> None:
        self._rename(self.root / name, self.root / to)

    def _rename(self, file: Path, to: Path) -> None:
        retried(partial(_make_folder, to.parent), self.patient)
        retried(partial(os.replace, file, to), self.patient)

    def delete(self, name: str) -> None:
        retried(partial((self.root / name).unlink, missing_ok=True), self.patient)

    def free_bytes(self) -> int:
        folders = self.root, *self.root.parents
        return retried(lambda: shutil.disk_usage(next(filter(status_of, folders))).free, self.patient)

    def arrow(self) -> tuple[fs.FileSystem, str]:
        return fs.LocalFileSystem(), str(self.root)
