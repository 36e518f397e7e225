"""Test that runs written by earlier releases still open, verify and resume. Never regenerate these frozen runs."""

import hashlib
import json
import shutil
from functools import partial

import pyarrow.parquet as pq
import pytest

from oracle import Question, solve
from queens_core import solutions
from queens_core.colour_split import cost_model
from queens_core.colour_split.halves import row_halves
from queens_core.colour_split.split import empty_board
from queens_core.colour_split.units import Numbering
from queens_core.problem import EVEN
from queens_jobs import InputError, count, enumerate_solutions, merge, open_run, stats, status, verify
from queens_jobs.running.run_task import perform
from queens_jobs.storage.layout import read_plan
from queens_jobs.storage.stores import LocalStore
from support import FROZEN, brute_force, hashes, journal_records, queens_json, types_given_by

RUNS = FROZEN / "format-1"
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


CLOSED = [(10, 0), (11, 3), (11, 4), (11, 5), (11, 6)]
KILLED = {  # each run was stopped by SIGKILL after it wrote a part, and before it recorded that part
    "killed-enumeration": lambda run, client: enumerate_solutions(11, run, client, tasks=8),
    "killed-even-count": lambda run, client: count(18, run, client, tasks=12),
    "killed-odd-count": lambda run, client: count(19, run, client, tasks=12),
    "killed-constrained-count": lambda run, client: count(12, run, client, blocks=CLOSED, tasks=8),
}


@pytest.fixture
def retuned(monkeypatch):
    """Change the cost model's band height, so that a new plan would number its units differently from an old plan."""
    monkeypatch.setattr(cost_model, "band_height", lambda split: 5)


@pytest.mark.parametrize("name", KILLED)
def test_a_killed_old_run_resumes(name, client, tmp_path, retuned):
    run = shutil.copytree(RUNS / name, tmp_path / name)
    before, done = status(run), {f"part-{record['task']:07}.parquet" for record in journal_records(run)}
    assert 0 < before.tasks_done < before.tasks
    summary = KILLED[name](run, client)
    if summary.blocks:
        assert summary.total == sum(all(board[row] != column for row, column in CLOSED) for board in solutions(12))
    else:
        assert summary.agrees_with_oeis
    assert len(journal_records(run)) == before.tasks
    assert all(hashes(run / "data")[part] == hashes(RUNS / name / "data")[part] for part in done)
    assert verify(run, client, recompute=2, seed=0).faults == []
    assert [json.loads((run / file).read_text())["format"] for file in ("_plan.json", "_manifest.json")] == [1, 1]


FORMAT_2 = RUNS.with_name("format-2")
NARROW = [(11, column) for column in range(12) if column not in (3, 5)]  # these blocks rule out further squares
CLASHING = [(row, column) for row in (5, 6) for column in range(10) if column not in (4, 5)]
JOBS_2 = {
    "narrow-enumeration": partial(enumerate_solutions, 12, blocks=NARROW, tasks=3),
    "narrow-stats": partial(stats, 12, blocks=NARROW, tasks=3),
    "closed-column": partial(count, 10, blocks=[(row, 4) for row in range(10)], tasks=2),
    "clashing-rows": partial(count, 10, blocks=CLASHING, tasks=2),
    "killed-count": partial(count, 18, tasks=20),
}
SHARDS_2 = {  # each frozen run is shard 1 of 2
    "classes-shard": partial(enumerate_solutions, 9, tasks=4),
    "count-shard": partial(count, 16, tasks=4, engine="colour-split"),
    "narrow-count-shard": partial(count, 12, blocks=NARROW, tasks=4, engine="colour-split"),
}


def is_right(summary):
    return summary.agrees_with_oeis or summary.total == len(solve(Question(summary.n, blocks=summary.blocks)))


@pytest.mark.parametrize("name", JOBS_2)
def test_a_run_of_format_2_recomputes_and_resumes(name, client, tmp_path, retuned):
    run = shutil.copytree(FORMAT_2 / name, tmp_path / name)
    if status(run).finished:
        assert verify(run, client, recompute=3).faults == []
        (run / "data/part-0000000.parquet").unlink()
    assert is_right(JOBS_2[name](run, client)) and verify(run, client, recompute=1, seed=0).faults == []
    assert hashes(run)["_plan.json"] == hashes(FORMAT_2 / name)["_plan.json"]


@pytest.mark.parametrize("name", SHARDS_2)
def test_a_shard_of_format_2_merges_and_the_merged_run_resumes(name, client, tmp_path):
    assert merge([shutil.copytree(FORMAT_2 / name, tmp_path / "old")], tmp_path / "all", client).missing
    assert is_right(SHARDS_2[name](tmp_path / "all", client))
    assert verify(tmp_path / "all", client, recompute=4).faults == []
    assert json.loads((tmp_path / "all/_manifest.json").read_text())["format"] == 2


def test_a_run_of_format_1_merges(client, tmp_path):
    assert merge([shutil.copytree(RUNS / "classes", tmp_path / "old")], tmp_path / "all", client).agrees_with_oeis
    assert verify(tmp_path / "all", client).faults == []


def test_shards_of_two_formats_are_refused_with_the_way_to_go_on(client, tmp_path):
    SHARDS_2["classes-shard"](tmp_path / "new", client, shard=(2, 2))
    with pytest.raises(InputError, match=r"Two releases of queens began them\..*without --shard"):
        merge([FORMAT_2 / "classes-shard", tmp_path / "new"], tmp_path / "all", client)


LATER_RUNS = {  # release 1.1.0 wrote the runs that use rings, and 3.0.0 the one that uses chains
    "format-2/rings": partial(count, 12, engine="rings", tasks=3),
    "format-2/killed-rings": partial(count, 18, tasks=24),
    "format-3/classes": partial(enumerate_solutions, 8, tasks=2),
    "format-3/classes-shard": partial(enumerate_solutions, 9, tasks=4, shard=(1, 2)),
    "format-3/stats": partial(stats, 9, queens=["b4"], tasks=2),
    "format-3/killed-enumeration": partial(enumerate_solutions, 11, tasks=24),
    "format-3/killed-rings": partial(count, 18, tasks=24),
    "format-3/killed-odd-count": partial(count, 17, tasks=24),
    "format-3/killed-chains": partial(count, 17, engine="chains", tasks=24),
}


@pytest.mark.parametrize("name", LATER_RUNS)
def test_a_later_frozen_run_recomputes_and_resumes(name, client, tmp_path, retuned):
    frozen = RUNS.parent / name
    run = shutil.copytree(frozen, tmp_path / "run")
    assert status(run).finished != ("killed" in name)
    if status(run).finished:
        assert verify(run, client, recompute=3).faults == []
        (run / "data/part-0000000.parquet").unlink()
    assert LATER_RUNS[name](run, client).agrees_with_oeis is not False and status(run).finished
    assert verify(run, client, recompute=1, seed=0).faults == []
    assert hashes(run)["_plan.json"] == hashes(frozen)["_plan.json"]


def test_an_old_run_keeps_its_type_on_disk_and_gives_int16_to_programs(client, tmp_path):
    run = shutil.copytree(RUNS / "killed-enumeration", tmp_path / "run")
    KILLED["killed-enumeration"](run, client)
    assert {str(kind) for part in (run / "data").iterdir() for kind in pq.read_schema(part).types} == {"int8"}
    assert types_given_by(open_run(run)) == {"int16"}


def test_a_retuned_worker_does_an_old_task_as_it_was_done(retuned):
    run = RUNS / "killed-even-count"
    plan, record = read_plan(LocalStore(run)), journal_records(run)[-1]
    assert perform(None, None, plan.task(record["task"])).counts == {"total": int(record["counts"]["total"])}


def test_a_new_plan_states_its_numbering(client, tmp_path, retuned):
    assert count(16, tmp_path, client, tasks=7, engine="colour-split").agrees_with_oeis
    plan = json.loads((tmp_path / "_plan.json").read_text())
    assert (plan["format"], plan["numbering"]) == (3, {"band_height": 5})
    (tmp_path / "_plan.json").write_text(json.dumps(plan | {"numbering": {}}))
    with pytest.raises(InputError, match="band_height"):
        verify(tmp_path, client)


# For each n, a hash of the order in which the first release numbered the units.
UNIT_DIGESTS = {
    12: "9ab02afcc55d0f10",
    18: "6cae5a1dd02d856d",
    19: "681c667bfaffeec4",
    24: "e14e677530fd681c",
    25: "befda88e4570f50b",
    28: "d7231b172d5949e1",
}


@pytest.mark.parametrize("n", UNIT_DIGESTS)
def test_the_units_of_an_old_plan_keep_their_meaning(n, tmp_path, retuned):
    document = json.loads((RUNS / "colour-split/_plan.json").read_text())
    document["job"]["n"] = n
    (tmp_path / "_plan.json").write_text(json.dumps(document))
    numbering = Numbering(empty_board(n), **read_plan(LocalStore(tmp_path)).ordering.numbering)
    order = [
        (band.k, band.odd_rows, row_halves(numbering.split, band.k, EVEN).members[: len(band.units)])
        for band in numbering.bands
    ]
    assert hashlib.sha256(repr((order, numbering.openings)).encode()).hexdigest()[:16] == UNIT_DIGESTS[n]
