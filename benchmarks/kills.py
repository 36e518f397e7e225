"""Kill the driver at random moments, resume, and compare each finished run with an undisturbed one.

    python benchmarks/kills.py 17 50

A run is killed again and again until it gets to its end; then the next begins.
"""

import hashlib
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import QUEENS, queens


def hashes(run: str) -> dict[str, str]:
    return {part.name: hashlib.sha256(part.read_bytes()).hexdigest() for part in Path(run, "data").glob("*")}


def main() -> None:
    n, wanted = map(int, sys.argv[1:])
    queens("plan", 14)  # compiles, if this machine has not yet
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
                except subprocess.TimeoutExpired:  # `run` has sent SIGKILL
                    kills += 1
                if not hashes(run).items() <= expected.items():
                    sys.exit(f"kill {kills} left a wrong part in sight")
            if hashes(run) != expected or not queens("status", run).json["agrees_with_oeis"]:
                sys.exit(f"the run that ended after kill {kills} differs")
            runs += 1
    print(f"n={n}: {kills} kills over {runs} runs; each ended with the same {len(expected)} parts, byte for byte")


if __name__ == "__main__":
    main()
