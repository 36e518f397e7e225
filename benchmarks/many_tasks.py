"""The cost of a task, and the driver's memory, as the plan grows.

    python benchmarks/many_tasks.py 10000 100000

The tasks are those of n=14 with `--all`, a few rows each. Scheduler and worker are inside the measured process.
"""

import sys
import tempfile

from measure import machine, print_header, print_row, queens


def main() -> None:
    print(machine())
    queens("plan", 14)  # compiles, if this machine has not yet
    print_header("Tasks", "Seconds", "ms a task", "Peak MB", "`status` s")
    for tasks in map(int, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch:
            run = queens("enumerate", 14, "--all", "--tasks", tasks, "--out", scratch)
            status = queens("status", scratch)
        done = status.json["tasks_done"]
        print_row(
            f"{done:,}",
            f"{run.seconds:.0f}",
            f"{1000 * run.seconds / done:.1f}",
            f"{run.peak_mb:.0f}",
            f"{status.seconds:.1f}",
        )


if __name__ == "__main__":
    main()
