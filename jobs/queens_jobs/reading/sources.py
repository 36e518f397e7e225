"""Give one interface to the two sources of boards: a stored run, and a search that stores nothing.

A source is divided into pieces, which can be read independently and in any order. A piece of a stored run is a range of
rows, and a piece of a search is one task.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.regions import clip
from queens_core.board_arrays import BoardArray
from queens_core.symmetry.in_bulk import classes_of, image_fields
from queens_jobs.methods import method_of
from queens_jobs.methods.interface import default_tasks
from queens_jobs.methods.prefixes import survey
from queens_jobs.model.job import Job
from queens_jobs.reading.reader import Reader, RowRange, part_arrays
from queens_jobs.running.worker import until_cancelled
from queens_jobs.storage.parts import ROW_GROUP, column_names
from queens_jobs.storage.pinned import PinnedRun

_UP_TO = b"\xff"  # Separates the two bounds in a piece of a search. No column has this value.
_ONE_TASK_UP_TO = 13  # Up to this board size, the search takes less time than dividing it into tasks would.


class Source(NamedTuple):
    job: Job
    pieces: Sequence[Any]
    # Takes a piece, and gives arrays of its rows as the job would store them. An array is valid only until the next
    # array is requested.
    read: Callable[[Any], Iterable[BoardArray]]


def stored_source(reader: Reader, rows: int = ROW_GROUP) -> Source:
    return Source(reader.job, reader.row_ranges(rows), partial(_read, reader.pinned))


def searched_source(job: Job) -> Source:
    """Return a source that finds the boards of `job` by searching.

    A piece holds a task's start and stop prefixes as one byte string, in which an empty stop means the end of the
    search. Dask hashes the pieces to name a DataFrame, and would be slow to hash many tuples.
    """
    starts = [*map(bytes, method_of(job).cut(job).starts), b""]
    return Source(job, list(map(_UP_TO.join, pairwise(starts))), partial(_search, job))


def with_tasks_of(job: Job, rows: float, most: int) -> Job:
    """Return `job` with enough tasks that each finds about `rows` boards or fewer, but with at most `most` tasks."""
    if job.problem.n <= _ONE_TASK_UP_TO:
        return replace(job, tasks=1)
    wanted = max(default_tasks(method_of(job).seconds(job)), ceil(survey(job).tree.solutions / rows))
    return replace(job, tasks=min(wanted, most))


def _read(run: PinnedRun, row_range: RowRange) -> Iterator[BoardArray]:
    return part_arrays(run, *row_range)


def _search(job: Job, bounds: bytes) -> Iterator[BoardArray]:
    n, (start, stop) = job.problem.n, map(tuple, bounds.split(_UP_TO))
    return until_cancelled(choose_engine(None, n).arrays(n, clip(job.regions(), start, stop or None), job.unique))


def fields_of(
    job: Job, arrays: Iterable[BoardArray], as_classes: bool, names: Sequence[str], dtype: DTypeLike
) -> Iterator[NDArray[Any]]:
    """Yield new arrays in which `array[i, j]` is the value of the board column `names[i]` for board j.

    `arrays` holds rows as `job` would store them. The result has every solution, unless `as_classes` is true.
    """
    fields = list(map(column_names(job.problem.n, with_orbit=True).index, names))
    for array in arrays:
        if as_classes == job.unique:
            yield array[fields].astype(dtype, copy=False)
        elif as_classes:
            yield classes_of(array)[fields].astype(dtype, copy=False)
        else:
            yield from (np.array(image, dtype) for image in image_fields(array, fields))
