"""Present a stored run or a search as a Dask DataFrame.

Each row of a DataFrame is one board. The columns "q0", "q1", ... say where the queen stands in board row 0, 1, ..., and
a DataFrame of symmetry classes also has the column "orbit". With `expand`, each class is replaced by all its members,
and there is no "orbit". The worker that computes a partition reads or searches for its boards itself.
"""

from typing import Any

import dask.dataframe
import numpy as np
import pandas

from queens_core.problem import InputError
from queens_jobs.formats.quantities import size_text
from queens_jobs.methods.prefixes import survey
from queens_jobs.model.job import MAX_TASKS, Job
from queens_jobs.reading.reader import Reader, reading
from queens_jobs.reading.sources import Source, fields_of, searched_source, stored_source, with_tasks_of
from queens_jobs.storage.parts import column_names
from queens_jobs.storage.pinned import PinnedRun

# A partition of a search ideally holds `_SMALL_BYTES`. It may grow to `_LARGE_BYTES` to avoid having more than
# `_MANY_PARTITIONS` partitions. A search whose partitions would exceed `_MOST_BYTES` is refused.
_SMALL_BYTES, _LARGE_BYTES, _MOST_BYTES = 12e6, 100e6, 250e6
_MANY_PARTITIONS = 100_000  # Dask is slow to plan a computation that has more partitions than this.


def run_frame(reader: Reader, expand: bool) -> dask.dataframe.DataFrame:
    """Return a DataFrame of a run's stored rows, or of every solution if `expand` is true."""
    if not reader.rows:
        return dask.dataframe.from_pandas(_empty(reader.job, expand), npartitions=1)
    if expand and reader.job.unique:  # Once expanded, a whole part would be too large for one partition.
        return _frame(stored_source(reader), expand)
    return dask.dataframe.from_map(_stored, reader.tasks, run=reader.pinned, meta=_empty(reader.job, expand))


def search_frame(job: Job, expand: bool) -> dask.dataframe.DataFrame:
    """Return a lazy DataFrame of the rows that `job` would store, or of every solution if `expand` is true.

    Each partition is one task of the search. If the job does not fix the number of tasks, the number is chosen from the
    estimated size of the result, and InputError is raised if the partitions would be too large.
    """
    if job.tasks is None:
        row_bytes = 2 * (8 * job.problem.n if expand and job.unique else job.problem.n + 1)  # An int16 has 2 bytes.
        size = survey(job).tree.solutions * row_bytes
        if size / MAX_TASKS > _MOST_BYTES:
            raise InputError(
                f"each of {MAX_TASKS:,} partitions would hold {size_text(size / MAX_TASKS)}, and the limit is "
                f"{size_text(_MOST_BYTES)}. Place some queens. Or, if you will select only a few columns, "
                "set `tasks` to choose the number of partitions yourself"
            )
        most = min(MAX_TASKS, max(_MANY_PARTITIONS, int(size / _LARGE_BYTES)))
        job = with_tasks_of(job, _SMALL_BYTES / row_bytes, most)
    return _frame(searched_source(job), expand)


def _empty(job: Job, expand: bool) -> pandas.DataFrame:
    """Return a DataFrame with the right columns and types and no rows, which Dask takes as `meta`."""
    names = column_names(job.problem.n, with_orbit=job.unique and not expand)
    return pandas.DataFrame(np.empty((0, len(names)), np.int16), columns=names)


def _frame(source: Source, expand: bool) -> dask.dataframe.DataFrame:
    """Return a lazy DataFrame with one partition for each piece of `source`: a range of stored rows, or a task."""
    # The list of pieces is removed from the source, so that each Dask task carries only its own piece.
    how = {"source": source._replace(pieces=()), "expand": expand}
    return dask.dataframe.from_map(_partition, source.pieces, **how, meta=_empty(source.job, expand))


# Dask passes the columns that a computation needs, which may be none at all. It passes an empty list only if the
# parameter `columns` has no default, so these two functions must not give it one.


def _stored(task: int, run: PinnedRun, columns: list[str]) -> pandas.DataFrame:
    """Read the given columns of one task's part, and return them as an int16 DataFrame."""
    with reading(run, task) as part:
        if not columns:
            return pandas.DataFrame(index=pandas.RangeIndex(part.metadata.num_rows))
        return part.read(columns, use_threads=False).to_pandas().astype(np.int16)  # Older runs store int8.


def _partition(piece: Any, source: Source, expand: bool, columns: list[str]) -> pandas.DataFrame:
    """Return the DataFrame columns `columns`, as int16, for the boards in one piece of `source`.

    The piece is either a range of stored rows, which is read, or a task, which is searched.
    """
    as_classes = source.job.unique and not expand
    names = columns or ["q0"]  # A DataFrame with no columns must still have the right number of rows.
    fields = np.hstack(
        [np.empty((len(names), 0), np.int16), *fields_of(source.job, source.read(piece), as_classes, names)]
    )
    frame = pandas.DataFrame(fields.T, columns=names, copy=False)
    return frame if columns else frame[[]]
