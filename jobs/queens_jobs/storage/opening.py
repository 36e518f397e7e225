"""Turn the path or address that the user gave into a store."""

import os
import re
from pathlib import Path

from queens_core.problem import InputError
from queens_jobs.model.options import Location
from queens_jobs.storage.object_store import ObjectStore
from queens_jobs.storage.stores import LocalStore, Store


def open_store(location: Location) -> Store:
    """Return the store for a path, or an address such as `s3://bucket/run`. The directory need not exist."""
    if not isinstance(location, str | os.PathLike):
        raise InputError(f"a run directory is a path, not {location!r}")
    text = os.fspath(location)
    if not text:
        raise InputError("the run directory has an empty name")
    if "://" in text and not text.startswith("file://"):
        return ObjectStore.from_uri(text)
    # The path is made absolute, because a worker may have a different working directory.
    root = os.path.abspath(os.path.expanduser(text.removeprefix("file://")))
    if re.search("[\\x00\\ud800-\\udfff]", root):  # Python decodes bytes that are not UTF-8 as surrogates
        raise InputError(
            f"the path {root!a} is not UTF-8 text, so Parquet readers cannot open it; rename the directory"
        )
    return LocalStore(Path(root))
