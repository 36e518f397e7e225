"""A run as Python users see it."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, overload

import numpy as np
import pyarrow
from numpy.typing import NDArray

from queens_core.board_arrays import boards
from queens_core.problem import InputError, Solution, SquareLike, whole_number
from queens_core.symmetry.one_board import is_solution, orbit
from queens_jobs.api.cluster_args import ClientOrFlags, cluster_for
from queens_jobs.api.querying import answer_to
from queens_jobs.api.sampling import checked_sample, chosen_seed
from queens_jobs.formats.answers import Answer
from queens_jobs.formats.board_styles import svg_sheet
from queens_jobs.formats.quantities import counted
from queens_jobs.formats.summaries import summary_rows
from queens_jobs.methods import summarise
from queens_jobs.model.options import MAX_SAMPLE, Location
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import Summary
from queens_jobs.reading.arrow_tables import Table, run_table, stored_table, tables_of
from queens_jobs.reading.export import export, export_terms, listing_of
from queens_jobs.reading.matching import wanted_problem
from queens_jobs.reading.reader import Reader, open_for_analysis
from queens_jobs.sampling.from_run import sample, sample_matches
from queens_jobs.storage.input_files import refuse_to_replace
from queens_jobs.storage.layout import part_path
from queens_jobs.storage.output_files import output_file

if TYPE_CHECKING:
    import dask.dataframe
    import pyarrow.dataset


class Match(NamedTuple):
    board: Solution  # as stored: the least of the class, or the board itself in a constrained run
    orbit: int | None  # the size of the class; None in a constrained run
    position: int  # among the stored rows, from 0


class Run:
    """A run on disk. Get one from `open_run`. The stored rows of `count` and `stats` are terms, and no boards."""

    def __init__(self, path: Location, *, partial: bool = False) -> None:
        self._run = open_for_analysis(path, partial)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._run)

    @property
    def summary(self) -> Summary:
        return summarise(self._run.ledger)

    def dataset(self) -> pyarrow.dataset.Dataset:
        """The stored rows as a pyarrow dataset."""
        import pyarrow.dataset

        system, root = self._run.pinned.arrow()
        files = [f"{root}/{part_path(task)}" for task in self._run.tasks]
        return pyarrow.dataset.dataset(files, stored_table(self._run).schema, format="parquet", filesystem=system)

    def reader(self, *, expand: bool = False) -> pyarrow.RecordBatchReader:
        """An Arrow stream of the stored rows. It can be read once.

        Parameters
        ----------
        expand
            Give every solution once, and not only the least of each class.
        """
        return (run_table(self._reader, expand) if expand else stored_table(self._run)).stream()

    def dataframe(self, *, expand: bool = False) -> dask.dataframe.DataFrame:
        """A Dask DataFrame of the stored boards. Dask has no exact type for the terms of a count.

        Parameters
        ----------
        expand
            Give every solution once, and not only the least of each class.
        """
        from queens_jobs.reading.dask_frames import run_frame

        return run_frame(self._reader, expand)

    def batches(
        self,
        *,
        expand: bool = False,
        queens: Iterable[SquareLike] = (),
        blocks: Iterable[SquareLike] = (),
        board: Location | None = None,
    ) -> Iterator[NDArray[np.int16]]:
        """Arrays with a board to a row: the least of each class, in order.

        Parameters
        ----------
        expand
            Give every solution once, and not only the least of each class.
        queens, blocks, board
            Constraints, as for `count`. The answer is then over all solutions that keep them.
        """
        reader = self._reader
        listing = listing_of(reader, expand, wanted_problem(reader.job, queens, blocks, board))
        return (array[: reader.n].T.astype(np.int16) for array in listing.arrays if array.shape[1])

    @overload
    def sql(self, query: str) -> Answer: ...

    @overload
    def sql(self, query: str, *, to: Location | BinaryIO, format: str | None = None) -> None: ...

    def sql(self, query: str, *, to: Location | BinaryIO | None = None, format: str | None = None) -> Answer | None:
        """Answer a query, with `columns`, `rows` and `table`.

        Parameters
        ----------
        query
            In DuckDB's SQL, on the tables `solutions` and `classes`, or on a count's `terms`.
        to, format
            Stream the answer to a file instead, as `export` does.
        """
        return answer_to(self._tables(), query, to, format)

    def _tables(self) -> dict[str, Table]:
        return tables_of(self._run)

    def lookup(self, board: Iterable[int]) -> Match | None:
        """Find a board's class. None if the run does not hold it.

        Parameters
        ----------
        board
            The column of each row's queen, from 0, in any orientation.
        """
        columns = tuple(board)
        if len(columns) != self._reader.n:
            raise InputError(f"the board has {len(columns)} rows, and this run's have {self._reader.n}")
        if outside := [column for column in columns if column not in range(len(columns))]:
            raise InputError(f"columns count from 0 to {len(columns) - 1}, and this board has {outside[0]!r}")
        if not is_solution(columns):
            return None
        members = None if self._reader.job.problem.constrained else orbit(columns)
        stored = members[0] if members else tuple(map(int, columns))
        position = self._reader.position(stored)
        return None if position is None else Match(stored, len(members) if members else None, position)

    def sample(
        self,
        k: int,
        seed: int | None = None,
        *,
        unique: bool = False,
        queens: Iterable[SquareLike] = (),
        blocks: Iterable[SquareLike] = (),
        board: Location | None = None,
    ) -> list[Solution]:
        """Draw different solutions uniformly.

        Parameters
        ----------
        k
            How many, up to a million.
        seed
            The same seed draws the same boards. By default a new one is logged.
        unique
            Draw classes, and give the least solution of each.
        queens, blocks, board
            Constraints, as for `count`. The answer is then over all solutions that keep them.
        """
        reader, k = self._reader, whole_number("k", k, 0, MAX_SAMPLE)
        wanted, seed = wanted_problem(reader.job, queens, blocks, board, unique), chosen_seed(seed)
        drawn = sample_matches(reader, wanted, k, seed) if wanted else sample(reader, k, seed, unique)
        return checked_sample(wanted or reader.job.problem, drawn, unique)

    def stats(
        self,
        client: ClientOrFlags = None,
        *,
        workers: int | None = None,
        progress: bool = False,
        queens: Iterable[SquareLike] = (),
        blocks: Iterable[SquareLike] = (),
        board: Location | None = None,
    ) -> Stats:
        """Totals, classes by size, and how many of all solutions have a queen on each square.

        Parameters
        ----------
        client, workers
            A Dask `Client`, which is left open; or else the number of local cores, by default all.
        progress
            Show progress on stderr.
        queens, blocks, board
            Constraints, as for `count`. The answer is then over all solutions that keep them.
        """
        from queens_jobs.reading.stats import collect_stats

        wanted = wanted_problem(self._run.job, queens, blocks, board)
        return collect_stats(self._run, cluster_for(client, workers), progress, wanted).stats

    def export(
        self,
        to: Location | BinaryIO,
        *,
        format: str | None = None,
        all_solutions: bool = False,
        one_based: bool = False,
        queens: Iterable[SquareLike] = (),
        blocks: Iterable[SquareLike] = (),
        board: Location | None = None,
    ) -> None:
        """Write the least solution of each class, with its orbit; or the terms of a count.

        Parameters
        ----------
        to
            A path, or a file open for bytes.
        format
            "csv", "json", "jsonl", "fen" or "parquet". By default a path's ending decides, or else it is "csv".
        all_solutions
            Write every solution.
        one_based
            Count columns from 1.
        queens, blocks, board
            Constraints, as for `count`. The answer is then over all solutions that keep them.
        """
        refuse_to_replace(to, board)
        if not (self._run.job.stores_boards or all_solutions or one_based or queens or blocks or board):
            export_terms(stored_table(self._run), to, format)
            return
        wanted = wanted_problem(self._reader.job, queens, blocks, board)
        export(listing_of(self._reader, all_solutions, wanted), to, format, one_based)

    def report(
        self,
        to: Location | None = None,
        client: ClientOrFlags = None,
        *,
        workers: int | None = None,
        progress: bool = False,
    ) -> Path:
        """Write one self-contained HTML page, and return its path.

        Parameters
        ----------
        to
            The path; by default queens-N.html.
        client, workers
            A Dask `Client`, which is left open; or else the number of local cores, by default all.
        progress
            Show progress on stderr.
        """
        from queens_jobs.reading.report import report
        from queens_jobs.reading.stats import collect_stats

        to, cluster = to or f"queens-{self.summary.n}.html", cluster_for(client, workers)
        with output_file(to) as file:
            has_squares = self._run.job.stores_boards or self._run.job.counts_squares
            file.write(report(self._run, collect_stats(self._run, cluster, progress) if has_squares else None).encode())
        return Path(to).expanduser()

    def __len__(self) -> int:
        return self._reader.rows

    def __bool__(self) -> bool:
        """Even with no rows, it is a run."""
        return True

    def __iter__(self) -> Iterator[Solution]:
        return boards(self._reader.stored(), self._reader.n)

    @overload
    def __getitem__(self, position: int) -> Solution: ...

    @overload
    def __getitem__(self, position: slice) -> list[Solution]: ...

    def __getitem__(self, position: int | slice) -> Solution | list[Solution]:
        """The boards of the stored rows. Only their row groups are read."""
        try:
            chosen = range(len(self))[position]
        except IndexError:
            raise IndexError(f"the run has {counted(len(self), 'row')}, so none at {position}") from None
        positions = (
            np.arange(chosen.start, chosen.stop, chosen.step) if isinstance(chosen, range) else np.array([chosen])
        )
        found = list(boards([self._reader.take(positions)], self._reader.n))
        return found if isinstance(chosen, range) else found[0]

    def __repr__(self) -> str:
        summary = self.summary
        state = "" if summary.complete else ", unfinished"
        rows = "" if summary.rows is None else f" in {counted(summary.rows, 'row')}"
        return f"<Run {self._run.store}: n={summary.n}, {counted(summary.total, 'solution')}{rows}{state}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td>{html.escape(text)}</td></tr>" for name, text in summary_rows(self.summary)
        )
        first = list(enumerate(self[:4], 1)) if self.summary.rows else []
        picture = f'<div style="max-width:36em">{svg_sheet(first).replace("<svg", _FIT, 1)}</div>' if first else ""
        return f"<strong>{html.escape(str(self._run.store))}</strong><table>{rows}</table>{picture}"


_FIT = '<svg style="width:100%;height:auto"'
