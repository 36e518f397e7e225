"""Time `queens check` on a list of all the solutions of a board, as plain text, as CSV and as Parquet.

python benchmarks/checking.py 16
"""

import sys
import tempfile
from pathlib import Path

from measure import QUEENS, machine, measure, print_header, print_row, queens


def main() -> None:
    n = int(sys.argv[1])
    print(machine())
    print_header("Form", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as scratch:
        run, plain, table, parquet = (Path(scratch, name) for name in ("run", "a.txt", "a.csv", "a.parquet"))
        queens("enumerate", n, "--out", run)
        for file in (table, parquet):
            measure(QUEENS, "export", run, "--all", "--to", file)
        with table.open("rb") as source, plain.open("wb") as sink:
            source.readline()
            while chunk := source.read(1 << 20):
                sink.write(chunk.replace(b",", b" "))
        for file in (plain, table, parquet):
            result = queens("check", n, file)
            print_row(result.json["form"], f"{result.seconds:.1f}", f"{result.peak_mb:.0f}")


if __name__ == "__main__":
    main()
