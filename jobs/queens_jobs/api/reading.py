"""`open_run`, and the listing of a run's boards for `queens show`."""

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
    """Open a run that `enumerate_solutions`, `count`, `stats` or `merge` wrote, to read or query it.

    Parameters
    ----------
    path
        The run's directory, or its s3:// address.
    partial
        Whether to accept a shard or an unfinished run, and read its finished tasks. By default such a run is refused.
    """
    from queens_jobs.api.run import Run

    return Run(path, partial=partial)


class Listing(NamedTuple):
    """The size of the board, and a lazy iterator over the solutions that `queens show` prints from a run."""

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
    """Return a run's boards in order, without the first `offset`.

    By default the boards are the stored rows. With `unique`, they are the smallest solution of each symmetry class.
    With constraints (`queens`, `blocks` or the board file `board`), they are all the solutions that satisfy them.
    Giving constraints together with `unique` raises InputError, and so does the run of a count, which has no boards.
    `partial` accepts a shard or an unfinished run. A warning is logged if no board is left.
    """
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
    """Yield the boards after the first `offset`. If no board is left, log a warning that says why."""
    seen = 0
    for seen, board in enumerate(boards, 1):
        if seen > offset:
            yield board
    if seen <= offset:
        say_too_few(seen, offset)


def say_too_few(boards: int, offset: int) -> None:
    """Log a warning that there is nothing to show, because there are only `boards` boards and `offset` skips them."""
    if boards:
        _log.warning(f"Nothing to show: --offset {offset} is past the end of the {counted(boards, 'board')}.")
    else:
        _log.warning("Nothing to show: there are no solutions.")
