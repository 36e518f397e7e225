"""`nth` and `rank`: convert between a solution and its position in lexicographic order, by counting solutions."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from queens_core.board_arrays import Stretch, between
from queens_core.problem import (
    InputError,
    Problem,
    Solution,
    SquareLike,
    columns_of,
    make_problem,
    whole_number,
)
from queens_core.rules import is_solution
from queens_core.search import stretches_from
from queens_jobs import ranking
from queens_jobs.api.reading import past, say_too_few
from queens_jobs.formats.quantities import duration_text
from queens_jobs.model.options import Location
from queens_jobs.running.spec import Spec

if TYPE_CHECKING:
    from distributed import Client

_LONG_SECONDS = 2  # the user is told of a longer wait
_log = logging.getLogger("queens")


def nth(
    n: int,
    k: int,
    client: Client | None = None,
    *,
    cluster: Location | None = None,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    workers: int | None = None,
    progress: bool = False,
) -> Solution:
    """Return solution number k in lexicographic order, as the column of each row's queen.

    For a large k the earlier solutions are counted instead of listed, which is much faster.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32.
    k
        The position of the solution, counted from 0.
    client
        A Dask `Client` to do the work, which is left open. By default this machine does the work.
    cluster
        The path of a cluster file, which describes where to do the work instead.
    workers
        The number of local cores, by default all, or of a batch cluster's jobs. It cannot be combined with `client`.
    queens, blocks
        Constraints, as for `count`. Only the solutions that satisfy them are numbered.
    progress
        Whether to show progress on stderr.

    Raises
    ------
    InputError
        If the board has k solutions or fewer.
    """
    return ranking.solution_at(
        make_problem(n, queens, blocks), whole_number("k", k, 0), Spec.of(client, cluster, workers, progress)
    )


def rank(
    board: Iterable[int],
    client: Client | None = None,
    *,
    cluster: Location | None = None,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    workers: int | None = None,
    progress: bool = False,
) -> int:
    """Return the position of a solution in lexicographic order, counted from 0. This is the inverse of `nth`.

    Parameters
    ----------
    board
        The solution, as the column of each row's queen, counted from 0.
    client
        A Dask `Client` to do the work, which is left open. By default this machine does the work.
    cluster
        The path of a cluster file, which describes where to do the work instead.
    workers
        The number of local cores, by default all, or of a batch cluster's jobs. It cannot be combined with `client`.
    queens, blocks
        Constraints, as for `count`. Only the solutions that satisfy them are numbered.
    progress
        Whether to show progress on stderr.

    Raises
    ------
    InputError
        If `board` is not a solution, or does not satisfy the constraints.
    """
    if not isinstance(board, Iterable) or not is_solution(columns := columns_of(board)):
        raise InputError(f"{board!r} is not a solution, with columns counted from 0")
    columns = tuple(map(int, columns))
    problem = make_problem(len(columns), queens, blocks)
    if not all(mask >> column & 1 for mask, column in zip(problem.masks(), columns, strict=True)):
        raise InputError(f"{columns} does not keep the placed queens and the blocked squares")
    return ranking.position_of(problem, columns, Spec.of(client, cluster, workers, progress))


def listing_from(problem: Problem, unique: bool, offset: int, engine: str | None) -> Iterator[Stretch]:
    """Return the solutions in order, or with `unique` the smallest of each class, without the first `offset`.

    Without `unique`, a large `offset` may run `stats` jobs during this call.
    """
    if unique:
        found = stretches_from(problem, True, (), engine)
        if offset > ranking.FEW_TO_SKIP and (seconds := ranking.listing_seconds(problem, True, offset)) > _LONG_SECONDS:
            _log.info(f"Classes cannot be skipped by counting. Listing them takes about {duration_text(seconds)}.")
        return past(offset, found)
    try:
        prefix, rest = ranking.jump(problem, offset, Spec(progress=True))
    except ranking.PastTheEnd as error:
        say_too_few(error.total, offset)
        return iter(())
    found = stretches_from(problem, False, prefix, engine)
    return between(found, rest) if prefix else past(offset, found)
