"""`check`: judge the list of solutions that another solver wrote."""

import os
import re
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO, cast

from queens_core.board import Board
from queens_core.problem import MAX_N, InputError, Problem, SquareLike, require_symmetry, whole_number
from queens_jobs.formats.board_files import read_problem
from queens_jobs.methods import make_job, method_of
from queens_jobs.model.options import MAX_CHECKED_N, Location
from queens_jobs.model.results import MAX_COUNTED, Judgement
from queens_jobs.running.driver import run_unstored
from queens_jobs.running.spec import Spec
from queens_jobs.storage.input_files import is_binary_file

_COUNTING_SECONDS = 20  # a board larger than MAX_COUNTED is still counted if the forecast is at most this long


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
    """Judge another solver's list of solutions, and count the valid, invalid, duplicate and missing boards.

    The result's `correct` says whether the list is exactly right, and its `findings` describe the first mistakes.

    To find how many boards are missing, the call counts the solutions itself. Above n=20 it does so only if the count
    is quick. Otherwise `missing` is None, and the list can be `correct` only with `valid_only`.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32, or up to 1,000,000 with `valid_only`. It may be None if `board` is given.
    claims
        The boards that the solver claims are solutions. Give the path of a file, of a run or of a directory of Parquet
        files; or a file opened in binary mode; or an iterable of boards. Each item of an iterable is a `Board`, a
        sequence or mapping with the column of each row's queen, or an array of several boards.
    unique
        Whether the list should hold one solution of each symmetry class, in any orientation, instead of all solutions.
        It cannot be combined with placed queens or blocked squares.
    one_based
        Whether the claims count columns from 1 instead of 0. By default this is detected from the claims.
    valid_only
        Whether to accept an incomplete list. The list must still hold a solution, and no invalid or duplicate board.
        The solutions are then not counted, so `missing` is None.
    queens, blocks
        Squares that must hold a queen, and squares that must stay empty. Each is "b4" or a (row, column) pair.
    board
        The path of a board file, which gives the size and any placed queens and blocked squares.
    format
        The file's format: "numbers", "grids", "fen", "csv", "json", "jsonl", "parquet", "npy" or "svg". By default it
        is detected from the content.
    pattern
        A regular expression whose first group captures one board. The rest of the file is skipped.
    by_column
        Whether each board lists the row of each column's queen, instead of the column of each row's queen.
    progress
        Whether to show progress on stderr.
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
    true_count = cache(partial(_true_count, problem, unique, Spec(progress=progress)))
    if isinstance(claims, str | os.PathLike):
        name = os.fspath(claims)
        if Path(name).expanduser().is_dir() and format in (None, "parquet") and pattern is None:
            return judge_folder(question, true_count, Path(name).expanduser())
    elif is_binary_file(claims, "read"):
        name = str(getattr(claims, "name", None) or "the file").strip("<>")
    elif hasattr(claims, "read"):
        raise InputError("give a file's path, or open it for bytes")
    elif format is None and pattern is None:
        return judge_boards(question, true_count, claims)
    else:
        raise InputError("format and pattern are for a file, and these claims are objects")
    compiled = _checked_pattern(pattern, format)
    # Only these boards can have so few solutions that their total might be taken for a column.
    account = Account(true_count) if problem.n < 10 or problem.constrained else Account()
    with seekable(cast(Location | BinaryIO, claims)) as stream:
        return judge_file(question, true_count, Source(stream, name, format, problem.n, account), compiled, progress)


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


def _true_count(problem: Problem, unique: bool, spec: Spec) -> int | None:
    """Count the solutions, or with `unique` the symmetry classes. Return None if that would take too long."""
    job = make_job("count", problem)
    if problem.n > MAX_COUNTED and method_of(job).seconds(job) > _COUNTING_SECONDS:
        return None
    counted = run_unstored(job, spec)
    return counted.unique if unique else counted.total
