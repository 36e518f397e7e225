"""`open_run`, which is apart from `Run` so that importing the package loads neither NumPy nor Arrow."""

from __future__ import annotations

from typing import TYPE_CHECKING

from queens_jobs.model.options import Location

if TYPE_CHECKING:
    from queens_jobs.api.run import Run


def open_run(path: Location, *, partial: bool = False) -> Run:
    """Open a run that `enumerate_solutions`, `count`, `stats` or `merge` wrote, to read or query it.

    Parameters
    ----------
    path
        The run's directory, or its s3:// address.
    partial
        Whether to accept a shard or an unfinished run, and read its finished tasks. By default such a run is refused.
    """
    from queens_jobs.api.run import Run

    return Run(path, partial=partial)
