"""A run as a Dask DataFrame. Each partition reads its own rows, on whichever worker computes it."""

import dask.dataframe
import numpy as np
import pandas

from queens_core.symmetry.in_bulk import image_fields
from queens_jobs.reading.arrow_tables import solutions_table, stored_table
from queens_jobs.reading.reader import Reader, RowRange, read_row_range, reading
from queens_jobs.storage.parts import column_names
from queens_jobs.storage.stores import Store


def dask_frame(reader: Reader, expand: bool) -> dask.dataframe.DataFrame:
    empty = (solutions_table(reader) if expand else stored_table(reader.run)).schema.empty_table().to_pandas()
    if not reader.rows:
        return dask.dataframe.from_pandas(empty, npartitions=1)
    if not (expand and reader.job.unique):
        return dask.dataframe.from_map(_stored, reader.tasks, store=reader.store, meta=empty)
    # A whole part would be too large a partition once it is expanded.
    return dask.dataframe.from_map(_expanded, reader.row_ranges(), store=reader.store, n=reader.n, meta=empty)


def _stored(task: int, store: Store, columns: list[str] | None = None) -> pandas.DataFrame:
    with reading(store, task) as part:
        return part.read(columns, use_threads=False).to_pandas()


def _expanded(row_range: RowRange, store: Store, n: int, columns: list[str] | None = None) -> pandas.DataFrame:
    every = column_names(n, with_orbit=False)
    names = columns or every
    rows = list(map(every.index, names))
    images = [np.array(fields) for fields in image_fields(read_row_range(store, row_range), rows)]
    frame = pandas.DataFrame(np.hstack(images).T, columns=names, copy=False)
    return frame if columns is None else frame[columns]
