"""Telling one version of the source from another."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(folder.rglob("*.py")):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
