"""Statistics over all solutions, a Dask task for each part."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from queens_core.blocks import Block
from queens_core.puzzle import Solution
from queens_jobs.analysis.images import classes_of
from queens_jobs.analysis.reader import Reader, part_blocks
from queens_jobs.planning.job import Job
from queens_jobs.running.cluster_config import Cluster
from queens_jobs.running.clusters import connect
from queens_jobs.running.progress import progress_display
from queens_jobs.running.runner import check_workers, run_calls
from queens_jobs.running.worker import until_cancelled
from queens_jobs.storage.layout import PLAN
from queens_jobs.storage.stores import Store
from queens_jobs.summary import CLASS_SIZES, Summary

EXAMPLES = 4  # boards kept for each class size


@dataclass(frozen=True)
class Stats:
    summary: Summary  # counted from the rows themselves
    squares: list[list[int]]  # how many of all solutions have a queen on each square
    examples: dict[int, list[Solution]]  # the first classes of each size; under 0, a constrained run's first solutions


_PartStats = tuple[NDArray[np.int64], Counter[int], dict[int, list[Solution]]]


def _queens_by_square(boards: Block) -> NDArray[np.int64]:
    n = len(boards)
    # Leading rows seldom change within a block, and counting one value over and over is bincount's worst case.
    return np.array(
        [
            np.bincount(line[:1], minlength=n) * len(line)
            if (line == line[:1]).all()
            else np.bincount(line, minlength=n)
            for line in boards
        ]
    )


def _part_stats(store: Store, job: Job, task: int) -> _PartStats:
    """The squares count each stored row by its weight, in the one orientation that is stored."""
    n = job.puzzle.n
    squares, sizes = np.zeros((n, n), np.int64), Counter[int]()
    examples: dict[int, list[Solution]] = {}
    for block in until_cancelled(part_blocks(store, task)):
        if job.unique:
            squares += 8 * _queens_by_square(block[:n])
            for *board, size in block[:, np.flatnonzero(block[n] != 8)].T.tolist():
                squares[range(n), board] -= 8 - size
        else:
            squares += _queens_by_square(block)
            block = np.vstack([block, np.zeros_like(block[0])]) if job.puzzle.constrained else classes_of(block)
        for size in (*CLASS_SIZES, 0):
            if len(members := np.flatnonzero(block[n] == size)):
                sizes[size] += len(members)
                kept = examples.setdefault(size, [])
                kept += map(tuple, block[:n, members[: EXAMPLES - len(kept)]].T.tolist())
    return squares, sizes, examples


def compute_stats(reader: Reader, cluster: Cluster, progress: bool) -> Stats:
    n, marker = reader.n, (reader.store, PLAN)
    squares, sizes, done = np.zeros((n, n), object), Counter[int](), 0  # objects: Python integers cannot overflow
    examples: dict[int, list[Solution]] = {}
    with connect(cluster) as client:
        check_workers(client, marker)
        calls = run_calls(client, partial(_part_stats, reader.store, reader.job), reader.tasks, marker)
        with closing(calls) as arrivals, progress_display(progress) as show:
            for results in arrivals:
                for more_squares, more_sizes, more_examples in results:
                    squares += more_squares.astype(object)
                    sizes += more_sizes
                    for size, found in more_examples.items():
                        examples[size] = sorted(examples.get(size, []) + found)[:EXAMPLES]
                done += len(results)
                show(done / len(reader.tasks), None)
    if reader.job.unique:  # a row's weight is shared evenly among its eight images
        squares = squares + squares.T
        squares = (squares + squares[::-1] + squares[:, ::-1] + squares[::-1, ::-1]) // 8
    summary = replace(reader.ledger.summary(), total=int(squares[0].sum()))
    if not reader.job.puzzle.constrained:
        summary = replace(summary, unique=sizes.total(), orbits=dict(sorted(sizes.items(), reverse=True)))
    return Stats(summary, squares.tolist(), examples)
