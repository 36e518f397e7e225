"""Compare queens with other programs, by timing each as a whole process, in alternation.

    python benchmarks/compare.py 16 17 --ours enumerate count --peer "baseline=./baseline {n}"

Each round runs every program once. A program's ratio is its time divided by the first program's time in the same round,
and the table shows the median ratio. Every program must print the correct number of solutions.
"""

import argparse
import re
import shlex
import tempfile
from statistics import median

from measure import QUEENS, Measured, machine, measure, print_header, print_row, tier_settings
from queens_jobs.model.oeis import published

OURS = {
    "enumerate": "enumerate {n} --workers 1 --out {scratch}",
    "enumerate-2": "enumerate {n} --workers 2 --out {scratch}",
    "count": "count {n} --workers 1",
    "count-2": "count {n} --workers 2",
    "search": "count {n} --workers 1 --engine lanes",
}


def run(template: str, n: int, env: dict[str, str], self_timed: bool = False) -> Measured:
    """Run a command and return its measurements. Exit if the command does not print the correct total for `n`.

    `template` is the command, with {n} for the board size and {scratch} for a temporary directory. With `self_timed`,
    the time is taken from the last word that the command prints.
    """
    with tempfile.TemporaryDirectory() as scratch:
        result = measure(*(word.format(n=n, scratch=scratch) for word in shlex.split(template)), env=env)
    if str(published("A000170", n)) not in re.findall("[0-9]+", result.output.replace(",", "")):
        raise SystemExit(f"{template} did not print the total for n={n}:\n{result.output}")
    return Measured(float(result.output.split()[-1]), result.peak_mb, "") if self_timed else result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="*")
    parser.add_argument("--ours", nargs="+", default=["enumerate"], help=f"of {', '.join(OURS)}; add @TIER for a tier")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND", help="{n} stands for the size")
    parser.add_argument(
        "--self-timed", action="append", default=[], metavar="NAME=COMMAND", help="prints its time last"
    )
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    programs = {}
    for name in arguments.ours:
        job, _, tier = name.partition("@")
        template, env = f"{shlex.quote(QUEENS)} {OURS[job]}", tier_settings(tier) if tier else {}
        run(template, 15, env)  # Compile the kernels now, unless they are already cached.
        programs[f"queens {name}"] = template, env, False
    for self_timed, peers in ((False, arguments.peer), (True, arguments.self_timed)):
        programs |= {name: (command, {}, self_timed) for name, _, command in (peer.partition("=") for peer in peers)}

    print(f"{machine()}; medians of {arguments.rounds} rounds")
    print_header("n", "Program", "Seconds", "Range", "Ratio", "Peak MB")
    for n in arguments.sizes:
        rounds = [[run(command, n, *how) for command, *how in programs.values()] for _ in range(arguments.rounds)]
        for place, name in enumerate(programs):
            seconds = [results[place].seconds for results in rounds]
            ratio = median(results[place].seconds / results[0].seconds for results in rounds)
            peak = max(results[place].peak_mb for results in rounds)
            spread = f"{min(seconds):.1f} to {max(seconds):.1f}"
            print_row(n, name, f"{median(seconds):.2f}", spread, f"{ratio:.2f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
