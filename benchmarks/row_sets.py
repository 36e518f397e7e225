"""Time a fixed sample of the row sets of boards too large to count here, and forecast the whole count from it.

    python benchmarks/row_sets.py 24 25 26 27 28 29 30
    python benchmarks/row_sets.py 24 26 28 --strata 12 --beside OTHER_VENV/bin/python

The planned work of a count is cut into equal strata, and two seeded units are drawn from each. A unit's time is
divided by its chance of being drawn, so a poor cost model can widen the error, but cannot bias the forecast. The
spread within the pairs gives the standard error. A timed stretch also builds its band's lists, which a real task does
more rarely, so a forecast errs on the high side.

With --beside, another release takes turns with this one on the same units, and must find the same sums. The ratio of
their times is far more precise than either forecast, because a slow unit is slow for both.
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
from queens_core.colour_split.chains import chain_row_sets
from queens_core.problem import Problem
from queens_jobs.methods import make_job, method_of
from unit_timer import numbering_for, stretch_at


class Timing(NamedTuple):
    total: int
    seconds: float
    unit_seconds: float


Timer = Callable[[int, int], Timing]


@contextmanager
def timer(python: str) -> Iterator[Timer]:
    """Start a process that times units with the release that this Python has installed."""
    command = [python, Path(__file__).with_name("unit_timer.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def time_unit(n: int, unit: int) -> Timing:
            some = stretch_at(numbering := numbering_for(n), unit)
            chained = [len(some), *chain_row_sets(numbering, some)] if n % 2 else []
            print(n, unit, *chained, file=process.stdin, flush=True)
            total, seconds, unit_seconds = process.stdout.readline().split()
            return Timing(int(total), float(seconds), float(unit_seconds))

        yield time_unit


def drawn_units(n: int, strata: int) -> Iterator[tuple[int, float]]:
    """Yield two units from each stratum, each with the chance that a random point of the planned work falls in it."""
    draw, numbering = random.Random(n), numbering_for(n)
    shares = np.array(numbering.band_seconds(False))
    shares /= shares.sum()
    for stratum in np.repeat(range(strata), 2):
        band = np.searchsorted(np.cumsum(shares), (stratum + draw.random()) / strata)
        units = numbering.bands[band].units
        yield draw.choice(units), shares[band] / len(units)


def time_in_turn(n: int, unit: int, timers: list[Timer]) -> list[Timing]:
    timings = [time_unit(n, unit) for time_unit in timers]
    if len({timing.total for timing in timings}) > 1:
        raise SystemExit(f"n={n}: the releases differ at unit {unit}: {timings}")
    return timings


def error_of_sum(values: np.ndarray) -> float:
    """Return the standard error of the sum of values that come in pairs, one pair from each stratum."""
    return float(np.linalg.norm(values[0::2] - values[1::2]))


def hours_text(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 100 else f"{hours:.3g}"


def report(n: int, strata: int, timers: list[Timer]) -> None:
    job, (units, chances) = (
        make_job("count", Problem(n), engine="chains" if n % 2 else "rings", tasks=1),
        zip(*drawn_units(n, strata), strict=True),
    )
    timings = [time_in_turn(n, unit, timers) for unit in units]
    ours, *others = np.array([[timing.unit_seconds for timing in row] for row in timings]).T / chances / 3600
    seconds, memory = sum(row[0].seconds for row in timings), method_of(job).memory(method_of(job).cut(job))
    cells = [n, job.method, len(ours), f"{seconds:.0f}", hours_text(ours.mean())]
    cells += [f"{error_of_sum(ours) / ours.sum():.0%}", memory // 10**6]
    for other in others:
        ratio = other.sum() / ours.sum()
        cells += [hours_text(other.mean()), f"{ratio:.2f}", f"{error_of_sum(other - ratio * ours) / other.sum():.1%}"]
    print_row(*cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="+", choices=range(18, 31))
    parser.add_argument("--strata", type=int, default=24)
    parser.add_argument("--beside", metavar="PYTHON", help="a Python that has another release installed")
    arguments = parser.parse_args()
    if arguments.beside and any(n % 2 and n < 25 for n in arguments.sizes):
        parser.error("row sets of an odd n under 25 share their lists, so compare whole counts with beside_commit.py")
    pythons = [sys.executable]
    names = ["n", "Method", "Samples", "Seconds", "Core-hours, forecast", "Standard error", "MB a thread"]
    if arguments.beside:
        pythons.append(arguments.beside)
        names += ["The other's core-hours", "Ratio", "Standard error"]
    print(machine())
    print_header(*names)
    with ExitStack() as stack:
        timers = [stack.enter_context(timer(python)) for python in pythons]
        for n in arguments.sizes:
            report(n, arguments.strata, timers)


if __name__ == "__main__":
    main()
