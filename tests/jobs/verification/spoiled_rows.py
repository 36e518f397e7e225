"""Spoil each row of a part in each way. test_rows.py runs this script in a new process for each tier."""

import random
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from forgery import cover_up
from queens_core.simd.tiers import TIER_NAME
from queens_core.simd.vectors import STRIP
from queens_jobs import enumerate_solutions, verify
from support import brute_force, class_of, stored_rows

N, PART, draw = 10, "data/part-0000000.parquet", random.Random(50)


def changed(row, at, value):
    return (*row[:at], value, *row[at + 1 :])


def on_a_diagonal(row):
    """Swap two queens, so that every column still has one."""
    while (board := tuple(draw.sample(row[:N], N))) in brute_force(N):
        pass
    return board + row[N:]


def in_one_column(row):
    one, other = draw.sample(range(N), 2)
    return changed(row, one, row[other])


# Each function takes a row and the row before it.
OF_CLASSES = [
    (
        "has a queen off the board",
        lambda row, _: changed(row, draw.randrange(N), draw.choice((-1, N, 127, 256 + N // 2))),
    ),
    ("is not a solution", lambda row, _: in_one_column(row)),
    ("is not a solution", lambda row, _: on_a_diagonal(row)),
    ("is not the least of its class", lambda row, _: (*draw.choice(sorted(class_of(row[:N]))[1:]), row[N])),
    ("has the wrong orbit", lambda row, _: changed(row, N, draw.choice([0, 1, 2, 12 - row[N], 128 + row[N], -8]))),
    ("does not come after the row before it", lambda _, before: before),
]
BREAKING = [board for board in brute_force(N) if board[3] == 4]
OF_SOLUTIONS = [("breaks the job's placed queens or blocked squares", lambda *_: draw.choice(BREAKING))]

for run, options, ways in ((Path("classes"), {}, OF_CLASSES), (Path("blocked"), {"blocks": [(3, 4)]}, OF_SOLUTIONS)):
    enumerate_solutions(N, run, tasks=1, **options)
    rows, schema = stored_rows(run), pq.read_schema(run / PART)
    assert len(rows) > STRIP + 1 and not verify(run).faults
    for at in (*range(STRIP + 2), len(rows) - 1):
        for fault, spoil in ways if at else ways[:5]:
            spoiled = np.array(changed(rows, at, spoil(rows[at], rows[at - 1])), np.int16)
            pq.write_table(pa.table(list(spoiled.T), schema=schema), run / PART)
            cover_up(run, 0)
            (found,) = verify(run).faults
            assert found.startswith(f"{PART}: row {at}, ") and found.endswith(fault), (at, fault, found)
print(TIER_NAME)
