"""Time a fixed sample of the row sets of boards too large to count here, and forecast the whole count from it.

    python benchmarks/row_sets.py 24 25 26 27 28 29 30
    python benchmarks/row_sets.py 24 26 --strata 12 --beside OTHER_VENV/bin/python

The planned work of a count is cut into equal strata, and a seeded pair of short runs is drawn from each. A run's time
is divided by its chance of being drawn, so a poor cost model can widen the error, but cannot bias the forecast. The
spread within the pairs gives the standard error.
A run also builds its band's lists, which a real task does more rarely, so a forecast errs on the high side.
Another release takes turns with this one on each run. Where both use one method, they must find the same sums.
"""

import argparse
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from measure import machine, print_header, print_row
from queens_core.problem import Problem
from queens_jobs.methods import make_job, method_of


class Timing(NamedTuple):
    method: str
    total: int
    seconds: float
    forecast: float  # the seconds of a whole count at this pace


Timer = Callable[[int, float], Timing]


@contextmanager
def timer(python: str) -> Iterator[Timer]:
    """Counts with the release that this Python has installed."""
    command = [python, Path(__file__).with_name("unit_timer.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def time_run(n: int, position: float) -> Timing:
            print(n, position, file=process.stdin, flush=True)
            method, total, seconds, forecast = process.stdout.readline().split()
            return Timing(method, int(total), float(seconds), float(forecast))

        yield time_run


def time_in_turn(n: int, position: float, timers: list[Timer]) -> list[Timing]:
    ours, *others = timings = [time_run(n, position) for time_run in timers]
    if any(other.method == ours.method and other.total != ours.total for other in others):
        raise SystemExit(f"n={n}: the releases differ at {position}: {timings}")
    return timings


def core_hours(timings: tuple[Timing, ...]) -> tuple[float, float]:
    """The forecast, and its relative standard error."""
    hours = np.array([timing.forecast for timing in timings]) / 3600
    return hours.mean(), np.linalg.norm(hours[0::2] - hours[1::2]) / hours.sum()


def hours_text(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 100 else f"{hours:.3g}"


def report(n: int, strata: int, timers: list[Timer]) -> None:
    draw, job = random.Random(n), make_job("count", Problem(n), tasks=1)
    positions = [(stratum + draw.random()) / strata for stratum in range(strata) for _ in "ab"]
    ours, *others = zip(*(time_in_turn(n, position, timers) for position in positions), strict=True)
    (hours, error), memory = core_hours(ours), method_of(job).memory(method_of(job).cut(job))
    seconds = sum(timing.seconds for timing in ours)
    cells = [n, job.method, len(ours), f"{seconds:.0f}", hours_text(hours), f"{error:.0%}", memory // 10**6]
    for other_hours, other_error in map(core_hours, others):
        cells += [hours_text(other_hours), f"{other_error:.0%}", f"{other_hours / hours:.2f}"]
    print_row(*cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="+", choices=range(18, 31))
    parser.add_argument("--strata", type=int, default=24)
    parser.add_argument("--beside", metavar="PYTHON", help="one that has another release installed")
    arguments = parser.parse_args()
    pythons = [sys.executable]
    names = ["n", "Method", "Runs", "Seconds", "Core-hours, forecast", "Standard error", "MB a thread"]
    if arguments.beside:
        pythons.append(arguments.beside)
        names += ["The other's core-hours", "Standard error", "Ratio"]
    print(machine())
    print_header(*names)
    with ExitStack() as stack:
        timers = [stack.enter_context(timer(python)) for python in pythons]
        for n in arguments.sizes:
            report(n, arguments.strata, timers)


if __name__ == "__main__":
    main()
