"""Counts against the OEIS, sample tasks against the unreduced computation, and a forecast of core-hours.

python benchmarks/large_counts.py --up-to 21 --check 24 28 --forecast 24 25 26 27 28
"""

import argparse
import random
import time
from itertools import pairwise
from statistics import mean, stdev

import unreduced
from measure import machine, print_header, print_row, queens
from queens_core.colour_split import model, units
from queens_core.colour_split.terms import terms
from queens_core.puzzle import Puzzle
from queens_jobs.planning.job import COLOUR_SPLIT, MAX_TASKS, count_job
from queens_jobs.planning.planner import make_plan, nominal_seconds
from queens_jobs.running.sums import task_terms


def check_task(n: int) -> None:
    """One random task. Past n=24 a row set takes seconds, so it is a short task from the plan with the most."""
    plan = make_plan(count_job(Puzzle(n), None, None, MAX_TASKS if n > 24 else None))
    starts = [start for (start,) in plan.starts[1:] if start < units.row_set_units(n)]
    short = [index for index, (start, stop) in enumerate(pairwise(starts), 1) if n <= 24 or stop - start <= 4]
    task = plan.task(random.Random(n).choice(short))
    started = time.perf_counter()
    found = task_terms(task, COLOUR_SPLIT)
    reduced = time.perf_counter()
    if any(value != unreduced.term(n, piece) for _, piece, value in found):
        raise SystemExit(f"n={n}: {task} differs from the unreduced computation")
    times = f"{reduced - started:.1f}", f"{time.perf_counter() - reduced:.1f}"
    print_row(n, f"{task.index:,} of {len(plan):,}", len(found), f"{sum(term.value for term in found):,}", *times)


def forecast(n: int, budget: float) -> None:
    """Units are drawn in proportion to their modelled cost, so each gives an estimate of the whole."""
    bands, draw, estimates = units.bands(n), random.Random(n), []
    whole, costs = (
        nominal_seconds(count_job(Puzzle(n), None, None, None)),
        [b.unit_seconds * len(b.units) for b in bands],
    )
    deadline = time.perf_counter() + budget
    while len(estimates) < 5 or time.perf_counter() < deadline:
        band = draw.choices(bands, costs)[0]
        unit, started = draw.choice(band.units), time.perf_counter()
        list(terms(n, range(unit, unit + 1)))
        estimates.append((time.perf_counter() - started) / band.unit_seconds * whole / 3600)
    error = stdev(estimates) / len(estimates) ** 0.5 / mean(estimates)
    print_row(n, f"{mean(estimates):,.0f}", f"{error:.0%}", len(estimates), f"{model.memory_bytes(n) / 1e6:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--up-to", type=int, default=0)
    parser.add_argument("--check", type=int, nargs="*", default=[])
    parser.add_argument("--forecast", type=int, nargs="*", default=[])
    parser.add_argument("--seconds", type=float, default=30, help="of sampling for each forecast")
    arguments = parser.parse_args()
    print(machine())
    print_header("n", "Total", "Classes", "By size", "Agrees with the OEIS")
    for n in range(1, arguments.up_to + 1):
        found = queens("count", n, "--engine", COLOUR_SPLIT).json
        print_row(n, *(found[key] for key in ("total", "unique", "orbits", "agrees_with_oeis")))
    print_header("n", "Task", "Row sets", "Sum, equal both ways", "Seconds", "Unreduced")
    for n in arguments.check:
        check_task(n)
    print_header("n", "Core-hours, forecast", "Standard error", "Samples", "MB a thread")
    for n in arguments.forecast:
        forecast(n, arguments.seconds)


if __name__ == "__main__":
    main()
