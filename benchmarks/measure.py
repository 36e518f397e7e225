"""Time a whole process, and print a Markdown table. The benchmarks share these functions."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

QUEENS = str(Path(sys.executable).with_name("queens"))
_X86_CPUS = {"avx2": ("znver3", "+avx2,-avx512f,-sse4a"), "simd128": ("nehalem", "+ssse3"), "portable": ("generic", "")}


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float
    output: str

    @property
    def json(self) -> dict:
        return json.loads(self.output)


def measure(*command: object, env: dict[str, str] | None = None) -> Measured:
    """Run a command, and return its wall time, peak memory and standard output. Exit if the command fails.

    `env` adds to the environment. A local cluster runs inside the driver's process, so the peak memory of that process
    covers the whole job.
    """
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=messages, env=os.environ | (env or {})
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            sys.exit(f"{command} ended with {process.returncode}:\n{messages.read()}")
        return Measured(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, output.read())


def queens(*arguments: object) -> Measured:
    """Run the `queens` command with these arguments and `--json`, and return its measurements."""
    return measure(QUEENS, *arguments, "--json")


def tier_settings(tier: str) -> dict[str, str]:
    """Return the environment that chooses a tier, and compiles for a CPU that has no better one."""
    if platform.machine() != "x86_64" or tier not in _X86_CPUS:
        return {"QUEENS_TIER": tier}
    return {"QUEENS_TIER": tier, "NUMBA_CPU_NAME": _X86_CPUS[tier][0], "NUMBA_CPU_FEATURES": _X86_CPUS[tier][1]}


def machine() -> str:
    """Return a line that describes this machine: its CPU model, the kernels' tier, and the number of cores."""
    tier = measure(sys.executable, "-c", "from queens_core.simd.tiers import *; print(f'{CPU_NAME}, tier {TIER_NAME}')")
    info = Path("/proc/cpuinfo")
    model = re.search("model name.*: (.*)", info.read_text()) if info.exists() else None
    return f"{model[1] if model else platform.processor()} ({tier.output.strip()}), {os.cpu_count()} cores"


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
