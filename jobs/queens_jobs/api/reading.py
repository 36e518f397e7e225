"""`open_run`, and what `show` and `sql` print of a run."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from queens_core.problem import Solution, SquareLike
from queens_jobs.formats.quantities import counted
from queens_jobs.model.options import Location

if TYPE_CHECKING:
    from queens_jobs.api.run import Run

_log = logging.getLogger("queens")


def open_run(path: Location, *, partial: bool = False) -> Run:
    """Open a run of any command, to read or query it.

    Parameters
    ----------
    path
        The run's folder or address.
    partial
        Take what is there of a shard or an unfinished run, which is otherwise refused.
    """
    from queens_jobs.api.run import Run

    return Run(path, partial=partial)


class Listing(NamedTuple):
    n: int
    boards: Iterator[Solution]


def stored_boards(
    path: Location,
    unique: bool,
    offset: int,
    partial: bool,
    queens: Iterable[SquareLike],
    blocks: Iterable[SquareLike],
    board: Location | None,
) -> Listing:
    from queens_core.board_arrays import boards
    from queens_jobs.reading.matching import matches_in_order, wanted_problem
    from queens_jobs.reading.reader import Reader, open_for_analysis

    reader = Reader(open_for_analysis(path, partial))
    if wanted := wanted_problem(reader.job, queens, blocks, board, unique):
        return Listing(reader.n, past(offset, boards(matches_in_order(reader, wanted), reader.n)))
    if unique and not reader.job.unique:
        return Listing(reader.n, past(offset, boards(reader.classes(), reader.n)))
    if reader.job.unique and not unique:
        _log.info("This run stores one solution for each class; `queens export --all` gives them all.")
    if offset >= reader.rows:
        say_too_few(reader.rows, offset)
    return Listing(reader.n, boards(reader.stored(offset), reader.n))


def past(offset: int, boards: Iterable[Solution]) -> Iterator[Solution]:
    """The boards after the first few. If there are none, it says why."""
    seen = 0
    for seen, board in enumerate(boards, 1):
        if seen > offset:
            yield board
    if seen <= offset:
        say_too_few(seen, offset)


def say_too_few(boards: int, offset: int) -> None:
    if boards:
        _log.warning(f"Nothing to show: --offset {offset} is past the end of the {counted(boards, 'board')}.")
    else:
        _log.warning("Nothing to show: there are no solutions.")
