"""The number of cores and the amount of memory that this process may use.

A batch system sets its limits on the job's own cgroup, or on a parent of that cgroup. Dask and DuckDB read only the
root cgroup, so they would assume that they have the whole node.
"""

import os
from collections.abc import Iterator
from math import ceil
from pathlib import PurePosixPath

import psutil

_CGROUPS = "/sys/fs/cgroup"


def usable_cores() -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _cgroups("cpu"):
        # cgroup v2 has "QUOTA PERIOD" in one file, and v1 has a file for each number. If there is no limit, the quota
        # is "max" or -1, which `_numbers` skips.
        times = _numbers(f"{group}/cpu.max") or _numbers(f"{group}/cpu.cfs_quota_us", f"{group}/cpu.cfs_period_us")
        if len(times) == 2:
            limits.append(ceil(times[0] / times[1]))
    return min(limits)


def usable_memory() -> int:
    """Return the number of bytes that this process may use."""
    limits = [psutil.virtual_memory().total]
    for group in _cgroups("memory"):
        limits += _numbers(f"{group}/memory.max", f"{group}/memory.high", f"{group}/memory.limit_in_bytes")
    # Slurm may enforce a job's memory without a cgroup. It counts in MiB, and 0 means the whole node.
    each_cpu = _variable("SLURM_MEM_PER_CPU") * _variable("SLURM_CPUS_ON_NODE")
    if mebibytes := _variable("SLURM_MEM_PER_NODE") or each_cpu:
        limits.append(mebibytes << 20)
    return min(limits)


def _cgroups(controller: str) -> Iterator[str]:
    """Yield the directory of this process's cgroup for a controller such as "cpu", and those of all its parents."""
    for line in _text("/proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 names no controllers
            # The kernel may list "cpuacct,cpu" for the directory "cpu,cpuacct", to which "cpu" is a link.
            mounts = {controllers, ",".join(sorted(controllers.split(","))), controller} if controllers else {""}
            own = PurePosixPath(path.lstrip("/"))
            yield from (str(PurePosixPath(_CGROUPS, mount, group)) for mount in mounts for group in (own, *own.parents))


def _text(path: str) -> str:
    try:
        with open(path) as file:
            return file.read()
    except OSError:
        return ""


def _numbers(*paths: str) -> list[int]:
    return [int(word) for path in paths for word in _text(path).split() if word.isdecimal()]


def _variable(name: str) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else 0
