"""Measure each stage of `queens enumerate N --workers 1`, and the start-up time of several commands.

    python benchmarks/stages.py 18

The job's tasks run in this process, with a timer around each stage. The same job also runs as a separate process, once
before and once after, to give the total time.
"""

import hashlib
import io
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median

from measure import QUEENS, machine, measure, print_header, print_row, queens
from queens_core.backtracking.engines.lanes import ENGINE
from queens_core.problem import Problem
from queens_jobs.methods import make_job
from queens_jobs.methods.boards import METHOD
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.parquet.writer import write_boards
from queens_jobs.storage.stores import LocalStore


def whole_process(n: int) -> float:
    """Return the wall time of `queens enumerate` for size `n` on one worker, as a separate process."""
    with tempfile.TemporaryDirectory() as scratch:
        return queens("enumerate", n, "--workers", 1, "--out", scratch).seconds


def stage_seconds(n: int) -> Counter[str]:
    """Run every task of `enumerate` for size `n` in this process, and return the total seconds for each stage."""
    plan, spent, mark = METHOD.cut(make_job("enumerate", Problem(n))), Counter[str](), 0.0

    def lap(stage: str) -> None:
        nonlocal mark
        spent[stage] += (now := time.perf_counter()) - mark
        mark = now

    def clocked(found):
        for array in found:
            lap("Search, sort, unpack and settle ties")
            yield array
            lap("Pack, compress and write Parquet")

    write_boards(io.BytesIO(), 4, True, ENGINE.arrays(4, [(15,) * 4], True))  # Load the kernels before timing begins.
    with tempfile.TemporaryDirectory() as scratch:
        store, mark = LocalStore(Path(scratch)), time.perf_counter()
        for index in range(len(plan)):
            with store.draft() as draft:
                with draft.open("wb") as sink:
                    write_boards(sink, n, True, clocked(ENGINE.arrays(n, plan.task(index).regions(), True)))
                lap("Pack, compress and write Parquet")
                with draft.open("rb") as file:
                    hashlib.file_digest(file, "sha256")
                lap("Hash")
                store.publish(draft, part_path(index))
                lap("Sync and publish")
    return spent


def main() -> None:
    n = int(sys.argv[1])
    print(machine())
    whole_process(11)
    before, spent, after = whole_process(n), stage_seconds(n), whole_process(n)
    spent["Imports, starting Dask, loading the kernel"] = median(whole_process(11) for _ in range(5))
    print_header("Stage", "Seconds", "Share")
    for stage, seconds in spent.most_common():
        print_row(stage, f"{seconds:.1f}", f"{seconds / spent.total():.0%}")
    print(f"\nThe stages add up to {spent.total():.1f} s; the whole process took {mean((before, after)):.1f} s.")

    print_header("Command", "Seconds")
    print_row("count 8", f"{median(queens('count', 8).seconds for _ in range(11)):.2f}")
    for command in (("show", 12, "--limit", 1), ("count", 15), ("stats", 16), ("count", 18)):
        with tempfile.TemporaryDirectory() as cache:
            for when in ("first time", "again"):
                seconds = measure(QUEENS, *command, env={"NUMBA_CACHE_DIR": cache}).seconds
                print_row(f"{' '.join(map(str, command))}, {when}", f"{seconds:.1f}")


if __name__ == "__main__":
    main()
