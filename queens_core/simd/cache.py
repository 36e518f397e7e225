"""The directories in which compiled kernels are cached. A fault in the cache must never stop a run."""

import hashlib
import inspect
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import numba

from queens_core import problem
from queens_core.simd.tiers import CPU_FEATURES, CPU_NAME, TIER_NAME
from queens_core.util.fingerprint import current_fingerprint, source_fingerprint

# The settings of Numba that cannot change a kernel's code. Any other setting is part of an entry's name.
_UNRELATED_SETTING = re.compile("CACHE|CUDA|THREAD")


class Entry(NamedTuple):
    """The directory, `folder`, that holds one compiled kernel within the cache directory `root`.

    An entry is *sealed* when it is complete and undamaged: its file "seal", written last, has a hash of Numba's files.
    """

    root: Path
    folder: Path

    @property
    def lock(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}.lock")

    def prepare(self) -> None:
        """Create the entry's directory if it is missing, since the user may delete the cache at any time."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.root.stat().st_uid != _user():
            raise PermissionError("it belongs to another user, so the code in it cannot be trusted")
        self.folder.mkdir(parents=True, exist_ok=True)
        # If the directory were not writable, Numba would write its cache into the package.
        tempfile.TemporaryFile(dir=self.folder).close()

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


def sources_of(function: Callable[..., Any]) -> dict[Path, str]:
    """Return the source that a compiled function may use, with the fingerprint that each path had when it was imported.

    Numba does not notice edits to a helper or a constant in another file. The decorators make the first call for a
    directory of kernels.
    """
    paths = Path(inspect.getfile(function)).parent, Path(__file__).parent, Path(problem.__file__)
    return {path: source_fingerprint(path) for path in paths}


def is_outdated(function: Callable[..., Any]) -> bool:
    """Return whether a kernel's source has changed since it was imported. No entry's name then describes its code."""
    with suppress(OSError):
        return any(current_fingerprint(path) != imported for path, imported in sources_of(function).items())
    return True


def entries_for(function: Callable[..., Any]) -> Iterator[Entry]:
    """Yield the places where a kernel may be cached: the user's cache directory, and then the temporary directory."""
    source = Path(inspect.getfile(function))
    numba.config.reload_config()  # as the compiler will
    names = sorted(name for name in vars(numba.config) if name.isupper() and not _UNRELATED_SETTING.search(name))
    settings = {name: getattr(numba.config, name) for name in names}
    versions = numba.__version__, llvmlite.__version__, sys.version
    key = repr((sources_of(function), CPU_NAME, CPU_FEATURES, settings, versions))
    name = f"{TIER_NAME}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    home = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")

    def under(root: Path) -> Entry:
        return Entry(root, root / name / f"{source.stem}.{function.__name__}")

    yield under(Path(home, "queens"))
    with suppress(FileNotFoundError):  # raised if there is no writable temporary directory
        yield under(Path(tempfile.gettempdir(), f"queens-{_user()}"))


def _user() -> int:
    return os.getuid() if hasattr(os, "getuid") else 0
