"""`status`, `verify` and `check`."""

import io
import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from queens_core.board import Board
from queens_core.problem import MAX_N, InputError, Problem, SquareLike, require_symmetry, whole_number
from queens_jobs.api.cluster_args import ClientOrFlags, cluster_for
from queens_jobs.api.solving import run_job
from queens_jobs.formats.board_files import read_problem
from queens_jobs.methods import make_job, method_of
from queens_jobs.model.options import MAX_CHECKED_N, Location, RunOptions
from queens_jobs.model.results import MAX_COUNTED, Judgement, Status, Verdict

_COUNTING_SECONDS = 20  # by forecast: a larger board with enough constraints is counted too


def status(path: Location | Iterable[Location]) -> Status:
    """How far a run is. It may be live.

    Parameters
    ----------
    path
        The run's folder or address. A list of shards, or a folder that holds them, is added up.
    """
    from queens_jobs.running.status import read_status
    from queens_jobs.storage.opening import open_store

    if isinstance(path, str | os.PathLike) or not isinstance(path, Iterable):
        return read_status([open_store(path)])
    return read_status(list(map(open_store, path)))


def verify(
    path: Location,
    client: ClientOrFlags = None,
    *,
    recompute: int = 0,
    tasks: Iterable[int] = (),
    independent: int = 0,
    seed: int | None = None,
    repair: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Verdict:
    """Check the plan, every part and every row, and the totals. The run is sound if the result has no `faults`.

    Parameters
    ----------
    path
        The run's folder or address.
    client, workers
        A Dask `Client`, which is left open; or else the number of local cores, by default all.
    recompute, tasks
        Also do this many random tasks again, and the tasks in this list.
    independent
        Also compute this many random pieces by other code than made them.
    seed
        Fixes the random choices. Without it, the hash of the result draws the pieces.
    repair
        Drop the faulty tasks, so that resuming redoes them.
    progress
        Show progress on stderr.
    """
    from queens_jobs.storage.opening import open_store
    from queens_jobs.verification.audit import Audit, audit

    if not isinstance(tasks, Iterable):
        raise InputError(f"tasks must be a list of the tasks to recompute, not {tasks!r}")
    asked = Audit(
        recompute=whole_number("recompute", recompute, 0),
        tasks=frozenset(whole_number("a task", task, 0) for task in tasks),
        independent=whole_number("independent", independent, 0),
        seed=None if seed is None else whole_number("seed", seed, 0),
        repair=bool(repair),
        progress=progress,
    )
    cluster = cluster_for(client, workers)
    return audit(open_store(path), cluster, asked)


def check(
    n: int | None,
    claims: Location | BinaryIO | Iterable[Board | Iterable[int]],
    *,
    unique: bool = False,
    one_based: bool | None = None,
    valid_only: bool = False,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    board: Location | None = None,
    format: str | None = None,
    pattern: str | None = None,
    by_column: bool = False,
    progress: bool = False,
) -> Judgement:
    """Judge another solver's list of solutions. The result is `correct`, or has `findings`.

    Parameters
    ----------
    n
        The size of the board, up to 32, or with `valid_only` a million. It may be None if `board` is given.
    claims
        A file, a run or a folder of Parquet files; a file open for bytes;
        or boards that are each a `Board` or the column of every row's queen.
    unique
        The list should hold each class once, in any orientation.
    one_based
        Whether columns count from 1. By default the claims show it.
    valid_only
        The list need not be complete.
    queens, blocks, board
        Squares that must hold a queen or stay empty, each as "b4" or (row, column); and a file that draws some.
    format
        The file's form, as for `--format`. By default its content shows it.
    pattern
        A regular expression whose first group holds a board. All else in the file is left out.
    by_column
        The numbers are the row of each column's queen.
    progress
        Show progress on stderr.
    """
    from queens_jobs.solver_output.judge import judge_boards, judge_file, judge_folder
    from queens_jobs.solver_output.readers.claims import Account
    from queens_jobs.solver_output.readers.source import Source, seekable
    from queens_jobs.solver_output.validity import Question

    problem = _checked_problem(n, queens, blocks, board, valid_only)
    if unique:
        require_symmetry(problem)
    question = Question(
        problem, unique, None if one_based is None else int(bool(one_based)), bool(valid_only), bool(by_column)
    )
    truth = partial(_true_count, problem, unique, progress)
    if isinstance(claims, io.TextIOBase):
        raise InputError("give a file's path, or open it for bytes")
    if isinstance(claims, str | os.PathLike):
        name = os.fspath(claims)
        if Path(name).expanduser().is_dir() and format in (None, "parquet") and pattern is None:
            return judge_folder(question, truth, Path(name).expanduser())
    elif isinstance(claims, io.BufferedIOBase):
        name = str(getattr(claims, "name", "the file")).strip("<>")
    elif format is None and pattern is None:
        return judge_boards(question, truth, claims)
    else:
        raise InputError("format and pattern are for a file, and these claims are objects")
    compiled = _checked_pattern(pattern, format)
    with seekable(claims) as stream:
        return judge_file(question, truth, Source(stream, name, format, problem.n, Account()), compiled, progress)


def _checked_pattern(pattern: str | None, format: str | None) -> re.Pattern[str] | None:
    if pattern is None:
        return None
    if format is not None:
        raise InputError("a pattern says where the boards are in any text, so it does not go with a format")
    try:
        compiled = re.compile(pattern, re.MULTILINE)
    except (re.error, TypeError, OverflowError) as error:
        raise InputError(f"the pattern is no regular expression: {error}") from None
    if compiled.groups == 0:
        raise InputError("the pattern needs a group, in round brackets, that holds a board")
    return compiled


def _checked_problem(
    n: int | None, queens: Iterable[SquareLike], blocks: Iterable[SquareLike], board: Location | None, valid_only: bool
) -> Problem:
    if n is None or whole_number("n", n, 1) <= MAX_N:
        return read_problem(n, queens, blocks, board)
    if n > MAX_CHECKED_N or not valid_only:
        raise InputError(f"n must be from 1 to {MAX_N}, or with --valid-only to {MAX_CHECKED_N:,}, not {n}")
    if any(queens) or any(blocks) or board is not None:
        raise InputError(f"placed queens and blocked squares need an n from 1 to {MAX_N}, not {n}")
    return Problem(int(n))


def _true_count(problem: Problem, unique: bool, progress: bool) -> int | None:
    job = make_job("count", problem)
    if problem.n > MAX_COUNTED and method_of(job).seconds(job) > _COUNTING_SECONDS:
        return None
    counted = run_job(job, None, None, None, None, RunOptions(progress=progress, could_be_stored=False))
    return counted.unique if unique else counted.total
