"""Show how the time of a count by rings divides between its stages.

    python benchmarks/counter_stages.py 24 26 28

The counter's kernel is taken apart into one kernel for each stage, so that a clock fits between them. Each sample is a
stretch of consecutive row sets, drawn as in row_sets.py. The start of a stretch is not timed, because it makes lists
that a real task would already have.
"""

import argparse
import time
from collections import Counter
from itertools import islice

from measure import machine, print_header, print_row
from queens_core.colour_split.kernels import ring_steps, tables, teams
from queens_core.colour_split.ring_terms import steps_of, team_rows
from queens_core.colour_split.ring_workspace import new_ring_workspace
from queens_core.problem import EVEN, ODD
from queens_core.simd.compiling import kernel
from row_sets import drawn_units
from unit_timer import numbering_for

STAGES = LISTING, SLICES, SEARCH, COPYING, JOIN = "Lists and bitmaps", "Bit slices", "Search", "Copying cells", "Join"
STEPS = {26: (26, 26), 28: (1, 5)}  # the untimed and the timed steps of a stretch; on a smaller board, 2 rings and 4


@kernel("the benchmark")
def prepare(one, rows, scratch):
    return teams.Entries(ring_steps.entry_of(one, EVEN, rows, scratch), ring_steps.entry_of(one, ODD, rows, scratch))


@kernel("the benchmark")
def fill(one, entries, scratch):
    return teams.fill(one.team, entries, len(one.team.quarters[ODD].columns), scratch)


@kernel("the benchmark")
def copy_cells(one):
    ring_steps.copy_cells(one)


@kernel("the benchmark")
def join(workspace):
    return tables.join(workspace.teams[0].team.table, workspace.teams[1].team.table, workspace.mirrors, workspace.cut)


def time_step(workspace, rows_of_teams) -> Counter[str]:
    """Do what `ring_steps.count` does for one row set, and return the seconds of each stage."""
    seconds = Counter[str]()

    def timed(stage, function, *arguments):
        started = time.thread_time()
        result = function(*arguments)
        seconds[stage] += time.thread_time() - started
        return result

    for one, rows in zip(workspace.teams, rows_of_teams, strict=True):
        topmost = rows >> ((rows & -rows).bit_length() - 1 & ~1) if rows else 0
        if one.filled[0] != topmost:
            one.filled[0], entries = topmost, timed(LISTING, prepare, one, rows, workspace.scratch)
            assert ring_steps.NOTHING not in entries, "the lists need more room"
            timed(SLICES if one.team.by_slices else SEARCH, fill, one, entries, workspace.scratch)
            timed(COPYING, copy_cells, one)
    timed(JOIN, join, workspace)
    return seconds


def stage_shares(n: int, strata: int) -> list[float]:
    numbering, total, (untimed, timed) = numbering_for(n), Counter[str](), STEPS.get(n, (2 * n, 4 * n))
    for unit, chance in drawn_units(n, strata):
        band, place = next(numbering.band_slices(range(unit, unit + 1)))
        steps = list(islice(steps_of(n, band, range(place.start, len(band.units))), untimed + timed))
        workspace = new_ring_workspace(numbering.split, band, growth=2)
        times = [time_step(workspace, rows) for rows in team_rows(n, steps).tolist()][-timed:]
        for stage in STAGES:
            total[stage] += sum(seconds[stage] for seconds in times) / len(times) / chance
    return [total[stage] / total.total() for stage in STAGES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="+", choices=range(18, 29, 2))
    parser.add_argument("--strata", type=int, default=4)
    arguments = parser.parse_args()
    stage_shares(12, 1)  # loads the kernels
    print(machine())
    print_header("n", *STAGES)
    for n in arguments.sizes:
        print_row(n, *(f"{share:.0%}" for share in stage_shares(n, arguments.strata)))


if __name__ == "__main__":
    main()
