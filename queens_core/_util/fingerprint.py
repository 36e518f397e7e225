"""Telling one version of the source from another."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(folder.rglob("*.py")):
        # Editors and file systems leave such names as .#puzzle.py, which nothing can import.
        if all(map(str.isidentifier, file.relative_to(folder).with_suffix("").parts)):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
