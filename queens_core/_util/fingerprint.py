"""Hashing source code, to tell one version from another."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_fingerprint(folder: Path) -> str:
    """Return a hash, as 16 hexadecimal digits, of the contents of all importable Python files under a directory.

    Windows and Unix line endings give the same hash. The result is cached, so a process does not see later edits.
    """
    digest = hashlib.sha256()
    for file in sorted(folder.rglob("*.py")):
        # Skip files that cannot be imported, such as the .#problem.py that an editor or a file system may leave.
        if all(map(str.isidentifier, file.relative_to(folder).with_suffix("").parts)):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
