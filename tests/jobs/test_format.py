"""Runs written by released versions must open whole in every later one. Never regenerate these."""

import shutil
from pathlib import Path

import pytest

from queens_jobs import count, enumerate_solutions, open_run
from support import brute_force, queens_json

RUNS = Path(__file__).with_name("format-1")
JOBS = {
    "classes": lambda run, client: enumerate_solutions(8, run, client, tasks=2),
    "constrained": lambda run, client: enumerate_solutions(8, run, client, queens=["a8"], blocks=["h8"], tasks=2),
    "colour-split": lambda run, client: count(12, run, client, engine="colour-split", tasks=3),
    "turned": lambda run, client: count(9, run, client, blocks=[(8, column) for column in range(1, 9)], tasks=2),
}
TOTALS = {"classes": 92, "constrained": 4, "colour-split": 14200, "turned": 28}


@pytest.mark.parametrize("name", JOBS)
def test_an_old_run_resumes_and_verifies(name, client, tmp_path):
    run = shutil.copytree(RUNS / name, tmp_path / name)
    (run / "data/part-0000000.parquet").unlink()
    assert JOBS[name](run, client).total == TOTALS[name]
    assert queens_json("verify", run, "--recompute", 3, "--scheduler", client.scheduler.address)["faults"] == []


def test_an_old_run_is_read_whole():
    run = open_run(RUNS / "classes")
    assert sorted(tuple(board) for batch in run.batches(expand=True) for board in batch.tolist()) == brute_force(8)
    assert all(map(run.lookup, brute_force(8)))
