"""Counts against the OEIS, and sample row sets against the unreduced computation.

python benchmarks/large_counts.py --up-to 21 --check 24 25 26
"""

import argparse
import random
import time
from itertools import chain

import unreduced
from measure import machine, print_header, print_row, queens
from queens_core.colour_split.split import empty_board
from queens_core.colour_split.terms import terms
from queens_core.colour_split.units import new_numbering


def check_unit(n: int) -> None:
    """One random unit of work. A whole task would take hours without the reductions."""
    numbering = new_numbering(empty_board(n))
    unit = random.Random(n).choice(numbering.row_set_units)
    list(terms(new_numbering(empty_board(6)), range(1)))  # loads the kernel
    started = time.perf_counter()
    found = list(chain.from_iterable(terms(numbering, range(unit, unit + 1))))
    reduced = time.perf_counter()
    if any(value != unreduced.term(n, piece) for _, piece, value in found):
        raise SystemExit(f"n={n}: unit {unit} differs from the unreduced computation")
    times = f"{reduced - started:.2f}", f"{time.perf_counter() - reduced:.1f}"
    print_row(n, f"{unit:,}", len(found), f"{sum(term.value for term in found):,}", *times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--up-to", type=int, default=0)
    parser.add_argument("--check", type=int, nargs="*", default=[])
    arguments = parser.parse_args()
    print(machine())
    print_header("n", "Total", "Classes", "By size", "Agrees with the OEIS")
    for n in range(1, arguments.up_to + 1):
        found = queens("count", n, "--engine", "colour-split" if n % 2 else "rings").json
        print_row(n, *(found[key] for key in ("total", "unique", "orbits", "agrees_with_oeis")))
    print_header("n", "Unit", "Row sets", "Sum, equal both ways", "Seconds", "Unreduced")
    for n in arguments.check:
        check_unit(n)


if __name__ == "__main__":
    main()
