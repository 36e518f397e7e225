"""The public functions. Each loads the heavy libraries only once it knows that it needs them."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any

from queens_core.puzzle import InputError, SquareLike
from queens_jobs.formats.board_files import read_puzzle
from queens_jobs.planning.job import count_job, enumeration_job
from queens_jobs.running.cluster_config import choose_cluster
from queens_jobs.running.dispatch import RunOptions, run_job
from queens_jobs.summary import Summary

if TYPE_CHECKING:
    from queens_jobs.analysis.run import Run
    from queens_jobs.planning.forecast import Forecast

Location = str | PathLike[str]


def enumerate_solutions(
    n: int | None = None,
    out: Location | None = None,
    client: Any = None,
    *,
    all_solutions: bool = False,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    engine: str | None = None,
    depth: int | None = None,
    tasks: int | None = None,
    workers: int | None = None,
    overwrite: bool = False,
    force: bool = False,
    progress: bool = False,
) -> Summary:
    """Store one solution for each symmetry class in `out`, or go on with the run that is there.

    The work runs on `client`, which is left open, or else on `workers` local cores. The keywords are the
    flags of `queens enumerate`.
    """
    job = enumeration_job(read_puzzle(n, queens, blocks, board), all_solutions, depth, tasks)
    if out is None:
        raise InputError("out is required: the folder for the solutions")
    return run_job(job, RunOptions(out, choose_cluster(workers, client=client), engine, overwrite, force, progress))


def count(
    n: int | None = None,
    out: Location | None = None,
    client: Any = None,
    *,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    engine: str | None = None,
    depth: int | None = None,
    tasks: int | None = None,
    workers: int | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Summary:
    """Count solutions without storing them. With `out`, the count can be resumed and audited."""
    job = count_job(read_puzzle(n, queens, blocks, board), engine, depth, tasks)
    return run_job(job, RunOptions(out, choose_cluster(workers, client=client), engine, overwrite, progress=progress))


def plan(
    n: int | None = None,
    *,
    count: bool = False,
    all_solutions: bool = False,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    depth: int | None = None,
    tasks: int | None = None,
) -> Forecast:
    """Estimate what `enumerate_solutions`, or with `count=True` what `count`, would take on this CPU."""
    puzzle = read_puzzle(n, queens, blocks, board)
    if count and all_solutions:
        raise InputError("a count stores no solutions, so it cannot store them all")
    job = count_job(puzzle, None, depth, tasks) if count else enumeration_job(puzzle, all_solutions, depth, tasks)

    from queens_jobs.planning.forecast import forecast

    return forecast(job)


def open_run(path: Location, *, partial: bool = False) -> Run:
    """Open an enumeration for reading. An unfinished one is refused, unless `partial` asks for what is there."""
    from queens_jobs.analysis.run import Run

    return Run(path, partial=partial)
