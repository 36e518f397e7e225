"""Test `sql N` and `dataframe`, which store nothing. test_agreement.py compares their rows with the oracle."""

import signal
import threading
import time
from itertools import combinations, count, islice

import numpy as np
import pytest
from distributed import Client

from queens_jobs import InputError, dataframe, open_run, sql
from queens_jobs.reading import read_ahead, sources
from support import dask_scheduler, dask_worker, driver, queens, queens_json, wait_until


def on_a_torus(n):
    """Two queens attack round the edge where their distances add up to n."""
    return [(one, other, n - (other - one)) for one, other in combinations(range(n), 2)]


def as_knights(n):
    return [(row, row + down, 3 - down) for down in (1, 2) for row in range(n - down)]


@pytest.mark.parametrize(
    ("rule", "n", "published"),  # OEIS A051906 and A051223
    [
        (on_a_torus, 13, 4524),
        (as_knights, 14, 5180),
        pytest.param(on_a_torus, 17, 140_692, marks=pytest.mark.slow),
        pytest.param(as_knights, 18, 8_924_976, marks=pytest.mark.slow),
    ],
)
def test_published_counts(rule, n, published):
    condition = " AND ".join(f"abs(q{one} - q{other}) <> {across}" for one, other, across in rule(n))
    assert sql(n, f"SELECT sum(orbit) FROM classes WHERE {condition}").rows == [(published,)]

    def total(classes):
        fields = classes.to_numpy().T
        return fields[n][np.all([abs(fields[a] - fields[b]) != across for a, b, across in rule(n)], axis=0)].sum()

    assert dataframe(n).map_partitions(total).sum().compute() == published


def test_a_search_answers_as_a_run_does(finished_run):
    run = open_run(finished_run(14))
    for query in (
        "FROM classes",
        "SELECT q3, count(*) FROM solutions WHERE q9 > q2 GROUP BY 1 ORDER BY 1",
        "SELECT count(*), (SELECT max(q1) FROM solutions) FROM solutions a JOIN solutions b USING (q0, q1, q2, q3, q4)",
    ):
        assert sql(14, query, workers=3) == sql(14, query, workers=1) == run.sql(query)
    for expand in (False, True):
        frame, stored = dataframe(14, expand=expand, tasks=7), run.dataframe(expand=expand)
        assert frame.npartitions == 7 and frame.dtypes.equals(stored.dtypes) and len(frame) == len(stored)
        assert frame[["q9", "q2"]].sum().compute().equals(stored[["q9", "q2"]].sum().compute())


def test_only_the_columns_that_are_used_are_computed(monkeypatch):
    asked, image_fields = set(), sources.image_fields
    monkeypatch.setattr(sources, "image_fields", lambda array, rows: asked.update(rows) or image_fields(array, rows))
    frame = dataframe(9, expand=True)
    assert (
        frame[frame.q3 == 2].q5.count().compute() == sql(9, "FROM solutions SELECT count(q5) WHERE q3 = 2").rows[0][0]
    )
    assert asked == {3, 5}


def test_a_limit_ends_the_search():
    assert sql(26, "SELECT q0, q1 FROM classes LIMIT 2", workers=2).rows == [(0, 2)] * 2
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("queens-")]


def test_reading_ahead_is_bounded_and_passes_on_a_failure():
    made = count()
    found = read_ahead.read_ahead(lambda piece: ((piece, next(made)) for _ in count()), range(9), threads=3)
    assert [index for index, _ in islice(found, 50)] == [0] * 50
    found.close()
    assert next(made) <= 50 + 6 * (read_ahead._ITEMS_AHEAD + 2)
    with pytest.raises(ZeroDivisionError):
        list(read_ahead.read_ahead(lambda piece: (1 / piece for _ in range(40)), [2, 1, 0, 5], threads=2))


def test_a_frame_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match=r"limit is 250\.0 MB"):
        dataframe(23, expand=True)
    assert dataframe(24, tasks=5).npartitions == 5


@pytest.mark.slow
def test_the_command(tmp_path, finished_run):
    query = "SELECT count(*) FROM solutions"
    (tmp_path / "board").write_text("[-1, -1, -1, 3, 1, -1, -1, -1]")
    assert queens_json("sql", "--board", "board", query, cwd=tmp_path)["rows"] == [["2"]]
    assert [file.name for file in tmp_path.iterdir()] == ["board"]
    (tmp_path / "8").symlink_to(finished_run(6))
    read = queens("sql", 8, query, cwd=tmp_path)
    assert read.stdout.split()[1] == "4" and "Reading the run in the directory ./8" in read.stderr
    assert queens("sql", 8, query, "--workers", 1, "--format", "csv", cwd=tmp_path).stdout.split()[1] == "92"
    assert "goes with a board size" in queens("sql", "./8", query, "--queen", "a1", cwd=tmp_path, code=2).stderr


@pytest.mark.slow
def test_a_long_search_has_a_forecast_and_can_be_stopped():
    with driver("sql", 20, "SELECT count(*) FROM classes", "--workers", 1) as process:
        assert "A whole pass over a table takes about" in process.stderr.readline()
        wait_until(lambda: "% done" in process.stderr.readline())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


@pytest.mark.slow
def test_a_frame_outlives_a_worker_that_is_killed(tmp_path):
    def held_in_the_middle(classes, partition_info):
        while partition_info["number"] == 10 and not (tmp_path / "open").exists():
            (tmp_path / "held").touch()
            time.sleep(0.02)
        return classes

    frame = dataframe(15, tasks=20)
    total = frame.map_partitions(held_in_the_middle, meta=frame).orbit.sum()
    with (
        dask_scheduler(tmp_path) as (_, address),
        dask_worker(address, tmp_path) as doomed,
        Client(address, set_as_default=False) as client,
    ):
        running = client.compute(total)
        wait_until((tmp_path / "held").exists)
        doomed.kill()
        doomed.wait()
        (tmp_path / "open").touch()
        with dask_worker(address, tmp_path):
            assert running.result(120) == 2_279_184
