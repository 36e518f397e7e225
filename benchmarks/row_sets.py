"""Time a fixed sample of the row sets of boards too large to count here, and forecast the whole count from it.

    python benchmarks/row_sets.py 24 25 26 27 28 29
    python benchmarks/row_sets.py 24 26 27 28 --strata 6 --beside OTHER_VENV/bin/python

The units of a count are cut into equal strata, and a seeded pair of short runs is drawn from each. So every row set
is as likely as any other, whatever the cost model says, and the spread within the pairs gives the standard error.
A run also builds its band's lists, which a real task does more rarely, so a forecast errs on the high side.
Another release takes turns with this one on each run, and must find the same sums.
"""

import argparse
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from measure import machine, print_header, print_row
from queens_core.colour_split.model import memory_bytes
from queens_core.colour_split.split import empty_board
from queens_core.colour_split.units import new_numbering

RUN_LENGTHS = {24: 8, 25: 8, 26: 4, 27: 2}  # in units; on a larger board, one


class Timing(NamedTuple):
    total: int
    seconds: float


Timer = Callable[[int, range], Timing]


@contextmanager
def timer(python: str) -> Iterator[Timer]:
    """Counts with the release that this Python has installed."""
    command = [python, Path(__file__).with_name("unit_timer.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def time_run(n: int, run: range) -> Timing:
            print(n, run.start, run.stop, file=process.stdin, flush=True)
            total, seconds = process.stdout.readline().split()
            return Timing(int(total), float(seconds))

        yield time_run


def sample(n: int, units: int, strata: int) -> list[range]:
    draw, length = random.Random(n), RUN_LENGTHS.get(n, 1)
    starts = (int((stratum + draw.random()) / strata * (units - length)) for stratum in range(strata) for _ in "ab")
    return [range(start, start + length) for start in starts]


def time_in_turn(n: int, run: range, timers: list[Timer]) -> list[float]:
    timings = [time_run(n, run) for time_run in timers]
    if len({timing.total for timing in timings}) > 1:
        raise SystemExit(f"n={n}: the releases differ on {run}: {timings}")
    return [timing.seconds for timing in timings]


def report(n: int, strata: int, timers: list[Timer]) -> None:
    numbering = new_numbering(empty_board(n))
    units = len(numbering.row_set_units)
    runs = sample(n, units, strata)
    ours, *others = np.transpose([time_in_turn(n, run, timers) for run in runs])
    hours = ours.mean() * units / len(runs[0]) / 3600
    error = np.linalg.norm(ours[0::2] - ours[1::2]) / ours.sum()
    memory = memory_bytes(numbering.split, numbering.band_height, squares=False)
    cells = [
        n,
        len(runs),
        f"{ours.sum():.1f}",
        f"{hours:,.{1 if hours < 100 else 0}f}",
        f"{error:.0%}",
        memory // 10**6,
    ]
    for other in others:
        cells += [f"{other.sum():.1f}", f"{other.sum() / ours.sum():.2f}", f"{median(other / ours):.2f}"]
    print_row(*cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--strata", type=int, default=24)
    parser.add_argument("--beside", metavar="PYTHON", help="one that has another release installed")
    arguments = parser.parse_args()
    pythons, names = [sys.executable], ["n", "Runs", "Seconds", "Core-hours, forecast", "Standard error", "MB a thread"]
    if arguments.beside:
        pythons.append(arguments.beside)
        names += ["The other's seconds", "Ratio of the sums", "Median ratio"]
    print(machine())
    print_header(*names)
    with ExitStack() as stack:
        timers = [stack.enter_context(timer(python)) for python in pythons]
        for n in arguments.sizes:
            report(n, arguments.strata, timers)


if __name__ == "__main__":
    main()
