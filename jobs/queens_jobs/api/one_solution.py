"""`solve`: find one solution, even for a very large board."""

from collections.abc import Iterable

from queens_core.problem import MAX_N, InputError, Problem, Solution, SquareLike, whole_number
from queens_jobs.formats.board_files import read_problem
from queens_jobs.model.errors import RunError
from queens_jobs.model.options import MAX_SOLVED_N, Location


def solve(
    n: int | None = None,
    seed: int | None = None,
    *,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
) -> Solution | None:
    """Return one solution as the column of each row's queen, or None if it is proved that there is no solution.

    Up to n=32 the search is exact. The solutions are not equally likely; use `sample` for uniformly random solutions.

    Parameters
    ----------
    n
        The size of the board, from 1 to 10,000,000. It may be None if `board` is given.
    seed
        Different seeds usually give different solutions. The same arguments always give the same solution. Without a
        seed, an empty board above n=3 gets a solution from a formula, with no search.
    queens, blocks, board
        Constraints, as for `count`. Above n=32, placed queens are allowed, but blocked squares are not.

    Raises
    ------
    RunError
        If n is above 32 and the search gives up. A solution may still exist.
    """
    return solve_problem(read_problem(n, queens, blocks, board, MAX_SOLVED_N), seed)


def solve_problem(problem: Problem, seed: int | None) -> Solution | None:
    import numpy as np

    from queens_core.one_solution import exact, large

    seed = None if seed is None else whole_number("seed", seed, 0)
    if seed is None and not problem.constrained and problem.n > 3:
        found = large.constructed(problem.n)
    elif problem.n <= MAX_N:
        if (solution := exact.by_exact_search(problem.masks(), seed or 0)) is None:
            return None
        found = np.array(solution, np.int32)
    elif problem.blocks:
        raise InputError(f"above n={MAX_N}, solve takes placed queens, but no blocked squares")
    elif (searched := large.by_local_search(problem.n, problem.queens, seed or 0)) is not None:
        found = searched
    else:
        raise RunError("the search gave up and found no solution, though one may exist. Try another seed")
    if not large.is_completion(found, problem.queens, problem.blocks):
        raise RunError("the board that was found is not a solution; please report this fault")
    return tuple(found.tolist())
