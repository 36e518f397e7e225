"""`sample` and `estimate`: answers from random trials."""

from __future__ import annotations

import logging
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import BinaryIO

from queens_core.blocks import Block, boards
from queens_core.puzzle import Solution, SquareLike, whole_number
from queens_jobs.api.where import Where, checked_workers, cluster_for
from queens_jobs.formats.board_files import read_puzzle
from queens_jobs.model.options import MAX_SAMPLE, Location
from queens_jobs.model.results import Estimate
from queens_jobs.running.executor import Executor, connect

_QUICK_SECONDS = 2  # work that ends about as soon in this process as on a cluster that has to start
_log = logging.getLogger("queens")


def sample(
    n: int | None = None,
    k: int = 1,
    seed: int | None = None,
    client: Where = None,
    *,
    unique: bool = False,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> list[Solution]:
    """Draw k different solutions uniformly, or with `unique` k different classes, with no stored run.

    The same seed gives the same boards, wherever the work runs.
    """
    from queens_jobs.analysis.trials import draw_solutions

    puzzle, k = read_puzzle(n, queens, blocks, board), whole_number("k", k, 0, MAX_SAMPLE)
    seed, where = chosen_seed(seed), partial(_connect, client, checked_workers(workers), progress)
    return list(boards([draw_solutions(puzzle, k, seed, unique, where)], puzzle.n)) if k else []


def estimate(
    n: int | None = None,
    seed: int | None = None,
    client: Where = None,
    *,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Estimate:
    """An unbiased estimate of the number of solutions, with its standard error, in seconds."""
    from queens_jobs.analysis.trials import estimate_count

    puzzle = read_puzzle(n, queens, blocks, board)
    return estimate_count(puzzle, chosen_seed(seed), partial(_connect, client, checked_workers(workers), progress))


def chosen_seed(seed: int | None) -> int:
    if seed is None:
        seed = secrets.randbelow(10**9)
        _log.info(f"Drawing with --seed {seed}.")
    return whole_number("seed", seed, 0)


def write_sample(
    n: int,
    draw: Callable[[], list[Solution]],
    to: Location | BinaryIO,
    form: str | None,
    one_based: bool,
    run: Location | None,
) -> None:
    """What `sample --to` writes. `run` is where the boards come from; they are drawn once `to` is open."""
    import numpy as np

    from queens_jobs.analysis.export import Listing, export
    from queens_jobs.storage.opening import open_store

    def blocks() -> Iterator[Block]:
        yield np.array(draw(), np.int8).reshape(-1, n).T

    export(Listing(n, blocks()), to, form, one_based, None if run is None else open_store(run))


def _connect(client: Where, workers: int | None, progress: bool, seconds: float) -> AbstractContextManager[Executor]:
    quick = client is None and seconds < _QUICK_SECONDS
    return connect(None if quick else cluster_for(client, workers), None, progress)
