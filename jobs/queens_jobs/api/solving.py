"""`enumerate_solutions`, `count`, `stats`, `merge` and `plan`."""

import os
from collections.abc import Iterable
from typing import cast

from queens_core.backtracking.engines import ENGINES
from queens_core.puzzle import InputError, SquareLike
from queens_jobs.api.cluster_args import ClientOrFlags, checked_workers, cluster_for
from queens_jobs.formats.board_files import read_puzzle
from queens_jobs.methods import forecast_for, make_job, method_of
from queens_jobs.model.job import Job
from queens_jobs.model.options import Location, RunOptions
from queens_jobs.model.results import Forecast, Merged, Stats
from queens_jobs.model.shards import checked_shard
from queens_jobs.model.summary import Summary
from queens_jobs.running.driver import run_unstored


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
    """Store one solution for each symmetry class in `out`, or go on with the run that is there.

    The work runs on `client`, which is left open, or else on `workers` local cores. The keywords are the
    flags of `queens enumerate`.
    """
    job = make_job("enumerate", read_puzzle(n, queens, blocks, board), all_solutions, engine, depth, tasks)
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
    """Count solutions without storing them. With `out`, the count can be resumed and audited."""
    job = make_job("count", read_puzzle(n, queens, blocks, board), False, engine, depth, tasks)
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
    """As `count`, and also count the solutions that have a queen on each square."""
    job = make_job("stats", read_puzzle(n, queens, blocks, board), False, engine, depth, tasks)
    return cast(Stats, run_job(job, shard, out, client, workers, _options(engine, overwrite, False, progress)))


def merge(
    sources: Iterable[Location],
    out: Location,
    client: ClientOrFlags = None,
    *,
    workers: int | None = None,
    progress: bool = False,
) -> Merged:
    """Gather the finished tasks of runs that share a plan, such as a job's shards, into `out`.

    The sources are left as they are. What is `missing` can be merged later, or computed by resuming `out`.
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
) -> Forecast:
    """Estimate what `enumerate_solutions` would take on this CPU; or `count`; or with `squares`, `stats`."""
    puzzle = read_puzzle(n, queens, blocks, board)
    if (count or squares) and all_solutions:
        raise InputError("a count stores no solutions, so it cannot store them all")
    command = "count" if count else "enumerate"
    job = make_job("stats" if squares else command, puzzle, all_solutions, None, depth, tasks)
    return forecast_for(job, checked_shard(shard))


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
