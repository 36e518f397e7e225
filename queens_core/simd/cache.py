"""The folders that keep compiled kernels. Nothing that is wrong with one may stop a run."""

import hashlib
import inspect
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numba

from queens_core._util.fingerprint import source_fingerprint
from queens_core.simd.tiers import CPU_FEATURES, CPU_NAME, TIER_NAME


class Entry(NamedTuple):
    """One kernel's place in a cache. Its seal is written last, and holds a digest of the files that Numba wrote."""

    root: Path
    folder: Path

    @property
    def lock(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}.lock")

    def prepare(self) -> None:
        """Raises OSError if it cannot be used. The user may delete the cache at any time."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.root.stat().st_uid != _user():
            raise PermissionError("it belongs to another user, and the cache is code")
        self.folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=self.folder).close()  # or else Numba would write into the package

    def is_sealed(self) -> bool:
        with suppress(OSError):
            return (self.folder / "seal").read_bytes() == self._digest()
        return False

    def seal(self) -> None:
        (self.folder / "seal").write_bytes(self._digest())

    def clear(self) -> None:
        shutil.rmtree(self.folder)
        self.folder.mkdir()

    def _digest(self) -> bytes:
        digest = hashlib.sha256()
        for file in sorted(self.folder.glob("*/*.nb[ci]")):
            digest.update(file.read_bytes())
        return digest.hexdigest().encode()


def entries_for(function: Callable[..., Any]) -> Iterator[Entry]:
    """The best first."""
    source = Path(inspect.getfile(function))
    # Numba misses edits to a callee in another file, so the folder's name covers all the source involved.
    sources = source_fingerprint(source.parent), source_fingerprint(Path(__file__).parent)
    key = repr((sources, str(source.parent), CPU_NAME, CPU_FEATURES, numba.__version__, sys.version))
    name = f"{TIER_NAME}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    home = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")

    def under(root: Path) -> Entry:
        return Entry(root, root / name / f"{source.stem}.{function.__name__}")

    yield under(Path(home, "queens"))
    with suppress(FileNotFoundError):  # no temporary folder can be written to
        yield under(Path(tempfile.gettempdir(), f"queens-{_user()}"))


def _user() -> int:
    return os.getuid() if hasattr(os, "getuid") else 0
