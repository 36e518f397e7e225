"""Readers that many people still have. Each is installed by itself, and hands back all that it reads."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from queens_core import solutions
from queens_core.engines.lanes import ENGINE
from queens_core.puzzle import Puzzle
from queens_core.regions import search_regions
from support import ROOT, brute_classes, queens

pytestmark = pytest.mark.slow

# What to install, and an expression for the list of columns in `file`.
READERS = {
    "duckdb": (
        ["duckdb==1.1.*", "numpy"],
        "list(duckdb.read_parquet(file, hive_partitioning=False).fetchnumpy().values())",
    ),
    "fastparquet": (
        ["fastparquet"],
        "[column for _, column in fastparquet.ParquetFile(open(file, 'rb')).to_pandas().items()]",
    ),
    "pyarrow.parquet": (
        ["pyarrow==14.*", "numpy<2"],
        "[column.to_numpy() for column in pyarrow.parquet.ParquetFile(file).read().columns]",
    ),
}


@pytest.fixture(scope="module", params=READERS)
def read(request, tmp_path_factory):
    """A function from Parquet files to their columns, end to end, as the reader sees them."""
    folder = tmp_path_factory.mktemp("reader")
    requirements, columns = READERS[request.param]
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", "--only-binary", ":all:", *requirements], check=True)
    source = (
        f"import sys, numpy, {request.param}\n"
        f"numpy.save(sys.argv[1], numpy.hstack([numpy.array({columns}) for file in sys.argv[2:]]))"
    )

    def read_files(*files):
        subprocess.run([folder / "bin/python", "-I", "-c", source, folder / "read.npy", *files], check=True)
        found = np.load(folder / "read.npy")
        assert found.dtype == np.int8
        return found

    return read_files


def parts_of(run):
    return sorted(Path(run, "data").iterdir())


@pytest.mark.parametrize(("n", "options"), [(2, {"all_solutions": True}), (8, {"depth": 2}), (16, {"tasks": 2})])
def test_every_row_of_a_run(n, options, read, finished_run):
    unique = "all_solutions" not in options
    found = ENGINE.blocks(n, search_regions(Puzzle(n), unique), unique)
    expected = np.hstack([block.copy() for block in found])
    assert np.array_equal(read(*parts_of(finished_run(n, **options))), expected)


def test_columns_of_more_than_sixteen_values(read, finished_run):
    crowded = [(row, column) for row in range(16) for column in range(20) if (2 * row + column) % 5 > 1]
    run = finished_run(20, blocks=crowded, tasks=1)
    expected = np.array(list(solutions(20, blocks=crowded))).T
    assert len(set(expected[-1])) > 16
    assert np.array_equal(read(*parts_of(run)), expected)


def test_an_exported_run_of_the_first_release(read, tmp_path):
    queens("export", ROOT / "tests/jobs/format-1/classes", "--format", "parquet", "--to", tmp_path / "old.parquet")
    assert list(map(tuple, read(tmp_path / "old.parquet").T.tolist())) == brute_classes(8)
