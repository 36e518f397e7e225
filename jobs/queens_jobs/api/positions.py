"""`nth` and `rank`: convert between a solution and its position in lexicographic order, by counting solutions."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import cast

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.regions import clip, search_regions
from queens_core.problem import (
    InputError,
    Prefix,
    Problem,
    Solution,
    SquareLike,
    columns_of,
    make_problem,
    whole_number,
)
from queens_core.search import solutions
from queens_core.symmetry.one_board import is_solution
from queens_jobs.api.cluster_args import ClientOrFlags
from queens_jobs.api.reading import past, say_too_few
from queens_jobs.api.solving import run_job
from queens_jobs.formats.quantities import counted, duration_text
from queens_jobs.methods import make_job, method_of
from queens_jobs.methods.prefixes import survey
from queens_jobs.model.options import RunOptions
from queens_jobs.model.results import Stats

_FEW_TO_SKIP = 10_000  # so few solutions are simply listed, without a forecast of the time
_SKIP_SECONDS = 5e-7  # the time to turn one solution into a tuple
_LONG_SECONDS = 2  # the user is told of a longer wait
_log = logging.getLogger("queens")


class PastTheEnd(InputError):
    """Raised when solution number k, counted from 0, is asked for, but the board has only `total` solutions."""

    def __init__(self, total: int, k: int) -> None:
        super().__init__(total, k)  # pickle calls the class with these again
        self.total, self.k = total, k

    def __str__(self) -> str:
        return f"there is no solution number {self.k:,}: the board has {counted(self.total, 'solution')}, from 0"


def nth(
    n: int,
    k: int,
    client: ClientOrFlags = None,
    *,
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
    workers
        The number of local cores to use. The default is all of them. It cannot be combined with `client`.
    queens, blocks
        Constraints, as for `count`. Only the solutions that satisfy them are numbered.
    progress
        Whether to show progress on stderr.

    Raises
    ------
    InputError
        If the board has k solutions or fewer.
    """
    problem, k = make_problem(n, queens, blocks), whole_number("k", k, 0)
    prefix, rest = _jump(problem, k, client, workers, progress)
    seen = 0
    for seen, board in enumerate(_solutions_from(problem, prefix, None), 1):
        if seen > rest:
            return board
    raise PastTheEnd(seen, k)


def rank(
    board: Iterable[int],
    client: ClientOrFlags = None,
    *,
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
    workers
        The number of local cores to use. The default is all of them. It cannot be combined with `client`.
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
    problem, before = make_problem(len(columns), queens, blocks), 0
    if not all(mask >> column & 1 for mask, column in zip(problem.masks(), columns, strict=True)):
        raise InputError(f"{columns} does not keep the placed queens and the blocked squares")
    for row, column in enumerate(columns):
        # Count the solutions that agree with the board above this row, and have a queen further left in it.
        above = _with_prefix(problem, columns[:row])
        if above.masks()[row] & (1 << column) - 1:
            further_right = tuple((row, other) for other in range(column, problem.n))
            job = make_job("count", make_problem(problem.n, above.queens, above.blocks + further_right))
            is_quick = method_of(job).is_quick(job, None)
            before += run_job(
                job, None, None, *((None, None) if is_quick else (client, workers)), _options(progress)
            ).total
    return before


def listing_from(problem: Problem, unique: bool, offset: int, engine: str | None) -> Iterator[Solution]:
    """Return an iterator over the solutions in order, without the first `offset`. Log a warning if none is left.

    With `unique`, the iterator gives only the smallest solution of each symmetry class, and a problem with placed
    queens or blocked squares raises InputError. Without it, a large `offset` may run `stats` jobs during this call.
    """
    if unique:
        found = solutions(problem.n, True, queens=problem.queens, blocks=problem.blocks, engine=engine)
        if offset > _FEW_TO_SKIP and (seconds := _listing_seconds(problem, True, offset)) > _LONG_SECONDS:
            _log.info(f"Classes cannot be skipped by counting. Listing them takes about {duration_text(seconds)}.")
        return past(offset, found)
    try:
        prefix, rest = _jump(problem, offset, None, None, progress=True)
    except PastTheEnd as error:
        say_too_few(error.total, offset)
        return iter(())
    found = _solutions_from(problem, prefix, engine)
    return islice(found, rest, None) if prefix else past(offset, found)


def _jump(problem: Problem, k: int, client: ClientOrFlags, workers: int | None, progress: bool) -> tuple[Prefix, int]:
    """Return a prefix of solution number k, and that solution's position among the solutions with the same prefix.

    Each row of the prefix costs one `stats` job. The prefix stops growing, and may stay empty, once it is forecast to
    be cheaper to list the remaining solutions. Raise PastTheEnd if a `stats` job shows that there is no such solution.
    """
    prefix: Prefix = ()
    while k > _FEW_TO_SKIP:
        below = _with_prefix(problem, prefix)
        job = make_job("stats", below)
        if _listing_seconds(below, False, k) <= method_of(job).seconds(job):
            break
        _log.info(f"Counting the solutions by their queen in row {len(prefix)}.")
        counts = cast(Stats, run_job(job, None, None, client, workers, _options(progress))).squares[len(prefix)]
        if k >= sum(counts):  # this can happen only in the first row
            raise PastTheEnd(sum(counts), k)
        column = 0
        while k >= counts[column]:
            k, column = k - counts[column], column + 1
        prefix += (column,)
    return prefix, k


def _listing_seconds(problem: Problem, unique: bool, k: int) -> float:
    """Forecast the seconds to list the first k solutions (with `unique`, classes), or all if there are fewer."""
    job = make_job("enumerate", problem, all_solutions=not unique)
    total = max(1, survey(job).tree.solutions)
    return min(k, total) * (_SKIP_SECONDS + method_of(job).seconds(job) / total)


def _with_prefix(problem: Problem, prefix: Prefix) -> Problem:
    """Return the problem with the prefix's queens added to its placed queens."""
    return replace(problem, queens=tuple(sorted({*problem.queens, *enumerate(prefix)})))


def _solutions_from(problem: Problem, prefix: Prefix, engine: str | None) -> Iterator[Solution]:
    """Return an iterator over the solutions in order, from the first that starts with `prefix` to the very last."""
    regions = clip(filter(all, search_regions(problem, False)), prefix, None)
    return choose_engine(engine, problem.n).solutions(problem.n, regions, False)


def _options(progress: bool) -> RunOptions:
    return RunOptions(progress=progress, could_be_stored=False)
