"""A run as a Dask DataFrame. Each partition reads its own rows, on whichever worker computes it."""

import dask.dataframe
import numpy as np
import pandas
import pyarrow as pa

from queens_core.symmetry.in_bulk import image_fields
from queens_jobs.reading.arrow_tables import solutions_table, stored_table
from queens_jobs.reading.reader import OpenRun, Reader, RowRange, read_row_range, reading
from queens_jobs.storage.parts import column_names
from queens_jobs.storage.stores import Store


def dask_frame(run: OpenRun, expand: bool) -> dask.dataframe.DataFrame:
    empty = _to_pandas((solutions_table(Reader(run)) if expand else stored_table(run)).schema.empty_table())
    if not any(part.rows for part in run.ledger.parts.values()):
        return dask.dataframe.from_pandas(empty, npartitions=1)
    if not (expand and run.job.unique):
        return dask.dataframe.from_map(_stored, run.tasks, store=run.store, meta=empty)
    # A whole part would be too large a partition once it is expanded.
    return dask.dataframe.from_map(_expanded, Reader(run).row_ranges(), store=run.store, n=run.job.puzzle.n, meta=empty)


def _to_pandas(table: pa.Table) -> pandas.DataFrame:
    """A term's value would become a Python object, which Dask would turn into a string."""
    return table.to_pandas(types_mapper=lambda kind: pandas.ArrowDtype(kind) if pa.types.is_decimal(kind) else None)


def _stored(task: int, store: Store, columns: list[str] | None = None) -> pandas.DataFrame:
    with reading(store, task) as part:
        return _to_pandas(part.read(columns, use_threads=False))


def _expanded(row_range: RowRange, store: Store, n: int, columns: list[str] | None = None) -> pandas.DataFrame:
    every = column_names(n, with_orbit=False)
    names = columns or every
    rows = list(map(every.index, names))
    images = [np.array(fields) for fields in image_fields(read_row_range(store, row_range), rows)]
    frame = pandas.DataFrame(np.hstack(images).T, columns=names, copy=False)
    return frame if columns is None else frame[columns]
