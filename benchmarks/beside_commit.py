"""Time `enumerate`, an odd count and an even count beside an earlier commit, on each tier that this CPU has.

    python benchmarks/beside_commit.py 96ceb6a
    python benchmarks/beside_commit.py HEAD~3 --tiers avx2 --jobs "count 19" "stats 19" --rounds 5

The commit is installed into a temporary environment. The two take turns on one worker, and must find the same total.
A ratio is the commit's time divided by ours, so one under 1 is a loss.
"""

import argparse
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from statistics import median

from measure import QUEENS, Measured, machine, measure, print_header, print_row, tier_settings
from queens_core.simd.tiers import TIERS, is_native
from queens_core.util.lazy import load

JOBS = "enumerate 17", "count 21", "count 20"


def installed(commit: str, folder: Path) -> Path:
    """Install a commit of this repository under `folder`, and return its `queens` command."""
    subprocess.run(["git", "archive", "-o", folder / "source.tar", commit], cwd=Path(__file__).parents[1], check=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "--quiet", folder / "source.tar"], check=True)
    return folder / "venv/bin/queens"


def run(command: object, job: str, tier: str) -> Measured:
    with tempfile.TemporaryDirectory() as out:
        storing = ["--out", out] if job.startswith("enumerate") else []
        return measure(command, *job.split(), *storing, "--workers", 1, "--json", env=tier_settings(tier))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commit")
    parser.add_argument(
        "--tiers", nargs="+", choices=TIERS, default=[name for name in TIERS if is_native(load(TIERS[name]))]
    )
    parser.add_argument("--jobs", nargs="+", default=JOBS)
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        commands = QUEENS, installed(asked.commit, Path(folder))
        print_header("Tier", "Job", "Seconds", f"Seconds at {asked.commit}", "Ratio")
        for tier, job in product(asked.tiers, asked.jobs):
            # The first round compiles the kernels, and is not counted.
            _, *rounds = ([run(command, job, tier) for command in commands] for _ in range(1 + asked.rounds))
            if any(ours.json["total"] != other.json["total"] for ours, other in rounds):
                sys.exit(f"the totals of `{job}` differ on {tier}")
            seconds = (f"{median(result.seconds for result in own):.1f}" for own in zip(*rounds, strict=True))
            print_row(
                tier, f"`{job}`", *seconds, f"{median(other.seconds / ours.seconds for ours, other in rounds):.2f}"
            )


if __name__ == "__main__":
    main()
