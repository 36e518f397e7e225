"""`dataframe` and `sql`: questions about the solutions, with the search in place of a stored run."""

from __future__ import annotations

import logging
import re
from collections.abc import Generator, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, BinaryIO

from queens_core.problem import Problem, SquareLike
from queens_jobs.api.cluster_args import checked_workers
from queens_jobs.formats.board_files import read_problem
from queens_jobs.formats.quantities import counted, duration_text
from queens_jobs.methods import make_job, method_of
from queens_jobs.model.options import Location
from queens_jobs.storage.input_files import refuse_to_replace

if TYPE_CHECKING:
    import dask.dataframe

    from queens_jobs.formats.answers import Answer, AnswerStream
    from queens_jobs.reading.arrow_tables import Table

_TASK_ROWS, _MOST_TASKS = 500_000, 100_000  # short tasks let threads work ahead; more would be slow to plan
_LONG_SECONDS = 2
_QUOTED = re.compile(r"""(?<=['"])[^'"]+(?=['"])""")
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
    """A lazy Dask DataFrame with the columns of a stored run. Each computation searches anew, and stores nothing.

    Parameters
    ----------
    n
        The size of the board. It may be None if `board` is given.
    expand
        Give every solution once, and not only the least of each class with its `orbit`.
    queens, blocks, board
        Constraints, as for `count`. The rows are then all solutions that keep them.
    tasks
        The number of partitions. By default each holds about 100 MB or less, with all its columns.
    """
    from queens_jobs.reading.dask_frames import search_frame

    return search_frame(make_job("enumerate", read_problem(n, queens, blocks, board), tasks=tasks), bool(expand))


def sql(
    n: int | None,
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
    """Answer a query, with `columns`, `rows` and `table`. The search feeds it, and nothing is stored.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    query
        In DuckDB's SQL, on the tables `solutions` and `classes`.
    queens, blocks, board
        Constraints, as for `count`. Both tables then hold all solutions that keep them.
    to, format
        Stream the answer to a path or a file open for bytes instead, and return None.
    workers
        The number of local cores that search; by default all.
    progress
        Show progress on stderr.
    """
    refuse_to_replace(to, board)
    return answer_to(searched_tables(read_problem(n, queens, blocks, board), workers, progress), query, to, format)


def searched_tables(problem: Problem, workers: int | None, progress: bool) -> dict[str, Table]:
    from queens_jobs.model.machine import usable_cores
    from queens_jobs.reading.arrow_tables import SQL_TYPE, source_table
    from queens_jobs.reading.sources import searched_source, with_tasks_of

    job, threads = make_job("enumerate", problem), checked_workers(workers) or usable_cores()
    if is_long := (seconds := method_of(job).seconds(job) / threads) > _LONG_SECONDS:
        _log.info(f"A whole pass over a table takes about {duration_text(seconds)} on {counted(threads, 'core')}.")
    source, progress = searched_source(with_tasks_of(job, _TASK_ROWS, _MOST_TASKS)), progress and is_long
    return {
        name: source_table(source, name == "solutions", SQL_TYPE, threads, progress)._replace(threads=threads)
        for name in ("classes", "solutions")
    }


def answer_to(
    tables: Mapping[str, Table], query: str, to: Location | BinaryIO | None, form: str | None
) -> Answer | None:
    import pyarrow

    from queens_jobs.formats.answers import Answer, write_answer
    from queens_jobs.storage.output_files import destination

    if to is None:
        with _answer(tables, query) as answer:
            return Answer(pyarrow.Table.from_batches(answer.batches, answer.schema))
    if isinstance(query, str):
        refuse_to_replace(to, *_QUOTED.findall(query))  # a query can read files, as in FROM 'boards.csv'
    with destination(to, form) as (sink, chosen), _answer(tables, query) as answer:
        write_answer(answer, sink, chosen)
    return None


def answer_text(tables: Mapping[str, Table], query: str, as_json: bool) -> Generator[str]:
    """What `sql` prints, as it is found."""
    from queens_jobs.formats.answers import json_pieces, table_lines

    with _answer(tables, query) as answer:
        yield from json_pieces(answer) if as_json else table_lines(answer)


def _answer(tables: Mapping[str, Table], query: str) -> AbstractContextManager[AnswerStream]:
    from queens_jobs.reading.sql import answer

    return answer(tables, query)
