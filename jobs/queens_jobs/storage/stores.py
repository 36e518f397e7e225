"""Define the interface to the place where a run is kept (a store), and implement it for a local directory.

A store is plain data, so it can be sent to workers. A file in a store is either complete or absent: it is first written
as a local temporary file (a "draft"), and then "published" under its real name in one step.
"""

import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, Self

import pyarrow as pa
from pyarrow import fs

from queens_core._util.lazy import Library

_fcntl = Library("fcntl")  # imported lazily, because Windows has no such module
TEMPORARY = "_tmp-"


class Store(Protocol):
    """The file operations on one run directory.

    File names are relative to the run directory, with `/` as the separator. A failed operation raises OSError.
    """

    @property
    def canonical_path(self) -> str:
        """Return a string for comparing directories, in which a subdirectory is its parent followed by `/` and a name.

        A local path has its symbolic links resolved. An object store gives its endpoint and address as written.
        """

    def hasty(self) -> "Store":
        """Return a store for the same directory that fails promptly, instead of waiting, when it is busy or down.

        Streams (`open`, `fetch`, `move`, `arrow` and large uploads) still wait. A local store returns itself.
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
        """Make the file `name` available at the local path `to`, as a hard link if possible and otherwise as a copy.

        The caller must not write to `to`, because that could change the original.
        """

    def sizes(self, folder: str = "") -> dict[str, int]:
        """Return the name and size in bytes of each entry directly in `folder`, or {} if that directory is missing."""

    def draft(self) -> AbstractContextManager[Path]:
        """Return a context manager that gives a local path for a temporary file, and deletes the file on exit.

        The file is not created. The caller writes it and passes it to `publish` before the `with` block ends.
        """

    def publish(self, draft: Path, name: str) -> None:
        """Store the complete temporary file `draft` under `name` in one step, replacing any file of that name.

        A local store moves the file, so `draft` may no longer exist afterwards.
        """

    def move(self, name: str, to: str) -> None: ...

    def delete(self, name: str) -> None:
        """Delete the file `name`, if it exists."""

    def free_bytes(self) -> int | None:
        """Return the free space in bytes on the store's disk, or None for an object store."""

    def arrow(self) -> tuple[fs.FileSystem, str]:
        """Return a pyarrow file system, and the path of the run directory in it."""


def write(store: Store, name: str, text: str) -> None:
    """Write `text` to the file `name` in the store, so that readers see either the whole file or none of it."""
    with store.draft() as draft:
        draft.write_bytes(text.encode())
        store.publish(draft, name)


def _sync(descriptor: int) -> None:
    """Wait until the open file is on the disk. On macOS, also flush the drive's cache, which fsync does not do."""
    if sys.platform == "darwin":
        with suppress(OSError):  # some file systems, such as network shares, support only fsync
            _fcntl.fcntl(descriptor, _fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


@dataclass(frozen=True)
class LocalStore:
    """A run directory on a local or shared file system. `Store` documents the methods."""

    root: Path

    def __str__(self) -> str:
        return str(self.root)

    @property
    def canonical_path(self) -> str:
        return self.root.resolve().as_posix()

    def hasty(self) -> Self:
        return self

    def child(self, name: str) -> Self:
        return replace(self, root=self.root / name)

    def create(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)

    def is_folder(self) -> bool:
        return self.root.is_dir()

    def has(self, name: str) -> bool:
        return (self.root / name).exists()

    def read(self, name: str) -> bytes | None:
        try:
            return (self.root / name).read_bytes()
        except FileNotFoundError:
            return None

    def open(self, name: str) -> pa.NativeFile:
        return pa.OSFile(str(self.root / name))

    def fetch(self, name: str, to: Path) -> None:
        try:
            os.link((self.root / name).resolve(), to)
        except OSError:  # `to` is on another file system, or the file system has no hard links
            shutil.copyfile(self.root / name, to)

    def sizes(self, folder: str = "") -> dict[str, int]:
        found = {}
        with suppress(FileNotFoundError), os.scandir(self.root / folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):  # a running job may remove a temporary file meanwhile
                    found[entry.name] = entry.stat().st_size
        return found

    @contextmanager
    def draft(self) -> Iterator[Path]:
        path = self.root / f"{TEMPORARY}{uuid.uuid4().hex}"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def publish(self, draft: Path, name: str) -> None:
        target = self.root / name
        # Windows can sync only a file that is open for writing. But the temporary file may be a hard link to a
        # read-only part, which can be opened only for reading.
        with draft.open("r+b" if os.access(draft, os.W_OK) else "rb") as file:
            _sync(file.fileno())
        target.parent.mkdir(exist_ok=True)
        os.replace(draft, target)
        with suppress(OSError):  # not every system can sync a directory
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                _sync(folder)
            finally:
                os.close(folder)

    def move(self, name: str, to: str) -> None:
        (self.root / to).parent.mkdir(exist_ok=True)
        os.replace(self.root / name, self.root / to)

    def delete(self, name: str) -> None:
        (self.root / name).unlink(missing_ok=True)

    def free_bytes(self) -> int:
        return shutil.disk_usage(next(path for path in (self.root, *self.root.parents) if path.exists())).free

    def arrow(self) -> tuple[fs.FileSystem, str]:
        return fs.LocalFileSystem(), str(self.root)
