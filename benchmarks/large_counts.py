"""Counts against the OEIS, and sample tasks against the unreduced computation.

python benchmarks/large_counts.py --up-to 21 --check 24 28
"""

import argparse
import random
import time
from itertools import pairwise

import unreduced
from measure import machine, print_header, print_row, queens
from queens_core.colour_split.split import empty_board
from queens_core.colour_split.terms import load_kernels
from queens_core.colour_split.units import new_numbering
from queens_core.puzzle import Puzzle
from queens_jobs.methods import make_job
from queens_jobs.methods.colour_split import METHOD
from queens_jobs.model.job import MAX_TASKS
from queens_jobs.running.tasks import all_terms


def check_task(n: int) -> None:
    """One random task. Past n=24 a row set takes seconds, so it is a short task from the plan with the most."""
    plan = METHOD.cut(make_job("count", Puzzle(n), tasks=MAX_TASKS if n > 24 else None))
    starts = [start for (start,) in plan.starts[1:] if start in new_numbering(empty_board(n)).row_set_units]
    short = [index for index, (start, stop) in enumerate(pairwise(starts), 1) if n <= 24 or stop - start <= 4]
    task = plan.task(random.Random(n).choice(short))
    load_kernels(squares=False)
    started = time.perf_counter()
    found = all_terms(METHOD.compute(task, None))
    reduced = time.perf_counter()
    if any(value != unreduced.term(n, piece) for _, piece, value in found):
        raise SystemExit(f"n={n}: {task} differs from the unreduced computation")
    times = f"{reduced - started:.1f}", f"{time.perf_counter() - reduced:.1f}"
    print_row(n, f"{task.index:,} of {len(plan):,}", len(found), f"{sum(term.value for term in found):,}", *times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--up-to", type=int, default=0)
    parser.add_argument("--check", type=int, nargs="*", default=[])
    arguments = parser.parse_args()
    print(machine())
    print_header("n", "Total", "Classes", "By size", "Agrees with the OEIS")
    for n in range(1, arguments.up_to + 1):
        found = queens("count", n, "--engine", "colour-split").json
        print_row(n, *(found[key] for key in ("total", "unique", "orbits", "agrees_with_oeis")))
    print_header("n", "Task", "Row sets", "Sum, equal both ways", "Seconds", "Unreduced")
    for n in arguments.check:
        check_task(n)


if __name__ == "__main__":
    main()
