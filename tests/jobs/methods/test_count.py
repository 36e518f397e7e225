from dataclasses import replace

import duckdb
import pytest
from distributed import Client

from queens_core.problem import make_problem
from queens_core.sums import Term
from queens_jobs import InputError, count, merge
from queens_jobs.formats.summaries import summary_rows
from queens_jobs.methods import engine_choices, make_job, method_of
from queens_jobs.model.oeis import disagreements
from queens_jobs.storage.parts import write_sums
from support import (
    brute_classes,
    dask_scheduler,
    dask_worker,
    driver,
    hashes,
    kill_midway,
    planned,
    queens,
    queens_json,
)


@pytest.mark.parametrize("engine", engine_choices("count"))
def test_every_engine_gives_the_same_counts(engine, client):
    for n in {"rings": range(2, 10, 2), "chains": range(5, 10, 2)}.get(engine, range(1, 10)):
        sizes = [row[-1] for row in brute_classes(n)]
        for summary in (count(n, engine=engine), count(n, client=client, engine=engine, tasks=3)):
            assert (summary.total, summary.orbits) == (sum(sizes), {size: sizes.count(size) for size in sizes})


@pytest.mark.parametrize(
    ("n", "total", "verdict"),
    [
        (27, 234_907_967_154_122_528, ("OEIS", "agrees")),
        (28, 2_564_269_152_506_723_832, ("ColorSplit and pnqueens", "agrees")),
        (29, 28_898_919_943_828_158_328, ("pnqueens", "agrees")),
        (29, 8, ("pnqueens", "DISAGREES: that total is 28,898,919,943,828,158,328, not 8")),
        (30, 8, ("OEIS", "has no count to compare with")),
    ],
)
def test_a_total_is_compared_with_the_published_one_and_credits_it(n, total, verdict):
    summary = replace(count(4), n=n, total=total, orbits=None)
    assert summary_rows(summary)[-1] == verdict
    assert summary.agrees_with_oeis == (None if n == 30 else total > 8)


@pytest.mark.parametrize(
    ("n", "text"),
    [
        (1, "1, up to rotation and reflection (1 of 1 solution)"),
        (3, "0, up to rotation and reflection"),
        (8, "12, up to rotation and reflection (11 of 8 solutions, 1 of 4)"),
    ],
)
def test_the_summary_explains_the_classes(n, text):
    assert dict(summary_rows(count(n)))["Classes"] == text


def test_classes_are_compared_beside_a_later_total():
    assert disagreements(28, 2_564_269_152_506_723_832, {2: 16_448}) == []
    assert disagreements(28, 2_564_269_152_506_723_832, {2: 16_440}) == ["A260318 has 16,448, not 16,440"]


def test_the_partial_sums_can_be_audited_with_sql(client, tmp_path):
    assert count(16, tmp_path, client, engine="colour-split").agrees_with_oeis
    sums = duckdb.sql(f"SELECT term, sum(value) FROM '{tmp_path}/data/*.parquet' GROUP BY term").fetchall()
    assert dict(sums) == {"total": 14772512, "half_turn": 3000, "quarter_turn": 64}
    assert "stores no boards" in queens("export", tmp_path, "--all", code=2).stderr


def test_partial_sums_past_64_bits_are_stored_exactly(tmp_path):
    values = [0, 1, 2**63, 2**64 + 1, 10**38 - 1]
    with open(tmp_path / "sums.parquet", "wb") as sink:
        write_sums(sink, [Term("total", piece, value) for piece, value in enumerate(values)])
    assert [value for (value,) in duckdb.sql(f"SELECT value FROM '{tmp_path}/sums.parquet'").fetchall()] == values


def test_a_killed_count_resumes(client, tmp_path):
    kill_midway("count", 18, "--out", tmp_path / "killed", "--tasks", 60)
    status = queens_json("status", tmp_path / "killed")
    assert (status["complete"], status["unique"]) == (False, None) and 0 < status["tasks_done"] < 60
    for name in ("killed", "whole"):
        assert count(18, tmp_path / name, client, tasks=60).agrees_with_oeis
    assert hashes(tmp_path / "killed/data") == hashes(tmp_path / "whole/data")


def test_a_long_count_warns_that_it_cannot_resume():
    with driver("count", 23) as process:
        assert "will not be resumable" in process.stderr.readline()


def test_a_count_that_cannot_fit_in_a_worker_is_refused(tmp_path):
    tasks = planned("count", 30, tasks=10)
    limit = method_of(tasks.job).memory(tasks) * 3 // 2  # enough for one of its two threads
    with (
        dask_scheduler(tmp_path) as (_, address),
        dask_worker(address, tmp_path, "--memory-limit", limit, "--nthreads", 2),
        Client(address, set_as_default=False) as client,
    ):
        client.wait_for_workers(1, timeout=90)
        with pytest.raises(InputError, match=r"needs .* for each thread .* and worker .* has .* for 2 threads"):
            count(30, tmp_path / "run", client, tasks=10)
    assert not (tmp_path / "run").exists()


def test_the_colour_split_takes_no_depth():
    with pytest.raises(InputError, match="no prefixes"):
        count(16, depth=2, engine="colour-split")


@pytest.mark.parametrize(
    ("command", "n", "queens", "method"),
    [
        ("count", 16, [], "backtrack"),
        ("count", 17, [], "colour-split"),
        ("count", 18, [], "rings"),
        ("count", 19, [], "colour-split"),
        ("count", 21, [], "chains"),
        ("count", 21, ["c5"], "colour-split"),
        ("stats", 21, [], "colour-split"),
        ("count", 32, [], "rings"),
        ("count", 22, ["c5"], "colour-split"),
        ("stats", 18, [], "colour-split"),
    ],
)
def test_rings_are_the_default_where_they_serve(command, n, queens, method):
    assert make_job(command, make_problem(n, queens)).method == method


def test_rings_refuse_what_they_cannot_count():
    for n, board in ((17, {}), (16, {"blocks": ["a1"]})):
        with pytest.raises(InputError, match=r"rings need an even n.*--engine colour-split"):
            count(n, engine="rings", **board)


def test_shards_of_two_methods_are_told_which_flag_to_use(client, tmp_path):
    for number, engine in enumerate(("colour-split", "rings"), 1):
        count(12, tmp_path / engine, client, engine=engine, tasks=4, shard=(number, 2))
    with pytest.raises(InputError, match=r"rings again with --engine colour-split.* with --engine rings"):
        merge([tmp_path / "colour-split", tmp_path / "rings"], tmp_path / "merged", client)
