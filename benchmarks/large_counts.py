"""Count the solutions for every board size up to a limit, and compare the counts with the OEIS.

python benchmarks/large_counts.py --up-to 21
"""

import argparse

from measure import machine, print_header, print_row, queens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--up-to", type=int, default=20)
    arguments = parser.parse_args()
    print(machine())
    print_header("n", "Total", "Classes", "By size", "Agrees with the OEIS")
    for n in range(1, arguments.up_to + 1):
        found = queens("count", n, "--engine", "rings" if n % 2 == 0 else "chains" if n >= 5 else "colour-split").json
        print_row(n, *(found[key] for key in ("total", "unique", "orbits", "agrees_with_oeis")))


if __name__ == "__main__":
    main()
