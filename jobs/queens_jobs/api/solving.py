"""The functions that run and merge jobs: `enumerate_solutions`, `count`, `stats` and `merge`."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from queens_core.backtracking.engines import ENGINES
from queens_core.problem import InputError, SquareLike
from queens_jobs.formats.board_files import read_problem
from queens_jobs.methods import make_job, method_of, plan_for, work_of
from queens_jobs.model.job import Job
from queens_jobs.model.options import Location, RunOptions
from queens_jobs.model.results import Merged, Stats
from queens_jobs.model.shards import checked_shard
from queens_jobs.model.summary import Summary
from queens_jobs.running.driver import run_unstored
from queens_jobs.running.spec import Spec

if TYPE_CHECKING:
    from distributed import Client

_LONG_SECONDS = 10
_log = logging.getLogger("queens")


def enumerate_solutions(
    n: int | None = None,
    out: Location | None = None,
    client: Client | None = None,
    *,
    cluster: Location | None = None,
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
    """Find the solutions, and store one of each symmetry class as Parquet files in the directory `out`.

    A symmetry class is a solution together with its rotations and reflections. If `out` holds an unfinished run of the
    same job, the call resumes that run. If the run is finished, the call only returns its summary. A different job in
    `out` raises InputError, unless `overwrite` is set.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    out
        The directory or s3:// address to store the run in. It is required.
    client
        A Dask `Client` to do the work, which is left open. By default this machine does the work.
    cluster
        The path of a cluster file, which describes where to do the work instead.
    workers
        The number of local cores, by default all, or of a batch cluster's jobs. It cannot be combined with `client`.
    all_solutions
        Whether to store every solution. A job with placed queens or blocked squares always stores every solution.
    queens, blocks
        Squares that must hold a queen, and squares that must stay empty. Each is "b4" or a (row, column) pair.
    board
        The path of a board file, which gives the size and any placed queens and blocked squares.
    engine
        The solver: "board" (the textbook one), "flags" (plain Python) or "lanes" (compiled). The default is the fastest
        for this n.
    depth
        Make one task for each placement of the first `depth` rows. With `tasks`, cut the work at this depth.
    tasks
        The number of tasks to aim for, each of about equal cost. By default the size of the job decides.
    overwrite
        Whether to delete the run that is in `out`, and start again.
    force
        Whether to start even if the output seems too large for the disk.
    progress
        Whether to show progress on stderr.
    shard
        A pair (i, k). Do only share i of k equal shares of the tasks, with i from 1. `merge` joins the shares.
    """
    job = make_job("enumerate", read_problem(n, queens, blocks, board), all_solutions, engine, depth, tasks)
    if out is None:
        raise InputError("out is required: the directory for the solutions")
    return run_job(job, run_options(engine, out, shard, overwrite, force), Spec.of(client, cluster, workers, progress))


def count(
    n: int | None = None,
    out: Location | None = None,
    client: Client | None = None,
    *,
    cluster: Location | None = None,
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
    """Count the solutions and their symmetry classes, without storing any boards.

    In the result, `total` is the number of solutions, `unique` is the number of classes, and `orbits` is the number of
    classes of each size. Placed queens and blocked squares are called constraints. With constraints, only the solutions
    that satisfy them are counted, and classes are not counted.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    out
        A directory or an s3:// address to store the partial sums in, so that the job can be resumed and verified.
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
    engine
        How to count: "board", "flags", "lanes", "colour-split", "rings" or "chains". The default is the fastest.
        The first three find each solution by backtracking, and the others count without listing solutions.
    depth
        Make one task for each placement of the first `depth` rows. With `tasks`, cut the work at this depth.
    tasks
        The number of tasks to aim for, each of about equal cost. By default the size of the job decides.
    overwrite
        Whether to delete the run that is in `out`, and start again.
    progress
        Whether to show progress on stderr.
    shard
        A pair (i, k). Do only share i of k equal shares of the tasks, with i from 1. `merge` joins the shares.
    """
    job = make_job("count", read_problem(n, queens, blocks, board), False, engine, depth, tasks)
    return run_job(job, run_options(engine, out, shard, overwrite), Spec.of(client, cluster, workers, progress))


def stats(
    n: int | None = None,
    out: Location | None = None,
    client: Client | None = None,
    *,
    cluster: Location | None = None,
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
    """Count the solutions as `count` does, and also count how many of them have a queen on each square.

    In the result, `squares[row][column]` is the number of solutions with a queen on that square.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    out
        A directory or an s3:// address to store the partial sums in, so that the job can be resumed and verified.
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
    engine
        How to count: "board", "flags", "lanes" or "colour-split". The default is the fastest for the board.
        The first three find each solution by backtracking, and the last counts without listing solutions.
    depth
        Make one task for each placement of the first `depth` rows. With `tasks`, cut the work at this depth.
    tasks
        The number of tasks to aim for, each of about equal cost. By default the size of the job decides.
    overwrite
        Whether to delete the run that is in `out`, and start again.
    progress
        Whether to show progress on stderr.
    shard
        A pair (i, k). Do only share i of k equal shares of the tasks, with i from 1. `merge` joins the shares.
    """
    job = make_job("stats", read_problem(n, queens, blocks, board), False, engine, depth, tasks)
    options = run_options(engine, out, shard, overwrite)
    return cast(Stats, run_job(job, options, Spec.of(client, cluster, workers, progress)))


def merge(
    sources: Iterable[Location],
    out: Location,
    client: Client | None = None,
    *,
    cluster: Location | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Merged:
    """Gather the finished tasks of several runs with the same plan, such as the shards of a job, into one run.

    The result's `missing` lists the tasks that the merged run still lacks. Merge them later, or compute them by
    resuming the job in `out`. A damaged part is skipped, and is listed in `faults` if no run has an intact copy.
    Raise InputError if the plans differ. Raise RunError if two runs disagree about a task's counts, or if a run's
    journal disagrees with its manifest.

    Parameters
    ----------
    sources
        The directories or s3:// addresses of the runs, or of directories that hold runs. They are not changed.
    out
        The directory or s3:// address of the merged run.
    client
        A Dask `Client` to do the work, which is left open. By default this machine does the work.
    cluster
        The path of a cluster file, which describes where to do the work instead.
    workers
        The number of local cores, by default all, or of a batch cluster's jobs. It cannot be combined with `client`.
    progress
        Whether to show progress on stderr.
    """
    return merge_runs(sources, out, Spec.of(client, cluster, workers, progress))


def merge_runs(sources: Iterable[Location], out: Location, spec: Spec) -> Merged:
    from queens_jobs.running import merging
    from queens_jobs.storage.opening import open_store

    if isinstance(sources, str | os.PathLike) or not isinstance(sources, Iterable):
        raise InputError(f"sources must be a list of run directories, not {sources!r}")
    return merging.merge([open_store(source) for source in sources], open_store(out), spec)


def run_options(
    engine: str | None, out: Location | None, shard: tuple[int, int] | None, overwrite: bool, force: bool = False
) -> RunOptions:
    """Check the user's options for a job. If `engine` names a method, it is omitted: the job records its method."""
    if (checked := checked_shard(shard)) and out is None:
        raise InputError("a shard is of use only once it is merged, so give it a directory with --out")
    if overwrite and out is None:
        raise InputError("--overwrite replaces a stored run, so it goes with --out")
    return RunOptions(engine if engine in ENGINES else None, out, checked, overwrite, force, any_method=engine is None)


def run_job(job: Job, options: RunOptions, spec: Spec) -> Summary:
    if options.out is None:
        if method_of(job).work(job, options.engine).seconds > _LONG_SECONDS:
            _log.warning("This count will not be resumable. To be able to resume it, give it a directory with --out.")
        return run_unstored(job, spec, options.engine)
    from queens_jobs.running.stored_driver import run_stored
    from queens_jobs.storage.opening import open_store

    return run_stored(job, open_store(options.out), options, spec)


def job_script(job: Job, options: RunOptions, spec: Spec) -> str:
    """Return the script that a batch cluster would submit for each worker job. `--dry-run` prints it."""
    return spec.cluster_for(work_of(plan_for(job, options.shard), options.engine)).job_script()
