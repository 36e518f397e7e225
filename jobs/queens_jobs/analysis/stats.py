"""Statistics over all solutions, a Dask task for each part."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queens_core.blocks import Block
from queens_core.puzzle import Solution
from queens_core.sums import CLASS_SIZES
from queens_jobs.analysis.images import classes_of
from queens_jobs.analysis.reader import Reader, part_blocks
from queens_jobs.clusters.interface import Cluster
from queens_jobs.methods import summarise
from queens_jobs.model.job import Job
from queens_jobs.model.results import Stats
from queens_jobs.running.executor import connect
from queens_jobs.running.progress import Progress
from queens_jobs.running.worker import Marker, until_cancelled
from queens_jobs.storage.layout import PLAN
from queens_jobs.storage.stores import Store

EXAMPLES = 4  # boards kept for each class size
NO_CLASS = 0  # in place of a size, in a constrained run
Examples = dict[int, list[Solution]]  # the first classes of each size


class Study(NamedTuple):
    stats: Stats
    examples: Examples


@dataclass
class _Tally:
    squares: NDArray[np.int64]  # each stored row counts by its weight, in the one orientation that is stored
    sizes: Counter[int] = field(default_factory=Counter)
    examples: Examples = field(default_factory=dict)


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


def _tally_part(store: Store, job: Job, task: int) -> _Tally:
    n = job.puzzle.n
    tally = _Tally(np.zeros((n, n), np.int64))
    for block in until_cancelled(part_blocks(store, task)):
        if job.unique:
            tally.squares += 8 * _queens_by_square(block[:n])
            for *board, size in block[:, np.flatnonzero(block[n] != 8)].T.tolist():
                tally.squares[range(n), board] -= 8 - size
        else:
            tally.squares += _queens_by_square(block)
            block = (
                np.vstack([block, np.full_like(block[0], NO_CLASS)]) if job.puzzle.constrained else classes_of(block)
            )
        for size in (*CLASS_SIZES, NO_CLASS):
            if len(members := np.flatnonzero(block[n] == size)):
                tally.sizes[size] += len(members)
                kept = tally.examples.setdefault(size, [])
                kept += map(tuple, block[:n, members[: EXAMPLES - len(kept)]].T.tolist())
    return tally


def study(reader: Reader, cluster: Cluster, progress: bool) -> Study:
    whole, done = _Tally(np.zeros((reader.n, reader.n), object)), 0  # objects: Python integers cannot overflow

    def receive(tallies: list[_Tally]) -> Progress:
        nonlocal done
        for tally in tallies:
            whole.squares += tally.squares.astype(object)
            whole.sizes += tally.sizes
            for size, found in tally.examples.items():
                whole.examples[size] = sorted(whole.examples.get(size, []) + found)[:EXAMPLES]
        done += len(tallies)
        return Progress(done / max(1, len(reader.tasks)))

    with connect(cluster, Marker(reader.store, PLAN), progress) as executor:
        executor.run(partial(_tally_part, reader.store, reader.job), reader.tasks, receive)
    squares = whole.squares
    if reader.job.unique:  # a row's weight is shared evenly among its eight images
        squares = squares + squares.T
        squares = (squares + squares[::-1] + squares[:, ::-1] + squares[::-1, ::-1]) // 8
    summary = replace(summarise(reader.ledger), total=int(squares[0].sum()))
    if not reader.job.puzzle.constrained:
        summary = replace(summary, unique=whole.sizes.total(), orbits=dict(sorted(whole.sizes.items(), reverse=True)))
    return Study(Stats(**vars(summary), squares=squares.tolist()), whole.examples)
