"""`status`: how far a run has come."""

import os
from collections.abc import Iterable

from queens_jobs.model.options import Location
from queens_jobs.model.results import Status


def status(path: Location | Iterable[Location]) -> Status:
    """Report how far a run has come, even while its job is still running.

    Parameters
    ----------
    path
        The run's directory, or its s3:// address. To add up the shards of one job, give a list of the shards, or the
        directory that holds them.
    """
    from queens_jobs.running.status import read_status
    from queens_jobs.storage.opening import open_store

    if isinstance(path, str | os.PathLike) or not isinstance(path, Iterable):
        return read_status([open_store(path)])
    return read_status(list(map(open_store, path)))
