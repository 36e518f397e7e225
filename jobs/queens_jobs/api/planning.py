"""`plan`: forecast the size and the cost of a job."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from math import ceil

from queens_core.problem import InputError, Problem, SquareLike
from queens_jobs.formats.board_files import read_problem
from queens_jobs.methods import forecast_for, make_job
from queens_jobs.model.options import Location
from queens_jobs.model.records import Progress
from queens_jobs.model.results import Forecast
from queens_jobs.model.shards import checked_shard
from queens_jobs.model.work import Work
from queens_jobs.running.progress import progress_display
from queens_jobs.running.spec import Spec

_log = logging.getLogger("queens")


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
    workers: int | None = None,
    cluster: Location | None = None,
    progress: bool = False,
) -> Forecast:
    """Forecast a job's tasks, rows, bytes, core-hours and memory, by running small samples of the job on this CPU.

    By default the job is `enumerate_solutions`.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32. It may be None if `board` is given.
    count
        Whether to forecast `count` instead.
    squares
        Whether to forecast `stats` instead.
    all_solutions
        Whether to forecast storing every solution, instead of one solution of each symmetry class.
    queens, blocks
        Squares that must hold a queen, and squares that must stay empty. Each is "b4" or a (row, column) pair.
    board
        The path of a board file, which gives the size and any placed queens and blocked squares.
    depth
        Make one task for each placement of the first `depth` rows. With `tasks`, cut the work at this depth.
    tasks
        The number of tasks to aim for, each of about equal cost. By default the size of the job decides.
    shard
        A pair (i, k). Forecast only share i of k equal shares of the tasks, with i from 1.
    workers, cluster
        Where the job would run, as for `count`. With either, also forecast the wall time, the memory of each node and
        the rate of writing. Nothing is started there.
    progress
        Whether to show progress on stderr.
    """
    problem, spec = read_problem(n, queens, blocks, board), Spec.of(None, cluster, workers, progress)
    return forecast(problem, spec, count, squares, all_solutions, depth, tasks, shard)


def forecast(
    problem: Problem,
    spec: Spec,
    count: bool,
    squares: bool,
    all_solutions: bool,
    depth: int | None,
    tasks: int | None,
    shard: tuple[int, int] | None,
) -> Forecast:
    if count and squares:
        raise InputError("--count forecasts `count` and --squares forecasts `stats`, so give only one of them")
    if (count or squares) and all_solutions:
        raise InputError("a count stores no solutions, so it cannot store them all")
    command = "count" if count else "enumerate"
    job = make_job("stats" if squares else command, problem, all_solutions, None, depth, tasks)
    with progress_display(spec.progress, Progress(0)) as show:
        found = forecast_for(job, checked_shard(shard), show)
    return _on_cluster(found, spec) if spec.cluster or spec.workers else found


def _on_cluster(found: Forecast, spec: Spec) -> Forecast:
    """Add the figures for the spec's cluster to a forecast. Tasks are taken to be equal, and to run in rounds."""
    work = Work(3600 * found.core_hours, found.memory_bytes, max(1, found.tasks))
    if not (capacities := spec.sized_for(work).capacities()):
        raise InputError("an existing scheduler's workers may change, so give their cores with --workers instead")
    cores = min(work.tasks, sum(capacity.threads * capacity.copies for capacity in capacities))
    seconds = ceil(work.tasks / cores) * work.seconds / work.tasks
    memory = max(capacity.bytes_for(work) for capacity in capacities)
    if not all(capacity.fits(work) for capacity in capacities):
        _log.warning("The job needs more memory than each node has there, so it would be refused.")
    rate = round(found.bytes / seconds) if seconds else 0
    return replace(found, cores=cores, wall_seconds=seconds, node_memory_bytes=memory, bytes_per_second=rate)
