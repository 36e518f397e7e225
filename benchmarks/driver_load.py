"""Measure the CPU time that the driver and its scheduler spend on each task, and forecast the cores that they can feed.

    python benchmarks/driver_load.py

The job has thousands of tiny tasks, and several worker processes, so the measured process does nothing else. The cost
of a task is the difference between two sizes of the job, which leaves out starting and stopping.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import machine, measure, print_header, print_row, queens

SIZES, ROUNDS, BUSY = (2000, 12_000), 3, 0.9
CLUSTER_FILE = 'type = "local"\nworkers = 64\nprocesses = 4\n'
# This prints the CPU seconds of all the threads of the driver's process, without those of the workers.
DRIVER = """
import sys, time, queens_jobs
from queens_jobs.cli.main import main
main()
print(time.process_time())
"""


def driver_seconds(job: tuple[object, ...], tasks: int) -> tuple[int, float]:
    """Return the number of tasks that the job really had, and the driver's CPU time."""
    with tempfile.TemporaryDirectory() as scratch:
        run, cluster = Path(scratch, "run"), Path(scratch, "local.toml")
        cluster.write_text(CLUSTER_FILE)
        ran = measure(sys.executable, "-c", DRIVER, *job, "--tasks", tasks, "--out", run, "--cluster", cluster)
        return queens("status", run).json["tasks"], float(ran.output.split()[-1])


def seconds_for_each_task(job: tuple[object, ...]) -> float:
    costs = []
    for _ in range(ROUNDS):
        (few, short), (many, long) = (driver_seconds(job, tasks) for tasks in SIZES)
        costs.append((long - short) / (many - few))
    return median(costs)


def main() -> None:
    print(machine())
    print_header("Job", "Tasks", "Seconds a task", "Driver's ms a task", f"Forecast: cores {BUSY:.0%} busy")
    for small, large in ((("enumerate", 14, "--all"), (21,)), (("count", 20), (26, "--count"))):
        cost, plan = seconds_for_each_task(small), queens("plan", *large).json
        length = 3600 * plan["core_hours"] / plan["tasks"]
        cells = f"{plan['tasks']:,}", f"{length:.1f}", f"{1000 * cost:.2f}", f"{length / cost / BUSY:,.0f}"
        print_row(f"{small[0]} {large[0]}", *cells)


if __name__ == "__main__":
    main()
