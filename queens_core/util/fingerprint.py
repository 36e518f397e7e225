"""Hashing source code, to tell one version from another."""

import hashlib
from functools import cache
from pathlib import Path


def current_fingerprint(path: Path) -> str:
    """Return a hash, as 16 hexadecimal digits, of a Python file, or of all importable ones under a directory.

    Windows and Unix line endings give the same hash.
    """
    digest = hashlib.sha256()
    for file in [path] if path.suffix == ".py" else sorted(path.rglob("*.py")):
        # Skip files that cannot be imported, such as the .#problem.py that an editor or a file system may leave.
        if file == path or all(map(str.isidentifier, file.relative_to(path).with_suffix("").parts)):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@cache
def source_fingerprint(path: Path) -> str:
    """Return the fingerprint that `path` had at the first call. Call this on import, to describe the loaded code."""
    return current_fingerprint(path)
