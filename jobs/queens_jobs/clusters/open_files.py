"""Let a driver open as many files as its scheduler needs. Each worker process keeps several connections to it."""

import os

from queens_core.problem import InputError
from queens_core.util.lazy import Library

_OWN_FILES, _FILES_EACH = 100, 8  # a worker process was measured to take 6 or 7
_resource = Library("resource")  # only POSIX has it


def allow_files_for(processes: int) -> None:
    """Raise this process's soft limit on open files, which is often 1024."""
    if os.name != "posix":
        return
    needed = _OWN_FILES + _FILES_EACH * processes
    limits = _resource.getrlimit(_resource.RLIMIT_NOFILE)
    soft, hard = (2 * needed if limit == _resource.RLIM_INFINITY else limit for limit in limits)
    if hard < needed:
        raise InputError(
            f"{processes:,} worker processes need {needed:,} open files in the driver, and its hard limit "
            f"(ulimit -Hn) is {hard:,}. Use fewer workers or processes, or have the limit raised"
        )
    if soft < (wanted := min(2 * needed, hard)):  # new workers may join before the old ones have left
        _resource.setrlimit(_resource.RLIMIT_NOFILE, (wanted, limits[1]))
