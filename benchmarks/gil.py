"""The share of a task's time in which it holds the GIL. Workers are threads, so that limits how many can work at once.

    python benchmarks/gil.py enumerate 18

py-spy samples the real command twice: once only while the GIL is held, and once always. Only samples inside a task
count, but for loading libraries and kernels, which a worker does once.
"""

import sys
import tempfile
from pathlib import Path

from measure import QUEENS, machine, measure

PY_SPY = Path(sys.executable).with_name("py-spy")
RATE, ROUNDS = 100, 8  # at a higher rate py-spy falls behind, and then samples one moment many times


def samples_in_tasks(which: str, job: list[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        stacks, command = Path(scratch, "stacks"), [QUEENS, *job, "--workers", 1, "--out", Path(scratch, "run")]
        measure(PY_SPY, "record", which, "--rate", RATE, "--format", "raw", "--output", stacks, "--", *command)
        return sum(
            int(line.split()[-1])
            for line in stacks.read_text().splitlines()
            if ";perform_and_publish (" in line and "_find_and_load" not in line and ";_compile (" not in line
        )


def main() -> None:
    job = sys.argv[1:]
    held = total = 0
    for _ in range(ROUNDS):
        held += samples_in_tasks("--gil", job)
        total += samples_in_tasks("--idle", job)
    print(machine())
    print(f"{' '.join(job)}: a task holds the GIL for {held / total:.1%} of its time ({held} of {total} samples)")


if __name__ == "__main__":
    main()
