"""A number for each n, and the forms in which a notebook gets it."""

import xml.etree.ElementTree as ET

import pytest

from queens_jobs import InputError, open_run, sql, stats
from support import brute_force, queens, queens_json, table_of

CORNER = "SELECT count(*) AS corner FROM solutions WHERE q0 = 0"


def test_a_query_runs_for_each_size(tmp_path):
    expected = [(n, sum(board[0] == 0 for board in brute_force(n))) for n in range(1, 9)]
    assert sql(range(1, 9), CORNER).rows == expected
    assert queens_json("sql", "1..8", CORNER) == {
        "columns": ["n", "corner"],
        "rows": [[n, str(k)] for n, k in expected],
    }
    queens("sql", "3..5", "SELECT q0 FROM classes", "--to", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == '"n","q0"\n4,1\n5,0\n5,1\n'


def test_constraints_hold_on_every_board_of_a_range():
    def fits(board):
        return board[len(board) - 4] == 1 and board[1] != 0

    expected = [(n, sum(map(fits, brute_force(n)))) for n in range(4, 9)]
    lines = queens("count", "4..8", "--queen", "b4", "--block", "1,0").stdout.splitlines()
    assert lines[0].split() == ["N", "Solutions", "Time"]
    assert [tuple(map(int, line.split()[:2])) for line in lines[1:]] == expected
    assert sql(range(4, 9), "SELECT count(*) FROM solutions", queens=iter(["b4"]), blocks=[(1, 0)]).rows == expected
    for arguments in (("count", "4..8"), ("sql", "4..8", CORNER)):
        result = queens(*arguments, "--queen", "5,5", code=2)
        assert "off the 4 x 4 board" in result.stderr and not result.stdout


@pytest.mark.parametrize(
    ("sizes", "query", "message"),
    [
        ([], CORNER, "at least one size"),
        ([8, 33], CORNER, "from 1 to 32"),
        ([4, 5], "FROM classes", "n=5: the answer has other columns"),
        ([6, 5], "SELECT q5 FROM classes", "n=5: Binder Error"),
        ([4, 5], "COPY classes TO 'kept.csv'", "must be a SELECT"),
    ],
)
def test_a_query_that_does_not_suit_every_size_leaves_no_file(sizes, query, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        sql(sizes, query, to=tmp_path / "a.csv")
    assert not any(tmp_path.iterdir())


def test_a_stored_run_is_queried_on_the_workers_that_are_given(finished_run):
    run, query = finished_run(12, depth=2), "SELECT current_setting('threads'), sum(orbit) FROM classes"
    assert open_run(run).sql(query, workers=1).rows == [(1, 14200)]
    assert queens_json("sql", run, query, "--workers", 3)["rows"] == [["3", "14200"]]


def test_pandas_gets_numbers_that_can_be_plotted():
    query = "SELECT sum(orbit) AS s, count(*) AS s, sum(orbit) * 0.5, sum(orbit) << 70, 'a' FROM classes"
    frame = sql(range(3, 6), query).to_pandas()
    assert list(frame.columns[:3]) == ["n", "s", "s"]
    assert list(map(str, frame.dtypes))[:5] == ["int64", "Int64", "int64", "float64", "object"]
    assert frame.iloc[2].tolist() == [5, 10, 2, 5.0, 10 << 70, "a"] and frame.iloc[0].isna().sum() == 3
    assert sql(8, "SELECT sum(orbit) AS s FROM classes").to_pandas().s.dtype == "int64"
    assert sql(8, "SELECT q0 FROM classes LIMIT 0").to_pandas().shape == (0, 1)


@pytest.mark.parametrize("n", [1, 3, 8])
def test_a_notebook_shows_stats_as_a_heat_map(n):
    titles = [title.text for title in ET.fromstring(stats(n)._repr_svg_()).iterfind(".//{*}title")]
    assert [int(title.split()[4]) for title in titles] == [
        count for row in table_of(n, brute_force(n)) for count in row
    ]
