"""Where a run lives. A store is plain data, so that it travels to workers; a file in it is whole or absent."""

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

_fcntl = Library("fcntl")  # Windows has none
TEMPORARY = "_tmp-"


class Store(Protocol):
    """Names are relative to the run directory, with `/` between folders. Failures are OSError."""

    @property
    def canonical_path(self) -> str:
        """The same for every spelling of the directory's path, with `/` between folders."""

    def hasty(self) -> "Store":
        """The same directory, but a store that is busy or down is not waited for."""

    def child(self, name: str) -> "Store":
        """A folder in this one."""

    def create(self) -> None: ...

    def is_folder(self) -> bool: ...

    def has(self, name: str) -> bool: ...

    def read(self, name: str) -> bytes | None: ...

    def open(self, name: str) -> pa.NativeFile:
        """For random access."""

    def fetch(self, name: str, to: Path) -> None:
        """Make a local file of it: a link where that is possible, so it must not be written to."""

    def sizes(self, folder: str = "") -> dict[str, int]:
        """The entries directly in a folder. A missing folder has none."""

    def draft(self) -> AbstractContextManager[Path]:
        """A local path to write a file at, which is removed afterwards unless it was published."""

    def publish(self, draft: Path, name: str) -> None: ...

    def move(self, name: str, to: str) -> None: ...

    def delete(self, name: str) -> None: ...

    def free_bytes(self) -> int | None: ...

    def arrow(self) -> tuple[fs.FileSystem, str]:
        """A pyarrow file system, and the run directory's path in it."""


def write(store: Store, name: str, text: str) -> None:
    with store.draft() as draft:
        draft.write_bytes(text.encode())
        store.publish(draft, name)


def _sync(descriptor: int) -> None:
    """Wait until a file is on the disk. On macOS, fsync alone leaves it in the drive's own cache."""
    if sys.platform == "darwin":
        with suppress(OSError):  # some file systems, such as network shares, have only fsync
            _fcntl.fcntl(descriptor, _fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


@dataclass(frozen=True)
class LocalStore:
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
        except OSError:  # it is on another file system, or one without links
            shutil.copyfile(self.root / name, to)

    def sizes(self, folder: str = "") -> dict[str, int]:
        found = {}
        with suppress(FileNotFoundError), os.scandir(self.root / folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):  # a live run's drafts come and go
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
        # Windows syncs only what is open for writing. A draft may be a link to a read-only part, though.
        with draft.open("r+b" if os.access(draft, os.W_OK) else "rb") as file:
            _sync(file.fileno())
        target.parent.mkdir(exist_ok=True)
        os.replace(draft, target)
        with suppress(OSError):  # not every system can sync a folder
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
