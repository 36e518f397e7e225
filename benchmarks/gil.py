"""How long the process holds the GIL, as a share of its tasks' time. That limits how many threads can work at once.

    python benchmarks/gil.py enumerate 19

py-spy samples the real command, on one worker thread, twice: once only while the GIL is held, and once always. The
driver and the scheduler share the process with the tasks, so their time with the GIL counts too. Loading libraries and
kernels does not count, because a process does it once.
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
    """Count the samples that are inside a task, and the samples of the driver, the scheduler and Dask's worker."""
    found = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        stacks, command = Path(scratch, "stacks"), [QUEENS, *job, "--workers", 1, "--out", Path(scratch, "run")]
        measure(PY_SPY, "record", which, "--rate", RATE, "--format", "raw", "--output", stacks, "--", *command)
        for line in stacks.read_text().splitlines():
            if "_find_and_load" not in line and ";_compile (" not in line:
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
        f"{held['tasks'] / total:.1%} by the tasks, and {held['others'] / total:.1%} by the driver and Dask"
    )


if __name__ == "__main__":
    main()
