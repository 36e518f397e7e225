"""Print the tier, and then results that must be the same on every CPU. Each compiled search has a part in them."""

import hashlib
import platform
import random
import tempfile
from itertools import product
from pathlib import Path

import queens_jobs
from queens_core.simd.tiers import TIER_NAME


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()


print(platform.machine(), TIER_NAME)
with tempfile.TemporaryDirectory() as run:
    total = queens_jobs.enumerate_solutions(14, run, tasks=3, workers=1).total
    print("enumerate", total, digest([part.read_bytes() for part in sorted(Path(run, "data").iterdir())]))
for engine, n in (("lanes", 13), ("colour-split", 15), ("rings", 16), ("chains", 15)):
    summary = queens_jobs.count(n, engine=engine, workers=1)
    print("count", engine, summary.total, summary.orbits)
print("stats", digest(queens_jobs.stats(15, workers=1).squares))
print("sample", digest(queens_jobs.sample(24, 200, seed=1, workers=1)))
print("puzzles", digest(queens_jobs.puzzles(20, 50, seed=1, test_share=0.5, workers=1).to_pydict()))
draw = random.Random(1)
blocks = [square for square in product(range(48), repeat=2) if draw.random() < 0.82]
boards = [queens_jobs.solve(n, 1, blocks=blocks) for n in (48, 64, 99)]
print("solve", digest(list(map(list, boards))))
