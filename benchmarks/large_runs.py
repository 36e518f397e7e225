"""Enumerate and verify for real, and hold the forecast against the outcome.

    python benchmarks/large_runs.py 16 17 18 19

The runs go to the temporary folder; n=19 takes 3 GB there.
"""

import sys
import tempfile

from measure import machine, print_header, print_row, queens
from queens_jobs.model.oeis import published


def error(estimate: str, truth: int | str) -> str:
    return f"{int(estimate) / int(truth) - 1:+.1%}"


def main() -> None:
    print(machine())
    queens("plan", 14)  # compiles, if this machine has not yet
    print_header(
        *(
            "n",
            "Rows",
            "Bytes a row",
            "Enumerate s",
            "Peak MB",
            "Verify s",
            "Peak MB",
            "Forecast rows",
            "Forecast bytes",
        )
    )
    for n in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            forecast, run = queens("plan", n).json, queens("enumerate", n, "--workers", 2, "--out", scratch)
            verified = queens("verify", scratch, "--workers", 2)
        rows, size = int(run.json["rows"]), int(run.json["bytes"])
        times = (
            f"{value:.{digits}f}"
            for step in (run, verified)
            for value, digits in ((step.seconds, 1), (step.peak_mb, 0))
        )
        print_row(
            n, f"{rows:,}", f"{size / rows:.2f}", *times, error(forecast["rows"], rows), error(forecast["bytes"], size)
        )
    print_header("n", "Forecast rows against the OEIS", "Seconds for `plan`")
    for n in (20, 24, 27):
        forecast = queens("plan", n)
        print_row(n, error(forecast.json["rows"], published("A002562", n)), f"{forecast.seconds:.1f}")


if __name__ == "__main__":
    main()
