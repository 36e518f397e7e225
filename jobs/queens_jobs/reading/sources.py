"""The two sources of boards, a stored run and a search. Either is a list of pieces, which can be read in any order."""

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
from queens_jobs.reading.reader import Reader, RowRange, read_row_range
from queens_jobs.running.worker import until_cancelled
from queens_jobs.storage.parts import column_names
from queens_jobs.storage.pinned import PinnedRun

_UP_TO = b"\xff"  # no column
_ONE_TASK_UP_TO = 13  # such a board is searched sooner than it is cut


class Source(NamedTuple):
    job: Job
    pieces: Sequence[Any]
    read: Callable[
        [Any], Iterable[BoardArray]
    ]  # a piece's rows, as the job would store them; each lasts until the next


def stored_source(reader: Reader) -> Source:
    return Source(reader.job, reader.row_ranges(), partial(_read, reader.pinned))


def searched_source(job: Job) -> Source:
    """A piece is the bounds of a task, as bytes: Dask would be slow to name a frame of many tuples."""
    starts = [*map(bytes, method_of(job).cut(job).starts), b""]
    return Source(job, list(map(_UP_TO.join, pairwise(starts))), partial(_search, job))


def with_tasks_of(job: Job, rows: float, most: int) -> Job:
    """The job in tasks of about so many rows, or fewer."""
    if job.problem.n <= _ONE_TASK_UP_TO:
        return replace(job, tasks=1)
    wanted = max(default_tasks(method_of(job).seconds(job)), ceil(survey(job).tree.solutions / rows))
    return replace(job, tasks=min(wanted, most))


def _read(run: PinnedRun, row_range: RowRange) -> list[BoardArray]:
    return [read_row_range(run, row_range)]


def _search(job: Job, bounds: bytes) -> Iterator[BoardArray]:
    n, (start, stop) = job.problem.n, map(tuple, bounds.split(_UP_TO))
    return until_cancelled(choose_engine(None, n).arrays(n, clip(job.regions(), start, stop or None), job.unique))


def fields_of(
    job: Job, arrays: Iterable[BoardArray], as_classes: bool, names: Sequence[str], dtype: DTypeLike = np.int16
) -> Iterator[NDArray[Any]]:
    """Yield these columns of the classes, or else of all solutions, in new arrays."""
    fields = list(map(column_names(job.problem.n, with_orbit=True).index, names))
    for array in arrays:
        if as_classes == job.unique:
            yield array[fields].astype(dtype, copy=False)
        elif as_classes:
            yield classes_of(array)[fields].astype(dtype, copy=False)
        else:
            yield from (np.array(image, dtype) for image in image_fields(array, fields))
