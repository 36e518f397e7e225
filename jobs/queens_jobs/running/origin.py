"""Describe a task's origin: the release, source fingerprint, CPU, engine and tier that computed the task."""

import platform
import re
from functools import cache
from pathlib import Path

import queens_core
from queens_core.backtracking.engines import choose_engine, default_engine
from queens_core.backtracking.engines.interface import PlainEngine
from queens_core.util.lazy import Library
from queens_jobs.methods import BACKTRACK
from queens_jobs.model.job import Job
from queens_jobs.model.provenance import Origin
from queens_jobs.running.worker import fingerprint

_tiers = Library("queens_core.simd.tiers")


def origin_of(job: Job, engine: str | None) -> Origin:
    """Return the origin to record for a task of `job` that runs in this process."""
    if job.method == BACKTRACK:
        engine = engine or default_engine(job.problem.n)
        is_compiled = not isinstance(choose_engine(engine, job.problem.n), PlainEngine)
    else:
        engine, is_compiled = job.method, True
    tier = _tiers.TIER_NAME if is_compiled else None
    return Origin(queens_core.__version__, fingerprint(), _cpu_model(), engine, tier)


@cache
def _cpu_model() -> str:
    """Return the CPU's model name, from /proc/cpuinfo on Linux, where `platform` gives only the architecture."""
    listing = Path("/proc/cpuinfo")
    if listing.exists() and (model := re.search(r"^model name\s*: (.+)", listing.read_text(), re.MULTILINE)):
        return model[1].strip()
    return platform.processor() or platform.machine()
