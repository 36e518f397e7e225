"""A run that stores symmetry classes must give the same answers as a run of all solutions, and as the search."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import random
import shutil
import signal
import stat
import subprocess
from collections import Counter
from decimal import Decimal
from functools import cache

import duckdb
import polars
import pyarrow.parquet as pq
import pytest

from queens_core import solutions
from queens_core.board_arrays import boards
from queens_jobs import InputError, RunError, check, open_run
from queens_jobs.api.querying import answer_text, on_tables
from queens_jobs.reading import matching
from queens_jobs.reading.arrow_tables import tables_of
from queens_jobs.storage import parts
from support import (
    FROZEN,
    brute_classes,
    brute_force,
    command,
    driver,
    queens,
    queens_json,
    random_problems,
    table_of,
    wait_until,
)

OLD_RUN = FROZEN / "format-1" / "classes"


@cache
def every(n):
    return list(solutions(n))


def keeping(problem):
    return [
        board
        for board in every(problem.n)
        if all(board[row] == column for row, column in problem.queens)
        and all(board[row] != column for row, column in problem.blocks)
    ]


def rows_of(table):
    return sorted(zip(*table.to_pydict().values(), strict=True))


@pytest.fixture
def both(finished_run):
    return lambda n: [open_run(finished_run(n, tasks=5, all_solutions=everything)) for everything in (False, True)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "problem", [*random_problems(1, (12, 13), 10), *random_problems(2, (4, 5, 6, 7), 10)], ids=repr
)
def test_constraints_are_answered_over_all_solutions(problem, both, client, monkeypatch):
    monkeypatch.setattr(matching, "_PASS_BOARDS", (3, 4000))
    expected, asked = keeping(problem), {"queens": problem.queens, "blocks": problem.blocks}
    samples = []
    for run in both(problem.n):
        assert sorted(tuple(board) for batch in run.batches(**asked) for board in batch.tolist()) == expected
        assert list(boards(matching.matches_in_order(run._reader, problem), problem.n)) == expected
        stats = run.stats(client, **asked)
        assert (stats.total, stats.unique, stats.agrees_with_oeis) == (len(expected), None, None)
        assert stats.squares == table_of(problem.n, expected)
        run.export(sink := io.BytesIO(), format="parquet", **asked)
        assert rows_of(pq.read_table(sink)) == expected
        samples.append(run.sample(min(20, len(expected)), 1, **asked))
        assert len(set(samples[-1]) & set(expected)) == min(20, len(expected))
    assert samples[0] == samples[1]


@pytest.mark.parametrize("n", [12, pytest.param(13, marks=pytest.mark.slow)])
def test_random_queries(n, both):
    draw, runs = random.Random(n), both(n)
    for _ in range(6):
        (a, b, c), value = draw.sample(range(n), 3), draw.randrange(n)
        query = f"SELECT q{a}, count(*), sum(q{b} * 100) FROM solutions WHERE q{c} = {value} OR q{b} < q{a} GROUP BY 1"
        found = [board for board in every(n) if board[c] == value or board[b] < board[a]]
        counts = Counter(board[a] for board in found)
        expected = [(key, counts[key], 100 * sum(board[b] for board in found if board[a] == key)) for key in counts]
        assert [sorted(run.sql(query).rows) for run in runs] == [sorted(expected)] * 2
    for query in ("FROM classes ORDER BY ALL", "SELECT count(*) FROM solutions a JOIN classes b USING (q0, q1, q2)"):
        assert runs[0].sql(query) == runs[1].sql(query)


@pytest.mark.parametrize("n", [1, 2, 4, 5, 6, 8, 12])
def test_every_stream_has_each_solution_once(n, both):
    for run in both(n):
        assert rows_of(run.reader(expand=True).read_all()) == sorted(run.sql("FROM solutions").rows) == every(n)
        frame = run.dataframe(expand=True)
        assert sorted(frame.compute(scheduler="sync").itertuples(index=False, name=None)) == every(n)
        assert run.reader().read_all() == run.dataset().to_table()


@pytest.mark.slow
def test_other_tools_read_the_streams(finished_run, client):
    run = open_run(finished_run(16, tasks=1))
    stream = run.reader(expand=True)
    assert duckdb.from_arrow(stream).filter("q11 = 3").count("*").fetchall() == [(925_816,)]
    frame = run.dataframe(expand=True)
    assert frame.npartitions == 15 and client.compute((frame.q11 == 3).sum()).result() == 925_816
    assert len(frame) == 14_772_512
    assert polars.from_arrow(open_run(finished_run(8)).reader(expand=True)).shape == (92, 8)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT q2 FROM solutions WHERE q5 = 3 AND q7 > 2",
        "SELECT #3, whole FROM solutions whole",
        "SELECT b FROM solutions AS renamed(a, b)",
        "SELECT DISTINCT COLUMNS('[26]') FROM solutions",
        "SELECT count(*) FROM (SELECT DISTINCT * EXCLUDE (q1) FROM solutions)",
        "SELECT count(*) FROM solutions NATURAL JOIN (SELECT 3 AS Q4)",
        "SELECT column_name, max FROM (SUMMARIZE solutions)",
        "SELECT 1; SELECT max(#4) FROM solutions -- q0",
        "PIVOT solutions ON q0 USING count(*)",
    ],
)
def test_a_query_gets_each_column_that_it_needs(query, finished_run):
    run, database = open_run(finished_run(8)), duckdb.connect()
    database.register("solutions", run.reader(expand=True).read_all())
    assert Counter(map(str, run.sql(query).rows)) == Counter(map(str, database.sql(query).fetchall()))


def test_duckdb_downloads_no_extension_by_itself(finished_run):
    assert open_run(finished_run(4)).sql("SELECT current_setting('autoinstall_known_extensions')").rows == [(False,)]


def test_row_groups_that_statistics_rule_out_are_not_read(finished_run, monkeypatch):
    run, read_group, read = open_run(finished_run(12, depth=2)), parts.read_group, []
    monkeypatch.setattr(parts, "read_group", lambda part, at, **how: read.append(at) or read_group(part, at, **how))
    assert sum(map(len, run.batches(queens=[(0, 0)]))) == 500
    assert len(read) == len({board[:2] for board in run if board[0] == 0}) < len(run._reader.tasks) / 2


def test_a_run_of_format_1_and_a_constrained_run(finished_run):
    old = open_run(OLD_RUN)
    assert sorted(old.sql("FROM solutions").rows) == brute_force(8)
    assert len(old.sample(2, 0, queens=["b4", "d5"])) == 2 and len(old.dataframe(expand=True)) == 92
    run, expected = open_run(finished_run(9, blocks=["a1"])), [board for board in brute_force(9) if board[8] != 0]
    assert run.sql("FROM classes").rows == run.sql("FROM solutions").rows == expected
    assert sum(map(len, run.batches(queens=[(0, 4)]))) == sum(board[0] == 4 for board in expected)


@pytest.mark.slow
def test_the_commands_take_constraints(finished_run, tmp_path, client):
    run, where = finished_run(8), ("--scheduler", client.scheduler.address)
    (board := tmp_path / "board.txt").write_text("...Q....\n" + "........\n" * 6 + "x.......\n")
    expected = queens_json("show", "--board", board)["solutions"]
    assert queens_json("show", run, "--board", board, "--offset", 1)["solutions"] == expected[1:]
    assert sorted(queens_json("sample", run, "--board", board, "-k", len(expected))["solutions"]) == expected
    assert (
        sorted(map(json.loads, map("[{}]".format, queens("export", run, "--board", board).stdout.split()[1:])))
        == expected
    )
    assert queens_json("stats", run, "--queen", "d8", "--block", "a1", *where)["total"] == str(len(expected))
    assert "no classes" in queens("show", run, "--board", board, "--unique", code=2).stderr
    refused = queens("sample", run, "--queen", "b4", "--queen", "d5", "-k", 3, code=2)
    assert "holds only 2 with those constraints" in refused.stderr
    assert "8 x 8" in queens("export", finished_run(9), "--board", board, code=2).stderr


@pytest.mark.slow
def test_the_sql_command(finished_run, tmp_path):
    run = shutil.copytree(finished_run(8), tmp_path / "it's [a] *run'; --")
    query = "SELECT q0, count(*) AS n, 'x' AS label, 'nan'::DOUBLE AS odd FROM solutions GROUP BY 1 ORDER BY 1 LIMIT 3"
    assert queens("sql", run, query).stdout.splitlines()[::3] == ["q0   n  label  odd", " 2  16  x      nan"]
    answer = queens_json("sql", run, query)
    assert answer["columns"] == ["q0", "n", "label", "odd"] and answer["rows"][0] == [0, "4", "x", "nan"]
    assert queens_json("sql", run, "FROM classes WHERE false")["rows"] == []
    assert queens("sql", run, "SELECT sum(orbit) AS n FROM classes", "--format", "csv").stdout.split()[1] == "92"
    failed = queens("sql", run, "FROM nowhere", "--json", code=2)
    assert "classes and solutions" in failed.stderr and failed.stdout == ""


MD5_OF_B = int.from_bytes(hashlib.md5(b"b").digest(), "little")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("md5_number('b')", MD5_OF_B),
        ("170141183460469231731687303715884105727::HUGEINT", 2**127 - 1),
        (f"'{-(10**50)}'::VARINT", -(10**50)),
        ("'0101'::BIT", "0101"),
        ("'12:00:00+02'::TIMETZ", "12:00:00+02"),
        ("TIME '24:00:00'", "24:00:00"),
        ("INTERVAL 3000000 HOUR", "3000000:00:00"),
        ("DATE 'infinity'", "infinity"),
        ("TIMESTAMP '-infinity'", "-infinity"),
    ],
)
def test_a_value_that_arrow_cannot_hold_is_still_exact(expression, value, finished_run, tmp_path):
    run, query = open_run(finished_run(6)), f"SELECT {expression} AS a"
    assert run.sql(f"{query}, 1 AS a").rows == [(value, 1)] and run.sql(f"{query}, 1 AS a").columns == ["a", "a"]
    assert "".join(answer_text(on_tables(tables_of(run._run), query), as_json=False)).split() == ["a", str(value)]
    assert json.loads("".join(answer_text(on_tables(tables_of(run._run), query), as_json=True)))["rows"] == [
        [str(value)]
    ]
    for name in ("a.csv", "a.jsonl", "a.parquet"):
        run.sql(query, to=tmp_path / name)
    assert str(pq.read_table(tmp_path / "a.parquet")[0][0].as_py()) == str(value)
    assert (tmp_path / "a.csv").read_text().split()[1].strip('"') == str(value)
    assert str(json.loads((tmp_path / "a.jsonl").read_text())["a"]) == str(value)


def test_a_value_of_every_type_is_given_exactly_or_as_duckdbs_text(finished_run):
    """DuckDB's `test_all_types` has the least and the greatest value of each type."""
    run, numbers = open_run(finished_run(6)), 0
    for name in duckdb.sql("FROM test_all_types()").columns:
        query = f'SELECT "{name}", "{name}"::VARCHAR FROM test_all_types() LIMIT 2'
        for value, text in run.sql(query).rows:
            if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
                assert value == Decimal(text) or float(value) == pytest.approx(float(text)), name
                numbers += 1
            elif not isinstance(value, bool | list | dict):
                assert value == text, name
    assert numbers > 20


def test_json_has_text_for_an_infinity(finished_run):
    text = answer_text(on_tables(tables_of(open_run(finished_run(6))._run), "SELECT 1 / 0, [-1 / 0]"), as_json=True)
    assert json.loads("".join(text))["rows"] == [["inf", ["-inf"]]]


def test_such_values_are_exact_at_any_depth_and_keep_their_order(finished_run):
    query = """SELECT q0, {'BIT': [md5_number('b')], 'a BIT,': '01'::BIT}, MAP {md5_number('b'): 1} FROM solutions
        ORDER BY q0 DESC"""
    nested = {"BIT": [str(MD5_OF_B)], "a BIT,": "01"}, [(str(MD5_OF_B), 1)]
    assert open_run(finished_run(6)).sql(query).rows == [(first, *nested) for first in (4, 3, 2, 1)]


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
def test_a_name_for_an_open_file_is_written_into(name, finished_run, tmp_path):
    (tmp_path / "link").symlink_to("/dev/stdout")
    with (tmp_path / "all.csv").open("w") as file:
        print("before", file=file, flush=True)
        subprocess.run(command("export", finished_run(4), "--to", name), stdout=file, cwd=tmp_path, check=True)
        print("after", file=file)
    assert (tmp_path / "all.csv").read_text().split() == ["before", "q0,q1,q2,q3,orbit", "1,3,0,2,2", "after"]


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.jsonl", "a.parquet"])
def test_an_answer_and_an_export_are_files_that_others_read(name, finished_run, tmp_path):
    run = open_run(finished_run(8))
    run.sql("FROM solutions", to=tmp_path / name)
    run.export(tmp_path / f"export-{name}", all_solutions=True)
    for file in tmp_path.iterdir():
        assert sorted(duckdb.sql(f"FROM '{file}'").fetchall()) == brute_force(8)
        assert check(8, file).correct


def test_a_query_that_fails_names_the_cause_and_leaves_no_file(finished_run, tmp_path):
    run = open_run(path := shutil.copytree(finished_run(12), tmp_path / "run"))
    for query, message in (
        ("SELEC 1", "syntax error"),
        ("SELECT q12 FROM solutions", "q12"),
        ("SELECT (q0 || 'x')::INTEGER FROM solutions", "Could not convert"),
        ("SELECT [q0] AS pair FROM classes", "CSV has no form for the column pair"),
        (" ", "give a query"),
        ("SELECT 1 -- caf\udce9", "not UTF-8"),
        ("SELECT sum(orbit) FROM solutions", "Only classes have an orbit"),
    ):
        with pytest.raises(InputError, match=message):
            run.sql(query, to=tmp_path / "answer.csv")
    part = path / "data/part-0000000.parquet"
    part.write_bytes(part.read_bytes()[::-1])
    with pytest.raises(RunError, match=r"^cannot read .*part-0000000"):
        run.sql("SELECT count(*) FROM solutions")
    assert list(tmp_path.iterdir()) == [path]


def test_a_query_streams_and_can_be_stopped(finished_run, tmp_path):
    run = finished_run(16, tasks=1)
    with driver("sql", run, "SELECT a.q0 FROM solutions a, range(1000)") as process:
        assert process.stdout.readline() == "q0\n"
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, "")
    endless = "COPY (SELECT 1) TO 'begun.csv'; SELECT sum(a.q0 * b.q1) FROM solutions a, solutions b"
    with driver("sql", run, endless, cwd=tmp_path) as process:
        wait_until((tmp_path / "begun.csv").exists)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "Interrupted.\n")


def test_a_run_is_a_sequence_of_its_stored_boards(finished_run):
    run, least = open_run(finished_run(10, depth=1)), [row[:-1] for row in brute_classes(10)]
    assert (len(run), list(run), run[-1], run[90:3:-7], run[500:]) == (92, least, least[-1], least[90:3:-7], [])
    assert run.lookup(run[40]).position == 40
    with pytest.raises(IndexError, match="92 rows"):
        run[92]
    assert open_run(finished_run(3)) and len(open_run(finished_run(3))) == 0
    with pytest.raises(InputError, match="count from 0 to 9, and this board has 10"):
        run.lookup(column + 1 for column in least[0])


def test_a_seed_draws_what_it_drew_in_the_first_release(finished_run):
    assert open_run(finished_run(8)).sample(3, 7) == [
        (4, 2, 7, 3, 6, 0, 5, 1),
        (6, 4, 2, 0, 5, 7, 1, 3),
        (6, 2, 0, 5, 7, 4, 1, 3),
    ]


@pytest.mark.parametrize(("ending", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_an_ending_is_obeyed_or_remarked_on(ending, library, finished_run, tmp_path, caplog):
    run = open_run(finished_run(6))
    caplog.set_level("WARNING")  # the cluster has silenced its handler
    run.export(tmp_path / f"a.JSON.{ending}")
    assert json.load(library.open(tmp_path / f"a.JSON.{ending}"))[0]["orbit"] == 4 and not caplog.text
    run.export(tmp_path / "a.xlsx")
    run.export(tmp_path / "a.csv.zst", format="csv")
    assert "a.xlsx will be csv" in caplog.text and "zst will be plain csv" in caplog.text


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_a_replaced_file_keeps_its_mode(mode, finished_run, tmp_path):
    (file := tmp_path / "a.csv").touch()
    file.chmod(mode)
    open_run(finished_run(6)).export(file)
    assert stat.S_IMODE(file.stat().st_mode) == mode and file.read_text().startswith("q0")


@pytest.mark.slow
def test_an_empty_listing_says_why(finished_run):
    for source, *flags in ((finished_run(8),), (8, "--unique"), (finished_run(8, all_solutions=True), "--unique")):
        shown = queens("show", source, *flags, "--offset", 12)
        assert shown.stdout == "" and "past the end of the 12 boards" in shown.stderr
    assert "no solutions" in queens("show", finished_run(8), "--queen", "a1", "--queen", "b3").stderr
    assert "under 0.01 (" in queens("plan", 6).stdout
