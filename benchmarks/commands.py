"""Time every command on one core, from the shell and from Python, on a small and a large input.

    python benchmarks/commands.py --rounds 3 --only show export

A time from the shell is for the whole process. A time from Python is for the call alone, after a first call on the
small input has loaded the libraries and the kernels. The cost of an item is the large call's time from the shell.
"""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from statistics import median
from typing import NamedTuple

from measure import QUEENS, machine, measure, print_header, print_row
from queens_jobs.model.oeis import published

QUERY = "SELECT sum(orbit) FROM classes WHERE abs(q0 - q1) <> 2 AND q5 < q9"
CORNER = "SELECT count(*) FROM solutions WHERE q0 = 0"


class Case(NamedTuple):
    """A command and the call that does the same. {x} stands for the small input or the large one."""

    command: str | None
    call: str | None
    small: int
    large: int
    item: str | None = None  # a key of ITEMS


ITEMS = {
    "row": lambda n: published("A002562", n),
    "board": lambda n: published("A000170", n),
    "sample": int,
    "puzzle": int,
    "answer": int,
    "queen": int,
}
CASES = [
    Case("enumerate {x} --out new --overwrite", "enumerate_solutions({x}, 'new', overwrite=True)", 10, 18, "row"),
    Case("plan {x}", "plan({x})", 10, 20),
    Case("status r{x}", "status('r{x}')", 10, 18),
    Case("verify r{x}", "verify('r{x}')", 10, 18, "row"),
    Case("merge s{x} --out merged", "merge(['s{x}'], 'merged')", 10, 17, "row"),
    Case("count {x}", "count({x})", 10, 20),
    Case("count {x} --estimate --seed 1", "estimate({x}, 1)", 12, 27),
    Case("stats {x}", "stats({x})", 10, 19),
    Case("stats r{x}", "open_run('r{x}').stats()", 10, 18, "row"),
    Case("stats r{x} --queen 7,3", "open_run('r{x}').stats(queens=[(7, 3)])", 10, 18, "row"),
    Case("show {x}", None, 8, 16, "board"),
    Case("show {x} --style columns", "sum(1 for _ in solutions({x}))", 8, 16, "board"),
    Case("show r{x} --json", "sum(1 for _ in open_run('r{x}'))", 10, 17, "row"),
    Case("show {x} --offset 9999999 --limit 1", "nth({x}, 9999999)", 16, 19),
    Case("solve {x} --seed 1", "solve({x}, 1)", 8, 1_000_000, "queen"),
    Case("sample 24 -k {x} --seed 1", "sample(24, {x}, 1)", 1, 100_000, "sample"),
    Case("sample r18 -k {x} --seed 1", "open_run('r18').sample({x}, 1)", 1, 1_000_000, "sample"),
    Case(f"sql {{x}} '{QUERY}'", f"sql({{x}}, '{QUERY}')", 10, 18, "row"),
    Case(f"sql r{{x}} '{QUERY}'", f"open_run('r{{x}}').sql('{QUERY}')", 10, 18, "row"),
    Case(f"sql r{{x}} '{CORNER}'", f"open_run('r{{x}}').sql('{CORNER}')", 10, 18, "board"),
    Case("sql r{x} 'FROM classes'", "open_run('r{x}').sql('FROM classes').rows", 10, 16, "row"),
    Case("sql r{x} 'FROM classes' --format jsonl", None, 10, 16, "row"),
    Case(None, "dataframe({x}).orbit.sum().compute()", 10, 18, "row"),
    Case(None, "sum(map(len, open_run('r{x}').batches(expand=True)))", 10, 18, "board"),
    *(
        Case(f"export r{{x}} --format {form}", f"open_run('r{{x}}').export(os.devnull, format='{form}')", 10, 17, "row")
        for form in ("csv", "jsonl", "fen", "parquet")
    ),
    Case("report r{x} --to report.html", "open_run('r{x}').report('report.html')", 10, 18, "row"),
    *(
        Case(f"check {{x}} all{{x}}.{form}", f"check({{x}}, 'all{{x}}.{form}')", 10, 15, "board")
        for form in ("txt", "csv", "parquet")
    ),
    Case("puzzles 20 -k {x} --seed 1", "puzzles(20, {x}, 1)", 10, 100_000, "puzzle"),
    Case("score p{x}.parquet a{x}.jsonl", "score('p{x}.parquet', 'a{x}.jsonl')", 10, 100_000, "answer"),
    Case("template slurm.toml", None, 0, 0),
]
CALLER = """
import os, shutil, sys, time
from queens_core import solutions
from queens_jobs import *
for call in sys.argv[1:]:
    shutil.rmtree("merged", ignore_errors=True)
    started = time.perf_counter()
    eval(call)
    print(time.perf_counter() - started)
"""


def shell(command: str, to: str = os.devnull) -> tuple[float, float]:
    """Run a `queens` command with its output sent to a file, and return its seconds and its peak MB."""
    shutil.rmtree("merged", ignore_errors=True)
    result = measure("sh", "-c", f"exec {shlex.quote(QUEENS)} {command} > {to}")
    return result.seconds, result.peak_mb


def make_inputs() -> None:
    for n in (10, 15, 16, 17, 18):
        shell(f"enumerate {n} --out r{n}")
    for n, shard in ((10, 1), (10, 2), (17, 1), (17, 2)):
        shell(f"enumerate {n} --shard {shard}/2 --out s{n}/{shard}")
    for n in (10, 15):
        shell(f"show {n} --style columns", f"all{n}.txt")
        shell(f"export r{n} --all", f"all{n}.csv")
        shell(f"export r{n} --all --format parquet", f"all{n}.parquet")
    for k in (10, 100_000):
        shell(f"puzzles 20 -k {k} --seed 1 --to p{k}.parquet")
        shell(f"""sql 1 "SELECT id, solution AS answer FROM 'p{k}.parquet'" --to a{k}.jsonl""")


def cells(case: Case, rounds: int) -> list[str]:
    """Time a case, and return its row of the table."""
    inputs, from_shell, from_python, peak = (case.small, case.large), [], [], ""
    if case.command:
        for x in inputs:  # so that no timed run compiles a kernel
            shell(case.command.format(x=x))
        runs = [[shell(case.command.format(x=x)) for _ in range(rounds)] for x in inputs]
        from_shell, peak = [median(seconds for seconds, _ in own) for own in runs], f"{runs[1][0][1]:.0f}"
    if case.call:
        calls = [case.call.format(x=x) for x in (case.small, *inputs)]
        times = [measure(sys.executable, "-c", CALLER, *calls).output.split()[1:] for _ in range(rounds)]
        from_python = [median(map(float, own)) for own in zip(*times, strict=True)]
    name = (case.command or case.call or "").format(x="X").replace(QUERY, "QUERY").replace(CORNER, "CORNER")
    cost = (
        f"{(from_shell or from_python)[1] / ITEMS[case.item](case.large) * 1e9:,.0f} ns each {case.item}"
        if case.item
        else ""
    )
    both = (", ".join(f"{seconds:.2f}" for seconds in own) for own in (from_shell, from_python))
    return [f"`{name}`", f"{case.small:,}; {case.large:,}" if case.large else "", *both, cost, peak]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[""], metavar="COMMAND")
    asked = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        make_inputs()
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        print_header("Command", "X", "Shell s", "Python s", "Cost", "Peak MB")
        for case in CASES:
            if (case.command or case.call or "").startswith(tuple(asked.only)):
                print_row(*cells(case, asked.rounds))


if __name__ == "__main__":
    main()
