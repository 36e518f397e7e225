"""Serves row_sets.py. For each line "n first stop" it counts those units, and prints their sum and the seconds.

It also runs on the first release, where `terms` takes n and yields one term at a time.
"""

import sys
import time
from itertools import chain

from queens_core.colour_split import terms, units


def total(n: int, some: range) -> int:
    if hasattr(units, "new_numbering"):
        found = chain(*terms.terms(units.new_numbering(units.empty_board(n)), some))
    else:
        found = filter(None, terms.terms(n, some))
    return sum(term.value for term in found)


def main() -> None:
    total(6, range(5))  # loads the kernels
    for line in sys.stdin:
        n, first, stop = map(int, line.split())
        total(n, range(0))  # numbers the units
        started = time.perf_counter()
        print(total(n, range(first, stop)), time.perf_counter() - started, flush=True)


if __name__ == "__main__":
    main()
