"""Time counting completions, counting by square, sampling and estimating, all on one worker.

Each of the two counts alternates with a reference command, and the table shows the ratio of their times.

    python benchmarks/questions.py --rounds 3
"""

import argparse
import tempfile
from statistics import median

from measure import QUEENS, machine, measure, print_header, print_row, queens
from queens_core.problem import make_problem
from queens_core.sampling.thinning import add_finds, plan_thinning, run_batch
from queens_jobs.model.oeis import published

PAIRS = {  # Maps each command to the reference command that it is compared with.
    "count 19 --queen 5,7": "count 19 --queen 5,7 --engine lanes",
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

    print_header("Board", "Seconds for 100,000 samples", "Draws from trials past the bound")
    corner = [f"{row},{column}" for row in range(12) for column in range(12)]
    for n, blocks in ((20, []), (24, []), (28, []), (32, []), (32, corner)):
        board = " ".join([str(n), *(f"--block {square}" for square in blocks)])
        with tempfile.TemporaryDirectory() as scratch:
            took = median(seconds(f"sample {board} -k 100000 --seed 1 --to {scratch}/s.parquet") for _ in rounds)
        thinning = plan_thinning(make_problem(n, (), blocks).masks())
        finds = add_finds(run_batch(thinning, 1, number).finds for number in range(200))
        name = f"{n}, with a 12 x 12 corner blocked" if blocks else n
        print_row(name, f"{took:.1f}", f"{finds.past_bound / finds.solutions:.3%}")

    print_header("n", "Estimate", "Standard error", "From the OEIS, in standard errors", "Seconds")
    for n in (24, 27):
        run = queens("count", n, "--estimate", "--seed", 1, "--workers", 1)
        estimate, error = run.json["estimate"], run.json["standard_error"]
        off = (estimate - published("A000170", n)) / error
        print_row(n, f"{estimate:.4e}", f"{error / estimate:.2%}", f"{off:+.1f}", f"{run.seconds:.1f}")


if __name__ == "__main__":
    main()
