"""Measure the time per task and the driver's peak memory as the number of tasks grows.

    python benchmarks/many_tasks.py 10000 100000

The job is `enumerate 14 --all`, so each task finds only a few rows. The Dask scheduler and the worker run inside the
measured process.
"""

import sys
import tempfile

from measure import machine, print_header, print_row, queens


def main() -> None:
    print(machine())
    queens("plan", 14)  # Compile the kernels now, unless they are already cached.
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
