"""A run as Python users see it."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.blocks import boards
from queens_core.puzzle import InputError, Solution
from queens_core.symmetry import is_solution, orbit
from queens_jobs.analysis.reader import Reader, open_for_analysis, reading
from queens_jobs.analysis.sample import sample
from queens_jobs.api.sampling import chosen_seed
from queens_jobs.api.where import Where, cluster_for
from queens_jobs.formats.styles import svg_sheet
from queens_jobs.formats.summaries import summary_rows
from queens_jobs.methods import summarise
from queens_jobs.model.options import Location
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import Summary
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.parts import board_schema
from queens_jobs.storage.stores import Store

if TYPE_CHECKING:
    import dask.dataframe
    import pandas
    import pyarrow.dataset


class Match(NamedTuple):
    board: Solution  # as stored: the least of the class, or the board itself in a constrained run
    orbit: int | None  # the size of the class; None in a constrained run
    position: int  # among the stored rows, from 0


class Run:
    """An enumeration on disk; or a run of `stats`, which has no boards to read. Get one from `open_run`."""

    def __init__(self, path: Location, *, partial: bool = False) -> None:
        self._run = open_for_analysis(path, partial)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._run)

    @property
    def _schema(self) -> pyarrow.Schema:
        return board_schema(self._reader.n, self._reader.job.unique)

    @property
    def summary(self) -> Summary:
        return summarise(self._run.ledger)

    def dataset(self) -> pyarrow.dataset.Dataset:
        """The stored rows as a pyarrow dataset."""
        import pyarrow.dataset

        system, root = self._reader.store.arrow()
        files = [f"{root}/{part_path(task)}" for task in self._reader.tasks]
        return pyarrow.dataset.dataset(files, self._schema, format="parquet", filesystem=system)

    def dataframe(self) -> dask.dataframe.DataFrame:
        """The stored rows as a Dask DataFrame."""
        import dask.dataframe

        reader, empty = self._reader, self._schema.empty_table().to_pandas()
        if not reader.rows:
            return dask.dataframe.from_pandas(empty, npartitions=1)
        return dask.dataframe.from_map(_read_partition, reader.tasks, store=reader.store, meta=empty)

    def batches(self, *, expand: bool = False) -> Iterator[NDArray[np.int8]]:
        """Arrays with a board to a row: the least of each class in order, or with `expand` every solution once.

        A constrained run has no classes, and gives every solution either way.
        """
        reader = self._reader
        for block in reader.solutions() if expand or reader.job.puzzle.constrained else reader.classes():
            if block.shape[1]:
                yield block[: reader.n].T

    def lookup(self, board: Iterable[int]) -> Match | None:
        """Find a board's class, given in any orientation. None if the run does not hold it."""
        columns = tuple(board)
        if len(columns) != self._reader.n:
            raise InputError(f"the board has {len(columns)} rows, and this run's have {self._reader.n}")
        if not is_solution(columns):
            return None
        members = None if self._reader.job.puzzle.constrained else orbit(columns)
        stored = members[0] if members else tuple(map(int, columns))
        position = self._reader.position(stored)
        return None if position is None else Match(stored, len(members) if members else None, position)

    def sample(self, k: int, seed: int | None = None, *, unique: bool = False) -> list[Solution]:
        """Draw k different solutions uniformly, or with `unique` k different classes."""
        return sample(self._reader, k, chosen_seed(seed), unique)

    def stats(self, client: Where = None, *, workers: int | None = None, progress: bool = False) -> Stats:
        """Totals, classes by size, and how many of all solutions have a queen on each square."""
        from queens_jobs.analysis.stats import study

        return study(self._run, cluster_for(client, workers), progress).stats

    def export(
        self,
        to: Location | BinaryIO,
        *,
        format: str | None = None,
        all_solutions: bool = False,
        one_based: bool = False,
    ) -> None:
        """Write the least solution of each class, with its orbit; or with `all_solutions`, every solution.

        `to` is a path or a binary file. `format` is "csv", "jsonl", "fen" or "parquet": by default a path's ending
        decides, or else it is "csv".
        """
        from queens_jobs.analysis.export import export, listing_of

        export(listing_of(self._reader, all_solutions), to, format, one_based)

    def report(
        self, to: Location | None = None, client: Where = None, *, workers: int | None = None, progress: bool = False
    ) -> Path:
        """Write one self-contained HTML page, by default queens-N.html, and return its path."""
        if find_spec("matplotlib") is None:
            raise InputError('the report needs the report extra: pip install ".[report]" in the checkout')
        from queens_jobs.analysis.export import output_file
        from queens_jobs.analysis.report import report
        from queens_jobs.analysis.stats import study

        to, cluster = to or f"queens-{self.summary.n}.html", cluster_for(client, workers)
        with output_file(to) as file:
            file.write(report(self._run, study(self._run, cluster, progress)).encode())
        return Path(to).expanduser()

    def __repr__(self) -> str:
        summary = self.summary
        state = "" if summary.complete else ", unfinished"
        rows = "" if summary.rows is None else f" in {summary.rows:,} rows"
        return f"<Run {self._run.store}: n={summary.n}, {summary.total:,} solutions{rows}{state}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td>{html.escape(text)}</td></tr>" for name, text in summary_rows(self.summary)
        )
        stored = boards(self._reader.stored(), self._reader.n) if self.summary.rows else ()
        first = list(enumerate(islice(stored, 4), 1))
        picture = f'<div style="max-width:36em">{svg_sheet(first).replace("<svg", _FIT, 1)}</div>' if first else ""
        return f"<strong>{html.escape(str(self._run.store))}</strong><table>{rows}</table>{picture}"


_FIT = '<svg style="width:100%;height:auto"'


def _read_partition(task: int, store: Store, columns: list[str] | None = None) -> pandas.DataFrame:
    with reading(store, task) as part:
        return part.read(columns, use_threads=False).to_pandas()
