"""`sample` and `estimate`: draw random solutions, and estimate their number, from random trials of the search."""

from __future__ import annotations

import logging
import secrets
from collections.abc import Callable, Iterable
from operator import call
from typing import TYPE_CHECKING, BinaryIO

from queens_core.board_arrays import BoardArray, boards
from queens_core.problem import Problem, Solution, SquareLike, whole_number
from queens_core.util.lazy import np
from queens_jobs.formats.board_files import read_problem
from queens_jobs.model.options import MAX_SAMPLE, Location
from queens_jobs.model.results import Estimate
from queens_jobs.running.spec import Spec

if TYPE_CHECKING:
    from distributed import Client

_log = logging.getLogger("queens")


def sample(
    n: int | None = None,
    k: int = 1,
    seed: int | None = None,
    client: Client | None = None,
    *,
    cluster: Location | None = None,
    unique: bool = False,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> list[Solution]:
    """Return k different solutions, drawn uniformly at random. No stored run is needed.

    Each solution is a tuple with the column of each row's queen.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    k
        The number of solutions to draw, up to 1,000,000.
    seed
        The same seed gives the same result, wherever the work runs. By default a new seed is chosen and logged.
    client
        A Dask `Client` to do the work, which is left open. By default this machine does the work.
    cluster
        The path of a cluster file, which describes where to do the work instead.
    workers
        The number of local cores, by default all, or of a batch cluster's jobs. It cannot be combined with `client`.
    unique
        Whether to draw symmetry classes instead, and return the smallest solution of each.
    queens, blocks
        Squares that must hold a queen, and squares that must stay empty. Each is "b4" or a (row, column) pair.
    board
        The path of a board file, which gives the size and any placed queens and blocked squares.
    progress
        Whether to show progress on stderr.

    Raises
    ------
    InputError
        If the board has fewer than k solutions (or classes), or if `unique` is combined with constraints.
    RunError
        If solutions are so rare that drawing them would take more than 24 hours on one core.
    """
    problem, spec = read_problem(n, queens, blocks, board), Spec.of(client, cluster, workers, progress)
    return list(boards([draw_sample(problem, k, seed, unique, spec)], problem.n))


def draw_sample(problem: Problem, k: int, seed: int | None, unique: bool, spec: Spec) -> BoardArray:
    from queens_jobs.sampling.from_trials import draw_solutions

    k, seed = whole_number("k", k, 0, MAX_SAMPLE), chosen_seed(seed)
    drawn = draw_solutions(problem, k, seed, unique, spec) if k else np.empty((problem.n, 0), np.int8)
    return checked_sample(problem, drawn, unique)


def estimate(
    n: int | None = None,
    seed: int | None = None,
    client: Client | None = None,
    *,
    cluster: Location | None = None,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Estimate:
    """Estimate the number of solutions from random trials, which takes only seconds.

    The result has the unbiased `estimate` and its `standard_error`. The command is `queens count --estimate`.

    If solutions seem too rare for trials, and counting them is predicted to take at most 10 seconds on one core, they
    are counted instead. The result is then exact, and its `trials` and `standard_error` are 0.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    seed
        The same seed gives the same result, wherever the work runs. By default a new seed is chosen and logged.
    client
        A Dask `Client` to do the work, which is left open. By default this machine does the work.
    cluster
        The path of a cluster file, which describes where to do the work instead.
    workers
        The number of local cores, by default all, or of a batch cluster's jobs. It cannot be combined with `client`.
    queens, blocks
        Squares that must hold a queen, and squares that must stay empty. Each is "b4" or a (row, column) pair.
    board
        The path of a board file, which gives the size and any placed queens and blocked squares.
    progress
        Whether to show progress on stderr.

    Raises
    ------
    RunError
        If the trials find no solution. The board then has none, or too few to estimate.
    """
    return estimate_of(read_problem(n, queens, blocks, board), seed, Spec.of(client, cluster, workers, progress))


def estimate_of(problem: Problem, seed: int | None, spec: Spec) -> Estimate:
    from queens_jobs.sampling.estimate import estimate_count

    return estimate_count(problem, chosen_seed(seed), spec)


def chosen_seed(seed: int | None) -> int:
    """Return the seed, checked. If it is None, choose a random seed and log it, so that the draw can be repeated."""
    if seed is None:
        seed = secrets.randbelow(10**9)
        _log.info(f"Drawing with --seed {seed}.")
    return whole_number("seed", seed, 0)


def checked_sample(problem: Problem, drawn: BoardArray, unique: bool) -> BoardArray:
    """Return the drawn boards, with their orbits if `unique` is true. Raise RunError if the verifier finds a fault."""
    from queens_core.symmetry.in_bulk import orbits_if_least
    from queens_jobs.verification.rows import require_sound_sample

    checked = np.vstack([drawn, orbits_if_least(drawn)]) if unique else drawn
    require_sound_sample(problem, checked)
    return checked


def write_sample(
    n: int, draw: Callable[[], BoardArray], unique: bool, to: Location | BinaryIO, form: str | None, one_based: bool
) -> None:
    """Write the boards of `draw()` as `export` would. `to` is opened first, so that a bad name wastes no work."""
    from queens_jobs.reading.export import Listing, export

    export(Listing(n, map(call, [draw]), with_orbit=unique), to, form, one_based)
