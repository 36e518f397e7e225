"""`enumerate_solutions`, `count`, `stats`, `merge` and `plan`."""

import os
from collections.abc import Iterable
from typing import cast

from queens_core.backtracking.engines import ENGINES
from queens_core.problem import InputError, SquareLike
from queens_jobs.api.cluster_args import ClientOrFlags, checked_workers, cluster_for
from queens_jobs.formats.board_files import read_problem
from queens_jobs.methods import forecast_for, make_job, method_of
from queens_jobs.model.job import Job
from queens_jobs.model.options import Location, RunOptions
from queens_jobs.model.records import Progress
from queens_jobs.model.results import Forecast, Merged, Stats
from queens_jobs.model.shards import checked_shard
from queens_jobs.model.summary import Summary
from queens_jobs.running.driver import run_unstored
from queens_jobs.running.progress import progress_display


def enumerate_solutions(
    n: int | None = None,
    out: Location | None = None,
    client: ClientOrFlags = None,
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
    shard: tuple[int, int] | None = None,
) -> Summary:
    """Store one solution for each symmetry class, or go on with the run that is in `out`.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    out
        A folder, or an s3:// address.
    client, workers
        A Dask `Client`, which is left open; or else the number of local cores, by default all.
    all_solutions
        Store every solution. With constraints, that is done anyway.
    queens, blocks, board
        Squares that must hold a queen or stay empty, each as "b4" or (row, column); and a file that draws some.
    engine
        "board", "flags" or "lanes"; by default the fastest.
    depth, tasks
        Cut the work after this many rows, or into this many even tasks. By default its size decides.
    overwrite
        Delete the run that is in `out`, and start again.
    force
        Start even if the output seems too large for the disk.
    progress
        Show progress on stderr.
    shard
        A pair (i, k): do only share i, from 1, of k. `merge` joins the shares.
    """
    job = make_job("enumerate", read_problem(n, queens, blocks, board), all_solutions, engine, depth, tasks)
    if out is None:
        raise InputError("out is required: the folder for the solutions")
    return run_job(job, shard, out, client, workers, _options(engine, overwrite, force, progress))


def count(
    n: int | None = None,
    out: Location | None = None,
    client: ClientOrFlags = None,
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
    shard: tuple[int, int] | None = None,
) -> Summary:
    """Count the solutions, as `total`, and their symmetry classes, as `unique` and `orbits`, without storing boards.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    out
        A folder or an s3:// address for the terms, so that the count can be resumed and audited.
    client, workers
        A Dask `Client`, which is left open; or else the number of local cores, by default all.
    queens, blocks, board
        Squares that must hold a queen or stay empty, each as "b4" or (row, column); and a file that draws some.
    engine
        "board", "flags", "lanes", "colour-split" or "rings"; by default the fastest.
    depth, tasks
        Cut the work after this many rows, or into this many even tasks. By default its size decides.
    overwrite
        Delete the run that is in `out`, and start again.
    progress
        Show progress on stderr.
    shard
        A pair (i, k): do only share i, from 1, of k. `merge` joins the shares.
    """
    job = make_job("count", read_problem(n, queens, blocks, board), False, engine, depth, tasks)
    return run_job(job, shard, out, client, workers, _options(engine, overwrite, False, progress))


def stats(
    n: int | None = None,
    out: Location | None = None,
    client: ClientOrFlags = None,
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
    shard: tuple[int, int] | None = None,
) -> Stats:
    """Count the solutions, and as `squares` those that have a queen on each square.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    out
        A folder or an s3:// address for the terms, so that the count can be resumed and audited.
    client, workers
        A Dask `Client`, which is left open; or else the number of local cores, by default all.
    queens, blocks, board
        Squares that must hold a queen or stay empty, each as "b4" or (row, column); and a file that draws some.
    engine
        "board", "flags", "lanes" or "colour-split"; by default the fastest.
    depth, tasks
        Cut the work after this many rows, or into this many even tasks. By default its size decides.
    overwrite
        Delete the run that is in `out`, and start again.
    progress
        Show progress on stderr.
    shard
        A pair (i, k): do only share i, from 1, of k. `merge` joins the shares.
    """
    job = make_job("stats", read_problem(n, queens, blocks, board), False, engine, depth, tasks)
    return cast(Stats, run_job(job, shard, out, client, workers, _options(engine, overwrite, False, progress)))


def merge(
    sources: Iterable[Location],
    out: Location,
    client: ClientOrFlags = None,
    *,
    workers: int | None = None,
    progress: bool = False,
) -> Merged:
    """Gather the finished tasks of runs that share a plan, such as a job's shards.

    What is `missing` can be merged later, or computed by resuming `out`.

    Parameters
    ----------
    sources
        The runs' folders or addresses. They are left as they are.
    out
        The folder or address of the merged run.
    client, workers
        A Dask `Client`, which is left open; or else the number of local cores, by default all.
    progress
        Show progress on stderr.
    """
    from queens_jobs.running import merging
    from queens_jobs.storage.opening import open_store

    if isinstance(sources, str | os.PathLike) or not isinstance(sources, Iterable):
        raise InputError(f"sources must be a list of run directories, not {sources!r}")
    cluster = cluster_for(client, workers)
    return merging.merge([open_store(source) for source in sources], open_store(out), cluster, progress)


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
    squares: bool = False,
    shard: tuple[int, int] | None = None,
    progress: bool = False,
) -> Forecast:
    """Forecast the `tasks`, `rows`, `bytes`, `core_hours` and `memory_bytes` of a job, from samples run on this CPU.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    count, squares
        Forecast `count`, or `stats`, in place of `enumerate_solutions`.
    all_solutions
        Forecast storing every solution.
    queens, blocks, board
        Squares that must hold a queen or stay empty, each as "b4" or (row, column); and a file that draws some.
    depth, tasks
        Cut the work after this many rows, or into this many even tasks. By default its size decides.
    shard
        A pair (i, k): forecast only share i, from 1, of k.
    progress
        Show progress on stderr.
    """
    problem = read_problem(n, queens, blocks, board)
    if (count or squares) and all_solutions:
        raise InputError("a count stores no solutions, so it cannot store them all")
    command = "count" if count else "enumerate"
    job = make_job("stats" if squares else command, problem, all_solutions, None, depth, tasks)
    with progress_display(progress, Progress(0)) as show:
        return forecast_for(job, checked_shard(shard), show)


def job_script(client: ClientOrFlags, workers: int | None) -> str:
    """What `--dry-run` prints."""
    return cluster_for(client, workers).job_script()


def _options(engine: str | None, overwrite: bool, force: bool, progress: bool) -> RunOptions:
    """`--engine` may name a method instead, which the job then holds."""
    return RunOptions(engine if engine in ENGINES else None, overwrite, force, progress, any_method=engine is None)


def run_job(
    job: Job,
    shard: tuple[int, int] | None,
    out: Location | None,
    client: ClientOrFlags,
    workers: int | None,
    options: RunOptions,
) -> Summary:
    workers, shard = checked_workers(workers), checked_shard(shard)
    if shard and out is None:
        raise InputError("a shard is of use only once it is merged, so give it a folder with --out")
    if out is not None:
        from queens_jobs.running.stored_driver import run_stored
        from queens_jobs.storage.opening import open_store

        cluster = cluster_for(client, workers)
        return run_stored(job, shard, open_store(out), cluster, options)
    wants_tasks = client is not None or job.depth or job.tasks
    if not wants_tasks and method_of(job).is_quick(job, options.engine):
        return run_unstored(job, None, options)
    return run_unstored(job, cluster_for(client, workers), options)
