"""`Run`, the object that `open_run` returns."""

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
from queens_core.problem import InputError, Solution, SquareLike, columns_of
from queens_core.rules import is_solution
from queens_core.symmetry.one_board import orbit
from queens_jobs.api.querying import answer_to, on_tables
from queens_jobs.api.reading import export_run, stored_sample, stored_stats, stored_tables, write_report
from queens_jobs.formats.answers import Answer
from queens_jobs.formats.board_files import read_problem
from queens_jobs.formats.board_styles import svg_sheet
from queens_jobs.formats.quantities import counted
from queens_jobs.formats.summaries import summary_rows
from queens_jobs.methods import summarise
from queens_jobs.model.options import Location
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import Summary
from queens_jobs.reading.arrow_tables import run_table, stored_table
from queens_jobs.reading.export import listing_of
from queens_jobs.reading.matching import wanted_problem
from queens_jobs.reading.reader import Reader, open_for_analysis
from queens_jobs.running.spec import Spec
from queens_jobs.storage.input_files import refuse_to_replace
from queens_jobs.storage.layout import part_path

if TYPE_CHECKING:
    import dask.dataframe
    import pyarrow.dataset
    from distributed import Client


class Match(NamedTuple):
    """The stored row that `Run.lookup` found for a board.

    Attributes
    ----------
    board
        The smallest solution of the board's symmetry class. In a run with constraints, it is the board itself.
    orbit
        The number of solutions in the class, or None in a run with constraints.
    position
        The position of `board` among the stored rows, counted from 0.
    """

    board: Solution
    orbit: int | None
    position: int


class Run:
    """A stored run, opened for reading by `open_run`. A notebook displays its summary and its first boards.

    `len(run)`, `run[k]`, slices and iteration work on the stored boards, each a tuple of columns.

    A run of `count` or `stats` stores terms (partial sums) instead of boards. It supports only `summary`, `dataset`,
    `reader`, `sql`, `export` and `report`, and also `stats` if `stats` made the run.

    If the directory is overwritten, reading raises `RunError`, even from a DataFrame or a dataset that was made
    earlier. Open the run again to read the new rows.
    """

    def __init__(self, path: Location, *, partial: bool = False) -> None:
        self._run = open_for_analysis(path, partial)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._run)

    @property
    def summary(self) -> Summary:
        """The run's totals, such as the number of solutions and of symmetry classes."""
        return summarise(self._run.ledger)

    def dataset(self) -> pyarrow.dataset.Dataset:
        """Return the run's Parquet files as a pyarrow dataset. Its rows are boards, or the terms of a count."""
        import pyarrow.dataset

        system, root = self._run.pinned.arrow()
        files = [f"{root}/{part_path(task)}" for task in self._run.tasks]
        return pyarrow.dataset.dataset(files, stored_table(self._run).schema, format="parquet", filesystem=system)

    def reader(self, *, expand: bool = False) -> pyarrow.RecordBatchReader:
        """Return the stored boards, or the terms of a count, as an Arrow stream that can be read only once.

        Parameters
        ----------
        expand
            Whether to give every solution once, even if the run stores only the smallest of each symmetry class.
            For a count, this raises InputError.
        """
        return (run_table(self._reader, expand) if expand else stored_table(self._run)).stream()

    def dataframe(self, *, expand: bool = False) -> dask.dataframe.DataFrame:
        """Return the stored boards as a Dask DataFrame of `int64`. A count is refused: its terms may not fit.

        Parameters
        ----------
        expand
            Whether to give every solution once, even if the run stores only the smallest of each symmetry class.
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
        """Return an iterator of `int16` arrays of shape (boards, n). `array[i, row]` is the column of a queen.

        By default the boards are the smallest solution of each symmetry class, in order. A run with placed queens or
        blocked squares has no classes, and gives every solution.

        Parameters
        ----------
        expand
            Whether to give every solution once, instead of the smallest solution of each symmetry class.
        queens, blocks, board
            Constraints, as for `count`. With any of them, every solution that satisfies them is used, and no other.
        """
        reader = self._reader
        listing = listing_of(reader, expand, wanted_problem(reader.job, read_problem(reader.n, queens, blocks, board)))
        return (array[: reader.n].T.astype(np.int16) for array in listing.arrays if array.shape[1])

    @overload
    def sql(self, query: str, *, workers: int | None = None) -> Answer: ...

    @overload
    def sql(
        self, query: str, *, to: Location | BinaryIO, format: str | None = None, workers: int | None = None
    ) -> None: ...

    def sql(
        self,
        query: str,
        *,
        to: Location | BinaryIO | None = None,
        format: str | None = None,
        workers: int | None = None,
    ) -> Answer | None:
        """Run an SQL query on the stored run. Return the answer, or write it to `to` and return None.

        Parameters
        ----------
        query
            The query, in DuckDB's SQL. The tables are `solutions` and `classes`, or `terms` in the run of a count.
        to, format
            Where to stream the answer and in which format, as for `export`, except that "fen" is refused.
        workers
            The number of local cores to use. The default is all of them.
        """
        return answer_to(on_tables(stored_tables(self._run, Spec.of(workers=workers)), query), to, format)

    def lookup(self, board: Iterable[int]) -> Match | None:
        """Find the stored row for a board's symmetry class, or return None. At most one Parquet row group is read.

        The result is None if the board is not a solution, or if the run does not hold it. A board of the wrong size, or
        with a column out of range, raises InputError.

        Parameters
        ----------
        board
            The column of each row's queen, counted from 0. The board may be in any orientation.
        """
        columns = columns_of(board)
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
        """Return k different solutions, drawn uniformly at random from the run. Raise InputError if it has fewer.

        Parameters
        ----------
        k
            The number of solutions to draw, up to 1,000,000.
        seed
            The same seed draws the same boards. By default a new seed is chosen and logged.
        unique
            Whether to draw symmetry classes instead, and return the smallest solution of each. Placed queens or blocked
            squares, whether the run's own or given here, then raise InputError.
        queens, blocks, board
            Constraints, as for `count`. With any of them, every solution that satisfies them is used, and no other.
        """
        asked = read_problem(self._run.job.problem.n, queens, blocks, board)
        return list(boards([stored_sample(self._run, asked, k, seed, unique)], asked.n))

    def stats(
        self,
        client: Client | None = None,
        *,
        cluster: Location | None = None,
        workers: int | None = None,
        progress: bool = False,
        queens: Iterable[SquareLike] = (),
        blocks: Iterable[SquareLike] = (),
        board: Location | None = None,
    ) -> Stats:
        """Count the run's solutions, the classes by size, and the solutions with a queen on each square.

        A stored symmetry class counts with all its solutions. With constraints, `unique` and `orbits` are None.

        A run that `stats` made has no boards, so its stored counts are returned, and constraints are refused.

        Parameters
        ----------
        client, cluster, workers, progress
            Where to do the work, and whether to show progress, as for `count`.
        queens, blocks, board
            Constraints, as for `count`. With any of them, every solution that satisfies them is used, and no other.
        """
        asked = read_problem(self._run.job.problem.n, queens, blocks, board)
        return stored_stats(self._run, asked, Spec.of(client, cluster, workers, progress))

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
        """Write the smallest solution and the size of each symmetry class to a file. For a count, write the terms.

        A run with placed queens or blocked squares has no classes, so every solution is written. For a count, "fen",
        `all_solutions`, `one_based` and constraints raise InputError.

        Parameters
        ----------
        to
            A path, or a file opened in binary mode.
        format
            "csv", "json", "jsonl", "fen" or "parquet". By default the path's extension decides, or else it is "csv".
        all_solutions
            Whether to write every solution instead.
        one_based
            Whether to count columns from 1 instead of 0. It does not go with "fen". Squares still count from 0.
        queens, blocks, board
            Constraints, as for `count`. With any of them, every solution that satisfies them is used, and no other.
        """
        refuse_to_replace(to, board)
        asked = read_problem(self._run.job.problem.n, queens, blocks, board)
        export_run(self._run, asked, to, format, all_solutions, one_based)

    def report(
        self,
        to: Location | None = None,
        client: Client | None = None,
        *,
        cluster: Location | None = None,
        workers: int | None = None,
        progress: bool = False,
    ) -> Path:
        """Write a report on the run as one self-contained HTML page, and return the page's path.

        Parameters
        ----------
        to
            The path to write. The default is queens-N.html in the working directory.
        client, cluster, workers, progress
            Where to do the work, and whether to show progress, as for `count`.
        """
        refuse_to_replace(to, cluster)
        return write_report(self._run, to, Spec.of(client, cluster, workers, progress))

    def __len__(self) -> int:
        return self._reader.rows

    def __bool__(self) -> bool:
        """Return True even for a run with no rows, which `__len__` would otherwise make false."""
        return True

    def __iter__(self) -> Iterator[Solution]:
        return boards(self._reader.stored(), self._reader.n)

    @overload
    def __getitem__(self, position: int) -> Solution: ...

    @overload
    def __getitem__(self, position: slice) -> list[Solution]: ...

    def __getitem__(self, position: int | slice) -> Solution | list[Solution]:
        """Return the stored board at a position, or a list for a slice. Only the row groups that hold them are read."""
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
        picture = (
            f'<div style="max-width:36em">{svg_sheet(first).replace("<svg", _SVG_TAG_THAT_FITS, 1)}</div>'
            if first
            else ""
        )
        return f"<strong>{html.escape(str(self._run.store))}</strong><table>{rows}</table>{picture}"


_SVG_TAG_THAT_FITS = '<svg style="width:100%;height:auto"'
