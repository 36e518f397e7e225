"""`open_run`, and what `show` lists of a run."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from queens_core.puzzle import Solution
from queens_jobs.model.options import Location

if TYPE_CHECKING:
    from queens_jobs.api.run import Run

_log = logging.getLogger("queens")


def open_run(path: Location, *, partial: bool = False) -> Run:
    """Open an enumeration, or a run of `stats`. An unfinished one is refused, unless it may be `partial`."""
    from queens_jobs.api.run import Run

    return Run(path, partial=partial)


class Listing(NamedTuple):
    n: int
    boards: Iterator[Solution]


def stored_boards(path: Location, unique: bool, offset: int, partial: bool) -> Listing:
    from queens_core.blocks import boards
    from queens_jobs.analysis.reader import Reader, open_for_analysis

    reader = Reader(open_for_analysis(path, partial))
    if unique and not reader.job.unique:
        return Listing(reader.n, islice(boards(reader.classes(), reader.n), offset, None))
    if reader.job.unique and not unique:
        _log.info("This run stores one solution for each class; `queens export --all` gives them all.")
    return Listing(reader.n, boards(reader.stored(offset), reader.n))
