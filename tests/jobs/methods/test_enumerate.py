import json
import subprocess
import sys
from itertools import product

import dask.dataframe
import duckdb
import pandas
import polars
import pyarrow.parquet as pq
import pytest

from queens_core.backtracking.engines import ENGINES
from queens_jobs import InputError, enumerate_solutions
from support import (
    JOB,
    brute_classes,
    brute_force,
    hashes,
    queens_json,
    stored_rows,
)


@pytest.mark.parametrize(("engine", "depth"), list(product(ENGINES, [None, 1, 2])))
def test_stored_rows_match_brute_force(engine, depth, client, tmp_path):
    for n in range(1, 11):
        summary = enumerate_solutions(n, tmp_path / str(n), client, engine=engine, depth=depth)
        assert stored_rows(tmp_path / str(n)) == brute_classes(n)
        assert (summary.total, summary.unique) == (len(brute_force(n)), len(brute_classes(n)))
        assert summary.complete and summary.agrees_with_oeis
    assert client.status == "running"


@pytest.mark.parametrize("split", [{"depth": 2}, {"tasks": 7}, {"depth": 3, "tasks": 5}, {"tasks": 40, "depth": 9}])
def test_all_solutions_match_brute_force(split, client, tmp_path):
    for n in (1, 2, 3, 6, 9):
        summary = enumerate_solutions(n, tmp_path / str(n), client, all_solutions=True, **split)
        assert stored_rows(tmp_path / str(n)) == brute_force(n)
        assert summary.unique is summary.orbits is None


def test_bytes_depend_on_neither_engine_nor_workers_nor_tier(finished_run, undisturbed, tmp_path):
    by_engine = [hashes(finished_run(9, engine=engine, depth=1) / "data") for engine in ENGINES]
    assert by_engine[0] == by_engine[1] == by_engine[2]
    queens_json(*JOB, "--out", tmp_path, "--workers", 3, env={"QUEENS_TIER": "avx512"})
    assert hashes(tmp_path / "data") == undisturbed


@pytest.mark.parametrize("n", [3, 8])
def test_five_readers_open_the_data(n, finished_run):
    data, expected = str(finished_run(n, depth=2) / "data"), brute_classes(n)
    names = [*(f"q{row}" for row in range(n)), "orbit"]
    frames = [
        pq.read_table(data, partitioning=None).to_pandas(),
        pandas.read_parquet(data, partitioning=None),
        dask.dataframe.read_parquet(data).compute(scheduler="sync"),
        duckdb.read_parquet(f"{data}/*.parquet", hive_partitioning=False).df(),
        polars.read_parquet(data, hive_partitioning=False).to_pandas(),
    ]
    for frame in frames:
        assert list(frame[names].itertuples(index=False, name=None)) == expected
        assert {str(kind) for kind in frame[names].dtypes} == {"int16"}


def test_the_directory_holds_what_the_format_says(finished_run):
    run = finished_run(8, depth=2)
    assert sorted(path.name for path in run.iterdir()) == ["_journal", "_manifest.json", "_plan.json", "data"]
    manifest = json.loads((run / "_manifest.json").read_text())
    assert {part["name"]: part["sha256"] for part in manifest["parts"]} == hashes(run / "data")
    assert (manifest["total"], manifest["orbits"]) == ("92", {"8": "11", "4": "1"})
    part = pq.ParquetFile(run / "data" / manifest["parts"][-1]["name"])
    assert not any(field.nullable for field in part.schema_arrow)
    assert all(part.metadata.row_group(0).column(index).statistics.has_min_max for index in range(9))
    assert len(list((finished_run(3, all_solutions=True, depth=1) / "data").iterdir())) == 1


def test_a_script_needs_no_main_guard_and_may_have_an_event_loop(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import asyncio, queens_jobs\n"
        "print(queens_jobs.enumerate_solutions(6, 'six').total)\n"
        "async def like_a_notebook(): return queens_jobs.enumerate_solutions(7, 'seven', workers=2).total\n"
        "print(asyncio.run(like_a_notebook()))\n"
    )
    result = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (result.stdout, result.stderr) == ("4\n40\n", "")


def test_a_client_and_a_number_of_workers_exclude_each_other(client, tmp_path):
    with pytest.raises(InputError, match="its own workers"):
        enumerate_solutions(8, tmp_path, client, workers=2)
