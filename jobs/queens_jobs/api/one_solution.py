"""`solve`: find one solution, even for a very large board."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from numbers import Real
from typing import TYPE_CHECKING

from queens_core.problem import InputError, Problem, Solution, SquareLike, whole_number
from queens_core.util.work_time import work_clock
from queens_jobs.formats.board_files import read_problem
from queens_jobs.model.errors import RunError
from queens_jobs.model.options import MAX_SOLVED_N, Location
from queens_jobs.model.records import Progress
from queens_jobs.running.progress import progress_display

if TYPE_CHECKING:
    from queens_core.one_solution.boards import Columns


def solve(
    n: int | None = None,
    seed: int | None = None,
    *,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    time_limit: float | None = None,
    progress: bool = False,
) -> Solution | None:
    """Return one solution as the column of each row's queen, or None if it is proved that there is no solution.

    The search is exact if at most 64 rows have no placed queen. The solutions are not equally likely; use `sample` for
    uniformly random solutions.

    Parameters
    ----------
    n
        The size of the board, from 1 to 10,000,000. It may be None if `board` is given.
    seed
        Different seeds usually give different solutions. The same arguments always give the same solution. Without a
        seed, an empty board above n=3 gets a solution from a formula, with no search.
    queens, blocks, board
        Constraints, as for `count`.
    time_limit
        The most seconds to search for. The time to compile the search does not count. By default there is no limit.
    progress
        Whether to show progress on stderr.

    Raises
    ------
    RunError
        If the board is undecided: the time ran out, or over 64 rows are open and the search gave up.
    """
    return solve_problem(read_problem(n, queens, blocks, board, MAX_SOLVED_N), seed, time_limit, progress)


def solve_problem(problem: Problem, seed: int | None, time_limit: float | None, progress: bool) -> Solution | None:
    from queens_core.one_solution.boards import constructed, is_completion

    seed = None if seed is None else whole_number("seed", seed, 0)
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
        raise InputError(f"the time limit must be a number of seconds above 0, not {time_limit!r}")
    if seed is None and not problem.constrained and problem.n > 3:
        found = constructed(problem.n)
    elif (searched := _search(problem, seed or 0, time_limit or inf, progress)) is None:
        return None
    else:
        found = searched
    if not is_completion(found, problem):
        raise RunError("the board that was found is not a solution; please report this fault")
    return tuple(found.tolist())


def _search(problem: Problem, seed: int, seconds: float, progress: bool) -> Columns | None:
    """Return a solution, or None if there is proved to be none. Raise RunError if the board stays undecided."""
    from queens_core.one_solution.boards import Partial
    from queens_core.one_solution.exact import MOST_OPEN_ROWS, by_exact_search
    from queens_core.one_solution.local import by_local_search

    is_exact = problem.n - len(problem.queens) <= MOST_OPEN_ROWS
    search, started = (by_exact_search if is_exact else by_local_search)(Partial.of(problem), seed), work_clock()
    with progress_display(progress, Progress(0)) as show:
        try:
            while work_clock() - started < seconds:
                show(Progress(next(search)))
        except StopIteration as end:
            if is_exact or end.value is not None:
                return end.value
            raise RunError(
                f"undecided: the search gave up, and can prove that there is no solution only with at most "
                f"{MOST_OPEN_ROWS} open rows. Try another seed"
            ) from None
    raise RunError(f"undecided: the search reached its time limit of {seconds:g} s")
