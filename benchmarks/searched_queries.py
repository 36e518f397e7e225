"""Time a filtered sum over the symmetry classes with no stored run, both in SQL and with a Dask DataFrame.

Both alternate with `enumerate` on the same board, and the table shows the ratio of their times.

    python benchmarks/searched_queries.py 18 19 --rounds 3 --workers 1
"""

import argparse
import sys
import tempfile
from statistics import median

from measure import machine, measure, print_header, print_row, queens

QUERY = "SELECT sum(orbit) FROM classes WHERE abs(q0 - q1) <> 2 AND q5 < q9"
FRAME = """
import sys, queens_jobs
frame = queens_jobs.dataframe(int(sys.argv[1]))
print(frame[(abs(frame.q0 - frame.q1) != 2) & (frame.q5 < frame.q9)].orbit.sum().compute(num_workers=int(sys.argv[2])))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=1)
    asked = parser.parse_args()
    print(machine())
    print_header("n", "Way", "Seconds", "Ratio to `enumerate`", "Peak MB")
    with tempfile.TemporaryDirectory() as run:
        queens("enumerate", 12, "--out", run)  # Compile the kernels before timing begins.
        for n in asked.sizes:
            stored, ways = [], {"SQL": [], "Frame": []}
            for _ in range(asked.rounds):
                ways["SQL"].append(queens("sql", n, QUERY, "--workers", asked.workers))
                stored.append(queens("enumerate", n, "--out", run, "--overwrite", "--workers", asked.workers))
                ways["Frame"].append(measure(sys.executable, "-c", FRAME, n, asked.workers))
                assert ways["SQL"][-1].json["rows"] == [[ways["Frame"][-1].output.strip()]]
            for way, runs in ways.items():
                ratio = median(ours.seconds / other.seconds for ours, other in zip(runs, stored, strict=True))
                seconds, peak = median(one.seconds for one in runs), max(one.peak_mb for one in runs)
                print_row(n, way, f"{seconds:.1f}", f"{ratio:.2f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
