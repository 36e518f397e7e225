"""Measure each stage of the search kernel, in nanoseconds per stored row.

    python benchmarks/kernel_stages.py 18

The stages are inlined into one kernel, so they cannot be timed separately. Instead, an evenly spread sample of subtrees
is solved many times, stopping after each stage in turn. A stage's time is the best time with that stage minus the best
time without it.
"""

import sys
import time
from itertools import islice

import numpy as np

from measure import machine, print_header, print_row
from queens_core.backtracking.kernels import emit, lane_search, sorting, walk
from queens_core.backtracking.regions import under
from queens_core.backtracking.tree_size import sample_levels
from queens_core.simd.compiling import kernel
from queens_core.simd.vectors import TILE, load_tile
from queens_core.symmetry.one_board import border_bounds

STAGES = ("Search", "Sort", "Unpack", "Settle ties", "Append to the array")
TAIL_ROWS, SAMPLE, ROUNDS = 13, 200, 60


@kernel("the benchmark")
def solve_up_to(stage, regions, prefixes, out, scratch):
    """Solve the subtree below each prefix, but run the stages only up to and including `STAGES[stage]`.

    Return the number of rows stored, which is 0 unless the last stage runs.
    """
    stored = 0
    for index in range(len(regions)):
        prefix, columns, left, right = prefixes[index], 0, 0, 0
        for column in prefix:
            columns, left, right = columns | 1 << column, (left | 1 << column) << 1, (right | 1 << column) >> 1
        subtree = lane_search.subtree_below(regions[index], len(prefix), columns, left, right, scratch.row_words)
        if not 0 < subtree.span < lane_search.PATHS:
            continue
        found, _ = lane_search.search(subtree, scratch.stacks, scratch.emitting.paths)
        if stage >= 1:
            sorting.sort(scratch.emitting.paths, found)
        if stage == 4:
            stored += emit.emit_boards(prefix, subtree, scratch.emitting, found, True, out, 0)
        elif stage >= 2:
            for row in range(len(prefix)):
                scratch.emitting.boards[row * TILE : (row + 1) * TILE] = prefix[row]
            for first in range(0, found, TILE):
                count = min(TILE, found - first)
                paths = load_tile(scratch.emitting.paths, first)
                emit.unpack_tile(subtree, paths, len(prefix), scratch.emitting.boards)
                if stage == 3:
                    emit.settle_orbits(scratch.emitting, len(out) - 1, count)
    return stored


def main() -> None:
    n = int(sys.argv[1])
    bounds = list(border_bounds(n))
    prefixes = next(islice(sample_levels(n, bounds, SAMPLE), n - TAIL_ROWS - 1, None)).prefixes.astype(np.int64)
    regions = np.array([next(under(bounds, tuple(prefix))) for prefix in prefixes.tolist()])
    out, scratch = np.empty((n + 1, walk.ARRAY_CAPACITY), np.int8), walk.new_scratch()
    rows = solve_up_to(len(STAGES) - 1, regions, prefixes, out, scratch)

    least = [float("inf")] * len(STAGES)
    for _ in range(ROUNDS):
        for stage in range(len(STAGES)):
            started = time.perf_counter()
            solve_up_to(stage, regions, prefixes, out, scratch)
            least[stage] = min(least[stage], time.perf_counter() - started)
    print(machine())
    print_header("Stage", "ns a row")
    for name, seconds in zip(STAGES, np.diff(least, prepend=0), strict=True):
        print_row(name, f"{seconds / rows * 1e9:.1f}")


if __name__ == "__main__":
    main()
