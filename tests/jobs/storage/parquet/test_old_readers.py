"""Test older Parquet readers that many people still use.

Each reader is installed in its own environment, where it reads every row, filters and aggregates.
"""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from oracle import Question, classes_of, solve
from queens_core import solutions
from queens_core.backtracking.engines.lanes import ENGINE
from queens_core.backtracking.regions import search_regions
from queens_core.problem import Problem
from support import ROOT, brute_classes, install, queens, stored_rows

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("old_readers")]


class Library(NamedTuple):
    """How to install and use one Parquet reader.

    `columns` and `aggregates` are Python expressions. They can use `files`, a list of paths, and `columns` can use
    `file`, one of those paths.
    """

    requirements: list[str]
    module: str
    columns: str  # gives all the columns of one file
    aggregates: str  # gives the count and the sum of q7 where q5 = 3, then the minimum and maximum of q5 in all rows


def polars(release):
    return Library(
        [f"polars=={release}.*", "numpy"],
        "polars",
        "[column.to_numpy() for column in polars.read_parquet(file, hive_partitioning=False)]",
        """[
            len(kept := (rows := polars.read_parquet(files, hive_partitioning=False)).filter(polars.col('q5') == 3)),
            kept['q7'].sum(),
            rows['q5'].min(),
            polars.scan_parquet(files, hive_partitioning=False).select(polars.col('q5').max()).collect().item(),
        ]""",
    )


LIBRARIES = {
    "duckdb 1.1": Library(
        ["duckdb==1.1.*", "numpy"],
        "duckdb",
        "list(duckdb.read_parquet(file, hive_partitioning=False).fetchnumpy().values())",
        """(rows := duckdb.read_parquet(files, hive_partitioning=False)).filter('q5 = 3')
            .aggregate('count(*), sum(q7)').fetchone() + rows.aggregate('min(q5), max(q5)').fetchone()""",
    ),
    "fastparquet": Library(
        ["fastparquet"],
        "fastparquet",
        "[column for _, column in fastparquet.ParquetFile(open(file, 'rb')).to_pandas().items()]",
        """[
            len(kept := (rows := fastparquet.ParquetFile(files))
                .to_pandas(filters=[[('q5', '==', 3)]], row_filter=True)),
            kept.q7.sum(),
            min(rows.statistics['min']['q5']),
            max(rows.statistics['max']['q5']),
        ]""",
    ),
    "pyarrow 14": Library(
        ["pyarrow==14.*", "numpy<2"],
        "pyarrow.compute, pyarrow.parquet",
        "[column.to_numpy() for column in pyarrow.parquet.ParquetFile(file).read().columns]",
        """[
            len(kept := pyarrow.parquet.read_table(files, filters=[('q5', '==', 3)], partitioning=None)),
            pyarrow.compute.sum(kept['q7']).as_py(),
            *pyarrow.compute.min_max(pyarrow.parquet.read_table(files, partitioning=None)['q5']).as_py().values(),
        ]""",
    ),
    "polars 1.14": polars("1.14"),
    "polars 1.30": polars("1.30"),
}


@dataclass(frozen=True)
class Reader:
    library: Library
    folder: Path

    def evaluate(self, expression, files):
        """Evaluate a Python `expression` in the reader's own environment, and return its value as a NumPy array."""
        source = (
            f"import sys, numpy, {self.library.module}\nfiles = sys.argv[2:]\nnumpy.save(sys.argv[1], ({expression}))"
        )
        subprocess.run([self.folder / "bin/python", "-I", "-c", source, self.folder / "read.npy", *files], check=True)
        return np.load(self.folder / "read.npy")

    def columns(self, *files):
        """Return every column of the `files` as one array, with the files joined end to end."""
        found = self.evaluate(f"numpy.hstack([numpy.array({self.library.columns}) for file in files])", files)
        assert found.dtype == np.int16
        return found

    def aggregates(self, *files):
        return self.evaluate(self.library.aggregates, files).tolist()


@pytest.fixture(scope="module", params=LIBRARIES)
def reader(request, tmp_path_factory):
    folder, library = tmp_path_factory.mktemp("reader"), LIBRARIES[request.param]
    install(sys.executable, folder, "--only-binary", ":all:", *library.requirements)
    return Reader(library, folder)


def aggregates_of(boards):
    kept = boards[boards[:, 5] == 3]
    return [len(kept), kept[:, 7].sum(), boards[:, 5].min(), boards[:, 5].max()]


def parts_of(run):
    return sorted(Path(run, "data").iterdir())


@pytest.mark.parametrize(("n", "options"), [(2, {"all_solutions": True}), (8, {"depth": 2}), (16, {"tasks": 2})])
def test_every_row_of_a_run(n, options, reader, finished_run):
    unique = "all_solutions" not in options
    found = ENGINE.arrays(n, search_regions(Problem(n), unique), unique)
    expected = np.hstack([block.copy() for block in found])
    assert np.array_equal(reader.columns(*parts_of(finished_run(n, **options))), expected)


def test_columns_of_more_than_sixteen_values(reader, finished_run):
    crowded = [(row, column) for row in range(16) for column in range(20) if (2 * row + column) % 5 > 1]
    run = finished_run(20, blocks=crowded, tasks=1)
    expected = np.array(list(solutions(20, blocks=crowded))).T
    assert len(set(expected[-1])) > 16
    assert np.array_equal(reader.columns(*parts_of(run)), expected)


def test_an_exported_run_of_the_first_release(reader, tmp_path):
    queens("export", ROOT / "tests/frozen/format-1/classes", "--format", "parquet", "--to", tmp_path / "old.parquet")
    assert list(map(tuple, reader.columns(tmp_path / "old.parquet").T.tolist())) == brute_classes(8)


@pytest.mark.parametrize("tasks", [1, 5])
def test_filters_and_aggregates(tasks, reader, finished_run):
    expected = aggregates_of(classes_of(solve(Question(13)))[0])
    assert reader.aggregates(*parts_of(finished_run(13, tasks=tasks))) == expected and expected[0] == 675


def test_an_export_mends_a_run_that_declared_every_column_sorted(reader, tmp_path):
    old = ROOT / "tests/frozen/format-2/narrow-enumeration"
    queens("export", old, "--to", tmp_path / "new.parquet")
    assert reader.aggregates(tmp_path / "new.parquet") == aggregates_of(np.array(stored_rows(old)))
