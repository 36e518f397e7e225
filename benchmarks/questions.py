"""Completions, per-square counts, samples and an estimate, each in alternation with its yardstick, on one worker.

python benchmarks/questions.py --rounds 3
"""

import argparse
import tempfile
from statistics import median

from measure import QUEENS, machine, measure, print_header, print_row, queens
from queens_core.puzzle import Puzzle
from queens_core.thinning import plan_thinning, run_batch
from queens_jobs.model.oeis import published

PAIRS = {  # a command, and what it is measured against
    "count 20 --queen 5,7": "count 20 --queen 5,7 --engine lanes",
    "stats 20": "count 20",
}


def seconds(command: str) -> float:
    return measure(QUEENS, *command.split(), "--workers", 1).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = range(parser.parse_args().rounds)
    print(machine())
    for compiles in ("stats 15", "count 15", "stats 12", "sample 20"):
        seconds(compiles)

    print_header("Command", "Seconds", "Beside", "Seconds", "Ratio")
    for ours, yardstick in PAIRS.items():
        times = [(seconds(ours), seconds(yardstick)) for _ in rounds]
        own, other = (f"{median(column):.1f}" for column in zip(*times, strict=True))
        print_row(f"`{ours}`", own, f"`{yardstick}`", other, f"{median(a / b for a, b in times):.2f}")

    print_header("n", "Seconds for 100,000 samples", "Draws from trials past the bound")
    for n in (20, 24, 28, 32):
        with tempfile.TemporaryDirectory() as scratch:
            took = median(seconds(f"sample {n} -k 100000 --seed 1 --to {scratch}/sample.parquet") for _ in rounds)
        thinning = plan_thinning(Puzzle(n).masks())
        batches = [run_batch(thinning, 1, number) for number in range(200)]
        past = sum(batch.past_bound for batch in batches) / sum(batch.found for batch in batches)
        print_row(n, f"{took:.1f}", f"{past:.3%}")

    print_header("n", "Estimate", "Standard error", "From the OEIS, in standard errors", "Seconds")
    for n in (24, 27):
        run = queens("count", n, "--estimate", "--seed", 1, "--workers", 1)
        estimate, error = run.json["estimate"], run.json["standard_error"]
        off = (estimate - published("A000170", n)) / error
        print_row(n, f"{estimate:.4e}", f"{error / estimate:.2%}", f"{off:+.1f}", f"{run.seconds:.1f}")


if __name__ == "__main__":
    main()
