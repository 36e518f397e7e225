"""`dataframe` and `sql`: query the solutions straight from the search, without a stored run."""

from __future__ import annotations

import logging
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from queens_core.problem import Problem, SquareLike
from queens_core.util.lazy import Library
from queens_jobs.formats.board_files import read_problem, read_problems
from queens_jobs.formats.quantities import counted, duration_text
from queens_jobs.methods import make_job, method_of
from queens_jobs.model.options import Location, require_file_for_format
from queens_jobs.running.spec import Spec
from queens_jobs.storage.input_files import refuse_to_replace

if TYPE_CHECKING:
    import dask.dataframe

    from queens_jobs.formats.answers import Answer, AnswerStream
    from queens_jobs.reading.arrow_tables import Table

    Query = Callable[[str | None], AbstractContextManager[AnswerStream]]  # takes `replaced`, as in `sql.answer`

_sql = Library("queens_jobs.reading.sql")  # it imports DuckDB
_TASK_ROWS, _MOST_TASKS = 500_000, 100_000  # short tasks let threads work ahead, but many are slow to plan
_LONG_SECONDS = 2  # the user is told of a longer wait
_log = logging.getLogger("queens")


def dataframe(
    n: int | None = None,
    *,
    expand: bool = False,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    tasks: int | None = None,
) -> dask.dataframe.DataFrame:
    """Return a lazy Dask DataFrame of the solutions, with the same columns as a stored run.

    Nothing is stored. Each partition is one task of the search, and is searched again wherever and whenever it is
    computed. The columns `q0`, `q1` ... hold the column of each row's queen, as `int64`.

    Parameters
    ----------
    n
        The size of the board. It may be None if `board` is given.
    expand
        Whether to give every solution once. By default the frame has the smallest solution of each symmetry class, and
        the column `orbit` holds the size of the class.
    queens, blocks, board
        Constraints, as for `count`. The frame then has all the solutions that satisfy them, and no `orbit`.
    tasks
        The number of partitions to aim for. By default each partition holds about 100 MB or less, with all its columns.
        For a huge result they grow to 250 MB, and beyond that InputError is raised.
    """
    from queens_jobs.reading.dask_frames import search_frame

    return search_frame(make_job("enumerate", read_problem(n, queens, blocks, board), tasks=tasks), bool(expand))


def sql(
    n: int | Iterable[int] | None,
    query: str,
    *,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    to: Location | BinaryIO | None = None,
    format: str | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Answer | None:
    """Run an SQL query on the solutions as the search finds them. Return the answer, or write it to `to`.

    The table `solutions` has every solution once. The table `classes` has the smallest solution of each symmetry
    class, with the size of the class in `orbit`. The columns `q0`, `q1` ... hold the column of each row's queen.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given. With several sizes, such as
        `range(4, 13)`, the query runs for each, and the answer has a first column `n`.
    query
        The query, in DuckDB's dialect of SQL.
    queens, blocks, board
        Constraints, as for `count`. Both tables then hold all the solutions that satisfy them.
    to
        A path, or a file opened in binary mode, to stream the answer to. The function then returns None. If the
        path is that of an existing file, the query may not use any file.
    format
        The format for `to`, such as "csv" or "parquet". By default the path's extension decides, or else it is "csv".
    workers
        The number of local cores that search. The default is all of them.
    progress
        Whether to show progress on stderr.
    """
    refuse_to_replace(to, board)
    spec = Spec.of(workers=workers, progress=progress)
    if isinstance(n, Iterable) and not isinstance(n, str):
        return answer_to(on_each(read_problems(n, queens, blocks, board), spec, query), to, format)
    return answer_to(on_tables(searched_tables(read_problem(n, queens, blocks, board), spec), query), to, format)


def searched_tables(problem: Problem, spec: Spec) -> dict[str, Table]:
    """Return the SQL tables `classes` and `solutions`. Each scan of a table runs the search again, on this machine."""
    from queens_jobs.model.machine import usable_cores
    from queens_jobs.reading.arrow_tables import SQL_TYPE, source_table
    from queens_jobs.reading.sources import searched_source, with_tasks_of

    job, threads = make_job("enumerate", problem), spec.workers or usable_cores()
    if is_long := (seconds := method_of(job).seconds(job) / threads) > _LONG_SECONDS:
        _log.info(f"A whole pass over a table takes about {duration_text(seconds)} on {counted(threads, 'core')}.")
    source, progress = searched_source(with_tasks_of(job, _TASK_ROWS, _MOST_TASKS)), spec.progress and is_long
    return {
        name: source_table(source, name == "solutions", SQL_TYPE, threads, progress)._replace(threads=threads)
        for name in ("classes", "solutions")
    }


def on_tables(tables: Mapping[str, Table], query: str) -> Query:
    return partial(_sql.answer, tables, query)


def on_each(problems: Sequence[Problem], spec: Spec, query: str) -> Query:
    return partial(_sql.answer_for_each, ((problem.n, searched_tables(problem, spec)) for problem in problems), query)


def answer_to(query: Query, to: Location | BinaryIO | None, form: str | None) -> Answer | None:
    """Run a query. Return the answer if `to` is None; otherwise write it to `to` in the format `form`."""
    import pyarrow

    from queens_jobs.formats.answers import Answer, write_answer
    from queens_jobs.storage.output_files import destination, would_replace

    require_file_for_format(to, form)
    if to is None:
        with query(None) as answer:
            return Answer(pyarrow.Table.from_batches(answer.batches, answer.schema))
    replaced = str(to) if would_replace(to) else None
    with destination(to, form) as (sink, chosen), query(replaced) as answer:
        write_answer(answer, sink, chosen)
    return None


def answer_text(query: Query, as_json: bool) -> Generator[str]:
    """Run a query, and yield the answer piece by piece, as JSON or as a table of text."""
    from queens_jobs.formats.answers import json_pieces, table_lines

    with query(None) as answer:
        yield from json_pieces(answer) if as_json else table_lines(answer)
