"""Give one interface to the two sources of boards: a stored run, and a search that stores nothing.

A source is divided into pieces, which can be read independently and in any order. A piece of a stored run is a range of
rows, and a piece of a search is one task. A row here is a row of a Parquet file, which holds one whole board.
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
    """The boards of a job, as a list of pieces and a function that reads one piece."""

    job: Job
    pieces: Sequence[Any]
    # Takes a piece, and gives arrays of its rows as the job would store them. An array is valid only until the next
    # array is requested.
    read: Callable[[Any], Iterable[BoardArray]]


def stored_source(reader: Reader, rows: int = ROW_GROUP) -> Source:
    """Return a source that reads a stored run, with one piece for each range of at most `rows` rows."""
    return Source(reader.job, reader.row_ranges(rows), partial(_read, reader.pinned))


def searched_source(job: Job) -> Source:
    """Return a source that finds the boards of `job` by searching, with one piece for each task.

    A piece holds the task's start and stop prefixes as one byte string. Dask hashes the pieces to name a DataFrame, and
    would be slow to hash many tuples.
    """
    starts = [*map(bytes, method_of(job).cut(job).starts), b""]
    return Source(job, list(map(_UP_TO.join, pairwise(starts))), partial(_search, job))


def with_tasks_of(job: Job, rows: float, most: int) -> Job:
    """Return a copy of `job` whose number of tasks is chosen so that a task finds about `rows` boards or fewer.

    The number is at least the default for the job's predicted time, but never exceeds `most`, even if the tasks are
    then larger. A board of size `_ONE_TASK_UP_TO` or less always gets a single task.
    """
    if job.problem.n <= _ONE_TASK_UP_TO:
        return replace(job, tasks=1)
    wanted = max(default_tasks(method_of(job).seconds(job)), ceil(survey(job).tree.solutions / rows))
    return replace(job, tasks=min(wanted, most))


def _read(run: PinnedRun, row_range: RowRange) -> Iterator[BoardArray]:
    return part_arrays(run, *row_range)


def _search(job: Job, bounds: bytes) -> Iterator[BoardArray]:
    """Search one task, and return an iterator of arrays of the boards that `job` would store for it.

    `bounds` holds the task's start and stop prefixes, one byte per queen, with `_UP_TO` between them. An empty stop
    prefix means the end of the search.
    """
    n, (start, stop) = job.problem.n, map(tuple, bounds.split(_UP_TO))
    return until_cancelled(choose_engine(None, n).arrays(n, clip(job.regions(), start, stop or None), job.unique))


def fields_of(
    job: Job, arrays: Iterable[BoardArray], as_classes: bool, names: Sequence[str], dtype: DTypeLike
) -> Iterator[NDArray[Any]]:
    """Yield new arrays that hold only the table columns `names`, such as "q0" or "orbit", of the boards in `arrays`.

    `arrays` holds rows as `job` would store them. The result has one board per symmetry class if `as_classes` is true,
    and every solution otherwise. In each result, `array[i, j]` is the value of `names[i]` for board j.
    """
    fields = list(map(column_names(job.problem.n, with_orbit=True).index, names))
    for array in arrays:
        if as_classes == job.unique:
            yield array[fields].astype(dtype, copy=False)
        elif as_classes:
            yield classes_of(array)[fields].astype(dtype, copy=False)
        else:
            yield from (np.array(image, dtype) for image in image_fields(array, fields))
