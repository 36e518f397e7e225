"""Enumerate and verify large boards, and compare the forecast of `queens plan` with the actual result.

    python benchmarks/large_runs.py 16 17 18 19

The runs are written to the temporary directory. The run for n=19 needs 3 GB there.
"""

import sys
import tempfile

from measure import machine, print_header, print_row, queens
from queens_jobs.model.oeis import published


def error(estimate: str, truth: int | str) -> str:
    """Return the relative error of `estimate` as a signed percentage, such as "+1.2%"."""
    return f"{int(estimate) / int(truth) - 1:+.1%}"


def main() -> None:
    print(machine())
    queens("plan", 14)  # Compile the kernels now, unless they are already cached.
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
