"""The writer of many boards as text, in Python and compiled, against the code that draws one board."""

import io
import json
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest

from forgery import cover_up
from queens_core import draw
from queens_core.drawing import GRID_MARKS, STYLES
from queens_jobs import RunError, open_run
from queens_jobs.formats import board_styles, board_writer
from support import python, queens, stored_rows


@pytest.fixture(params=["plain", "compiled"])
def either_writer(request, monkeypatch):
    if request.param == "compiled":
        monkeypatch.setattr(board_writer, "_FEW_BOARDS", 0)
        monkeypatch.setattr(board_writer, "_FIRST_BOARDS", 1)


@pytest.mark.parametrize("n", [1, 9, 11, 26, 32])
def test_each_style_is_that_of_one_board(n, either_writer):
    array = np.random.default_rng(n).integers(n, size=(n, 300), dtype=np.int8)
    boards, stretches = array.T.tolist(), np.split(array.T, [0, 7, 7, 8, 200])
    for style in set(STYLES) - {"svg", "squares" if n > 26 else ""}:
        for first in (1, 10**18 - 100):
            form = "Solution {}\n{}\n\n" if style in GRID_MARKS else "{1}\n"
            expected = "".join(form.format(at, draw(board, style)) for at, board in enumerate(boards, first))
            assert b"".join(board_styles.draw_all(n, stretches, style, first)).decode() == expected
    expected = json.dumps({"n": n, "solutions": (array.T + 1).tolist()})
    assert b"".join(board_styles.as_json(n, stretches, 1)).decode() == f"{expected}\n"


@pytest.mark.parametrize("n", [1, 3, 13])
def test_each_format_holds_the_stored_rows(n, finished_run, either_writer):
    rows, names = stored_rows(finished_run(n)), [*(f"q{row}" for row in range(n)), "orbit"]
    objects = [json.dumps(dict(zip(names, row, strict=True)), separators=(",", ":")) for row in rows]
    expected = {
        "csv": "".join(f"{','.join(map(str, row))}\n" for row in (names, *rows)),
        "fen": "".join(f"{draw(row[:n], 'fen')}\n" for row in rows),
        "jsonl": "".join(f"{text}\n" for text in objects),
        "json": "[" + ",".join(f"\n{text}" for text in objects) + "\n]\n",
    }
    for form, text in expected.items():
        open_run(finished_run(n)).export(sink := io.BytesIO(), format=form)
        assert sink.getvalue().decode() == text


def test_a_long_listing_is_numbered_without_a_gap():
    headings = queens("show", 13, "--offset", 5, "--limit", 70_000).stdout.splitlines()[::15]
    assert headings == [f"Solution {number}" for number in range(6, 70_006)]


def test_a_short_listing_loads_no_compiler(finished_run):
    source = "import sys, queens_jobs.cli.main as m; m.main(); print('numba' in sys.modules, 'numpy' in sys.modules)"
    assert python(source, arguments=("show", 8)).stdout.endswith("False False\n")
    for command in ("show", "export"):
        assert python(source, arguments=(command, finished_run(12))).stdout.endswith("False True\n")


@pytest.mark.parametrize(("name", "value"), [("q3", 8), ("q3", -1), ("q7", 258), ("orbit", 9)])
def test_a_value_out_of_range_is_never_used_as_an_index(name, value, finished_run, tmp_path):
    part = shutil.copytree(finished_run(8, tasks=1), tmp_path / "run") / "data/part-0000000.parquet"
    table = pq.ParquetFile(part).read()
    pq.write_table(table.from_pydict(table.to_pydict() | {name: [value] * len(table)}, table.schema), part)
    cover_up(tmp_path / "run", 0)
    for read in (lambda run: run.export(io.BytesIO()), lambda run: run.stats(), list):
        with pytest.raises(RunError, match=r"off the board.*Try `queens verify`"):
            read(open_run(tmp_path / "run"))
