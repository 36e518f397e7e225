"""`status`, `verify` and `check`."""

import io
import os
from collections.abc import Iterable
from typing import BinaryIO

from queens_core.board import Board
from queens_core.puzzle import MAX_N, InputError, whole_number
from queens_jobs.api.solving import count
from queens_jobs.api.where import Where, cluster_for
from queens_jobs.formats.text import open_binary
from queens_jobs.model.options import Location
from queens_jobs.model.results import Judgement, Status, Verdict


def status(path: Location) -> Status:
    """How far the run in `path` is. It may be live."""
    from queens_jobs.analysis.status import read_status
    from queens_jobs.storage.opening import open_store

    return read_status(open_store(path))


def verify(
    path: Location,
    client: Where = None,
    *,
    recompute: int = 0,
    seed: int | None = None,
    repair: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Verdict:
    """Check the plan, every part and every row, and the totals. The run is sound if the result has no `faults`."""
    from queens_jobs.storage.opening import open_store
    from queens_jobs.verification.audit import Audit, audit

    seed = None if seed is None else whole_number("seed", seed, 0)
    asked = Audit(whole_number("recompute", recompute, 0), seed, bool(repair), progress)
    cluster = cluster_for(client, workers)
    return audit(open_store(path), cluster, asked)


def check(
    n: int,
    claims: Location | BinaryIO | Iterable[Board | Iterable[int]],
    *,
    unique: bool = False,
    one_based: bool | None = None,
) -> Judgement:
    """Judge a list of solutions: a file, or boards that are each a `Board` or the column of every row's queen.

    With `unique`, it should hold each class once. Columns count from 0 or 1, as the claims show or `one_based` says.
    """
    from queens_jobs.analysis.judge import Question, judge_boards, judge_file

    n = whole_number("n", n, 1, MAX_N)
    question = Question(n, unique, None if one_based is None else int(bool(one_based)), lambda: count(n))
    if isinstance(claims, str | os.PathLike):
        with open_binary(claims) as stream:
            return judge_file(question, stream, os.fspath(claims))
    if isinstance(claims, io.TextIOBase):
        raise InputError("give a file's path, or open it for bytes")
    if isinstance(claims, io.BufferedIOBase):
        stream = io.BufferedReader(claims)
        try:
            return judge_file(question, stream, str(getattr(claims, "name", "the file")).strip("<>"))
        finally:
            stream.detach()  # the caller's file stays open
    return judge_boards(question, claims)
