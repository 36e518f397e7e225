"""Time the commands and methods that read a finished run. Each step runs in a separate process.

python benchmarks/analysis.py runs/18
"""

import sys
import time
from statistics import median

from measure import machine, measure, print_header, print_row, queens
from queens_jobs import open_run


def lookups(path: str) -> str:
    """Time `lookup` on 200 random solutions of a run, and return the median and the slowest time as text."""
    run, times = open_run(path), []
    for board in run.sample(200, seed=1):
        started = time.perf_counter()
        if run.lookup(board) is None:
            sys.exit(f"{board} was not found")
        times.append(1000 * (time.perf_counter() - started))
    return f"{median(times):.0f} ms (the slowest of 200: {max(times):.0f} ms)"


def expansion(path: str) -> str:
    """Time reading every solution of a run with `batches(expand=True)`, and return the rate as text."""
    run, started = open_run(path), time.perf_counter()
    boards = sum(map(len, run.batches(expand=True)))
    if boards != run.summary.total:
        sys.exit(f"the batches held {boards:,} boards")
    return f"{boards / (time.perf_counter() - started) / 1e6:.0f} million boards a second"


STEPS = {"`lookup`, once open": lookups, "`batches(expand=True)`": expansion}


def main() -> None:
    path, *step = sys.argv[1:]
    if step:
        print(STEPS[step[0]](path))
        return
    print(machine())
    print_header("Step", "Result", "Peak MB")
    # Do not open the run in this process, because a child process starts with the peak memory of its parent.
    near_the_end = int(queens("status", path).json["rows"]) - 1
    for command, *flags in (
        ("stats", "--workers", 2),
        ("sample", "-k", 1000, "--seed", 1),
        ("sample", "-k", 1_000_000, "--seed", 1),
        ("stats", "--queen", "11,3", "--workers", 2),
        ("sql", "SELECT count(*) FROM solutions WHERE q11 = 3"),
        ("show", "--offset", near_the_end),
    ):
        result = queens(command, path, *flags)
        print_row(f"`{command} {' '.join(map(str, flags))}`", f"{result.seconds:.1f} s", f"{result.peak_mb:.0f}")
    for name in STEPS:
        result = measure(sys.executable, __file__, path, name)
        print_row(name, result.output.strip(), f"{result.peak_mb:.0f}")


if __name__ == "__main__":
    main()
