"""Kill the driver at random moments, resume, and compare each finished run with a run that was never killed.

    python benchmarks/kills.py 17 50

The arguments are the board size and the total number of kills. A run is killed and resumed repeatedly until it
finishes, and then a new run begins.
"""

import hashlib
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import QUEENS, queens


def hashes(run: str) -> dict[str, str]:
    """Return the SHA-256 hash of each file in a run's data directory, keyed by file name."""
    return {part.name: hashlib.sha256(part.read_bytes()).hexdigest() for part in Path(run, "data").glob("*")}


def main() -> None:
    n, wanted = map(int, sys.argv[1:])
    queens("plan", 14)  # Compile the kernels now, unless they are already cached.
    with tempfile.TemporaryDirectory() as run:
        seconds, expected = queens("enumerate", n, "--out", run).seconds, hashes(run)
    draw, kills, runs = random.Random(0), 0, 0
    while kills < wanted:
        with tempfile.TemporaryDirectory() as run:
            while True:
                command = [QUEENS, "enumerate", str(n), "--out", run, "--workers", str(draw.randint(1, 3))]
                try:
                    subprocess.run(
                        command,
                        check=True,
                        capture_output=True,
                        timeout=draw.uniform(0, seconds) if kills < wanted else None,
                    )
                    break
                except subprocess.TimeoutExpired:  # `subprocess.run` has killed the driver with SIGKILL.
                    kills += 1
                if not hashes(run).items() <= expected.items():
                    sys.exit(f"kill {kills} left a wrong part in sight")
            if hashes(run) != expected or not queens("status", run).json["agrees_with_oeis"]:
                sys.exit(f"the run that ended after kill {kills} differs")
            runs += 1
    print(f"n={n}: {kills} kills over {runs} runs; each ended with the same {len(expected)} parts, byte for byte")


if __name__ == "__main__":
    main()
