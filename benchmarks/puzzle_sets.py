"""Time making puzzles on one worker, in alternation with `enumerate 18`. Then time scoring one answer per puzzle.

python benchmarks/puzzle_sets.py 20 100000 1000000 --rounds 3
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import QUEENS, machine, measure, print_header, print_row, queens

RENAME = """
import sys, pyarrow.parquet as pq
pq.write_table(pq.read_table(sys.argv[1], columns=["id", "solution"]).rename_columns(["id", "answer"]), sys.argv[2])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("n", type=int)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    print(machine())
    print_header("Puzzles", "Seconds", "Peak MB", "Ratio to `enumerate 18`", "`score` seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as scratch:
        puzzles, answers, run = (Path(scratch, name) for name in ("puzzles.parquet", "answers.parquet", "run"))
        one_worker = "--workers", 1
        measure(QUEENS, "puzzles", asked.n)  # This command and the next compile the kernels before timing begins.
        queens("enumerate", 12, "--out", run)
        for k in asked.sizes:
            made, ratios = [], []
            for _ in range(asked.rounds):
                made.append(measure(QUEENS, "puzzles", asked.n, "-k", k, "--seed", 1, "--to", puzzles, *one_worker))
                ratios.append(
                    made[-1].seconds / queens("enumerate", 18, "--out", run, "--overwrite", *one_worker).seconds
                )
            measure(sys.executable, "-c", RENAME, puzzles, answers)
            scored = queens("score", puzzles, answers)
            assert scored.json["accuracy"] == 1
            making = f"{median(one.seconds for one in made):.1f}", f"{max(one.peak_mb for one in made):.0f}"
            print_row(f"{k:,}", *making, f"{median(ratios):.2f}", f"{scored.seconds:.1f}", f"{scored.peak_mb:.0f}")


if __name__ == "__main__":
    main()
