"""Present a stored run or a search as a Dask DataFrame. Each worker reads or searches for its own partitions.

The columns are int64, because pandas and Dask compute in a column's own type and wrap without an error.
"""

from collections.abc import Iterable
from math import ceil
from typing import Any

import dask.dataframe
import numpy as np
import pandas

from queens_core.board_arrays import BoardArray
from queens_core.problem import InputError
from queens_jobs.formats.quantities import size_text
from queens_jobs.methods.prefixes import survey
from queens_jobs.model.job import MAX_TASKS, Job
from queens_jobs.reading.reader import Reader, RowRange, part_arrays
from queens_jobs.reading.sources import Source, fields_of, searched_source, stored_source, with_tasks_of
from queens_jobs.storage.parts import ROW_GROUP, column_names
from queens_jobs.storage.pinned import PinnedRun

# A partition of a search ideally holds `_SMALL_BYTES`. It may grow to `_LARGE_BYTES` to avoid having more than
# `_MANY_PARTITIONS` partitions. A search whose partitions would exceed `_MOST_BYTES` is refused.
_SMALL_BYTES, _LARGE_BYTES, _MOST_BYTES = 12e6, 100e6, 250e6
_MANY_PARTITIONS = 100_000  # Dask is slow to plan a computation that has more partitions than this.
_PARTITIONS_IN_PART = 4  # A frame's integers are this many times as wide as a part's.


def run_frame(reader: Reader, expand: bool) -> dask.dataframe.DataFrame:
    if not reader.rows:
        return dask.dataframe.from_pandas(_empty(reader.job, expand), npartitions=1)
    step = ROW_GROUP // _PARTITIONS_IN_PART
    if expand and reader.job.unique:  # A stored row becomes up to eight.
        return _frame(stored_source(reader, step), expand)
    largest = max(part.rows for part in reader.ledger.parts.values())
    ranges = reader.row_ranges(step * ceil(largest / ROW_GROUP))
    return dask.dataframe.from_map(_stored, ranges, run=reader.pinned, meta=_empty(reader.job, expand))


def search_frame(job: Job, expand: bool) -> dask.dataframe.DataFrame:
    """Return a lazy DataFrame of the boards of `job`, in which each partition is one task of the search."""
    if job.tasks is None:
        row_bytes = 8 * (8 * job.problem.n if expand and job.unique else job.problem.n + 1)  # An int64 has 8 bytes.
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
    names = column_names(job.problem.n, with_orbit=job.unique and not expand)
    return pandas.DataFrame(np.empty((0, len(names)), np.int64), columns=names)


def _frame(source: Source, expand: bool) -> dask.dataframe.DataFrame:
    # The list of pieces is removed from the source, so that each Dask task carries only its own piece.
    how = {"source": source._replace(pieces=()), "expand": expand}
    return dask.dataframe.from_map(_partition, source.pieces, **how, meta=_empty(source.job, expand))


# Dask passes the columns that a computation needs, which may be none at all. It passes an empty list only if the
# parameter `columns` has no default, so these two functions must not give it one.


def _stored(rows: RowRange, run: PinnedRun, columns: list[str]) -> pandas.DataFrame:
    if not columns:
        run.require_unchanged()
        return pandas.DataFrame(index=pandas.RangeIndex(rows.stop - rows.start))
    return _joined(part_arrays(run, *rows, columns), columns)


def _partition(piece: Any, source: Source, expand: bool, columns: list[str]) -> pandas.DataFrame:
    as_classes = source.job.unique and not expand
    names = columns or ["q0"]  # A DataFrame with no columns must still have the right number of rows.
    frame = _joined(fields_of(source.job, source.read(piece), as_classes, names, np.int8), names)
    return frame if columns else frame[[]]


def _joined(arrays: Iterable[BoardArray], names: list[str]) -> pandas.DataFrame:
    fields = np.hstack([np.empty((len(names), 0), np.int8), *arrays], dtype=np.int64)
    return pandas.DataFrame(fields.T, columns=names, copy=False)
