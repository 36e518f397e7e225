"""How long a worker process holds the GIL, as a share of its tasks' time. That limits the threads that it can use.

    python benchmarks/gil.py enumerate 19

py-spy samples the real command, with two worker processes of one thread each, twice: once only while the GIL is held,
and once always. Loading libraries and kernels does not count, because a process does it once.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import QUEENS, machine, measure

PY_SPY = Path(sys.executable).with_name("py-spy")
ENOUGH_SAMPLES = 8000
RATE = 100  # at a higher rate py-spy falls behind, and then samples one moment many times


def samples(which: str, job: list[str]) -> Counter[str]:
    """Count the workers' samples that are inside a task, and their other samples."""
    found = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        stacks, cluster = Path(scratch, "stacks"), Path(scratch, "local.toml")
        cluster.write_text('type = "local"\nworkers = 2\nprocesses = 2\n')
        command = QUEENS, *job, "--cluster", cluster, "--out", Path(scratch, "run")
        how = which, "--subprocesses", "--rate", RATE, "--format", "raw", "--output", stacks
        measure(PY_SPY, "record", *how, "--", *command)
        for line in stacks.read_text().splitlines():
            if "worker_main" in line and "_find_and_load" not in line and ";_compile (" not in line:
                found["tasks" if ";perform_and_publish (" in line else "others"] += int(line.split()[-1])
    return found


def main() -> None:
    job = sys.argv[1:]
    held, total = Counter[str](), 0
    while total < ENOUGH_SAMPLES:
        held += samples("--gil", job)
        total += samples("--idle", job)["tasks"]
    print(machine())
    print(
        f"{' '.join(job)}: the GIL is held for {held.total() / total:.1%} of the tasks' time ({total} samples): "
        f"{held['tasks'] / total:.1%} by the tasks, and {held['others'] / total:.1%} by Dask"
    )


if __name__ == "__main__":
    main()
