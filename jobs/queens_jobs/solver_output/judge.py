"""Judge another solver's list of solutions: count its valid, invalid, repeated and missing boards."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.regions import search_regions
from queens_core.problem import InputError
from queens_jobs.formats.text import open_binary, shown
from queens_jobs.model.records import Progress
from queens_jobs.model.results import Judgement
from queens_jobs.running.progress import progress_display
from queens_jobs.solver_output.duplicates import DuplicateFinder, duplicate_finder
from queens_jobs.solver_output.readers import FORMS, form_of
from queens_jobs.solver_output.readers.claims import Account, Claim, ClaimArray
from queens_jobs.solver_output.readers.objects import claims_of
from queens_jobs.solver_output.readers.source import Source
from queens_jobs.solver_output.readers.tables import read_parquet
from queens_jobs.solver_output.readers.text import read_by_pattern
from queens_jobs.solver_output.validity import SHOWN, Question, Validator
from queens_jobs.storage.layout import DATA, PLAN, UNFINISHED

# Returns the number of boards that the list should hold, or None if counting them would take too long.
Truth = Callable[[], int | None]


def judge_boards(question: Question, truth: Truth, boards: object) -> Judgement:
    return _judge(question, truth, claims_of(boards, question.problem.n), "board")


def judge_file(
    question: Question, truth: Truth, source: Source, pattern: re.Pattern[str] | None, progress: bool
) -> Judgement:
    """Judge the claims in a file. A file without claims is refused unless it looks like an empty list."""
    form, account = None, source.account
    try:
        form = "pattern" if pattern else form_of(source)
        claims = read_by_pattern(source, pattern) if pattern else FORMS[form].read(source)
        if account.is_drawn:
            form = source.chosen or "grids"
        place = "line" if pattern else FORMS[form].place
        judgement = _judge(question, truth, _with_progress(claims, source.stream, progress), place)
        has_claims = judgement.valid or judgement.invalid
        has_unexplained_text = account.left_out and not account.says_none
        if not has_claims and (account.says_error or has_unexplained_text):
            fault = (
                "has an error message or a stray number" if account.says_error else "does not say that there are none"
            )
            raise InputError(
                f"no line is a solution in any known form (skipped {account.names_text()}), and the file {fault}"
            )
    except InputError as error:
        raise InputError(f"{source.name}{f', read as {form}' if form else ''}: {error}") from None
    except RecursionError:
        raise InputError(f"{source.name}: its brackets are nested too deeply") from None
    return _with_account(judgement, question, form, account)


def judge_folder(question: Question, truth: Truth, folder: Path) -> Judgement:
    """Judge the Parquet files under a directory, or a run's parts, as one list in the order of their paths."""
    parts, account = folder / DATA if (folder / PLAN).exists() else folder, Account()
    files = sorted(
        file
        for file in parts.rglob("*")
        if file.is_file()
        and file.name != UNFINISHED
        and not re.search(r"(^|/)[._]", file.relative_to(parts).as_posix())
    )
    if not files:
        raise InputError(f"{folder} is a folder, and holds no Parquet files")

    def claims() -> Iterator[Claim | ClaimArray]:
        first = 1
        for file in files:
            with open_binary(file) as stream:
                try:
                    yield from read_parquet(Source(stream, str(file), None, question.problem.n, account), first)
                except InputError as error:
                    raise InputError(f"{file}: {error}") from None
                first += pq.read_metadata(stream).num_rows

    return _with_account(_judge(question, truth, claims(), "row"), question, "parquet", account)


def _with_account(judgement: Judgement, question: Question, form: str, account: Account) -> Judgement:
    """Return the judgement with the file's format added, and with findings about what was skipped."""
    findings = list(judgement.findings)
    if judgement.missing and not question.unique and "the column orbit" in account.keys:
        findings.append("The list seems to hold one solution of each symmetry class. If so, give --unique.")
    if account.left_out:
        holds = "holds" if account.left_out == 1 else "hold"
        findings.append(f"Skipped {account.names_text()}, which {holds} no board.")
    if account.first_skipped:
        findings.append(f"Skipped numbers beside the boards, such as {shown(account.first_skipped[1])}.")
    return replace(judgement, findings=findings, form=form, left_out=account.left_out)


def _with_progress(
    claims: Iterable[Claim | ClaimArray], stream: io.BufferedReader, enabled: bool
) -> Iterator[Claim | ClaimArray]:
    size = max(1, os.fstat(stream.fileno()).st_size)
    with progress_display(enabled, Progress(0)) as show:
        for count, claim in enumerate(claims):
            if count % 1024 == 0 or isinstance(claim, ClaimArray):
                show(Progress(stream.tell() / size))
            yield claim


def _judge(question: Question, truth: Truth, claims: Iterable[Claim | ClaimArray], place: str) -> Judgement:
    """Count the claims, and describe the first few faults of each kind. `place` is a word such as "line"."""
    n = question.problem.n
    with duplicate_finder() as duplicates:
        validator = Validator(question, place, duplicates)
        validator.add(claims)
        if len(validator.lengths) == 1 and n not in validator.lengths:
            hint = ", or name the queens' columns q0, q1 and so on in a header" if place == "line" else ""
            raise InputError(f"every claim has {min(validator.lengths)} numbers, but N is {n}. Check N{hint}")
        found = duplicates.find(SHOWN)
        repeats = "repeats the class of" if question.unique else "repeats"
        findings = validator.findings()
        findings += (f"{place} {line}: {repeats} {place} {first}" for line, first in found.first_repeats)
        expected = None if question.valid_only else truth()
        missing = None if expected is None else expected - found.different
        for board in islice(_absent(question, duplicates), min(missing or 0, SHOWN)):
            findings.append("missing: " + " ".join(str(column + validator.base) for column in board))
    claimed = found.different + found.repeats + validator.invalid
    is_right_if_transposed = validator.valid_transposed == claimed and expected in (None, claimed) and not found.repeats
    if validator.invalid and is_right_if_transposed:
        flag = "leave out --by-column" if question.by_column else "give --by-column"
        findings.append(f"every claim is valid with rows and columns swapped; if that is meant, {flag}")
    if question.valid_only and not validator.lengths:
        findings.append("the list is empty")
    return Judgement(n, found.different, validator.invalid, found.repeats, missing, findings, question.valid_only)


def _absent(question: Question, duplicates: DuplicateFinder) -> Iterator[list[int]]:
    """Yield some of the solutions that were never added to `duplicates`, as the list would write them from 0."""
    n, regions = question.problem.n, search_regions(question.problem, question.unique)
    for array in choose_engine(None, n).arrays(n, regions, question.unique):
        boards = array[:n].T[np.flatnonzero(duplicates.lacks(array[:n].T))[:SHOWN]]
        yield from (np.argsort(boards, axis=1) if question.by_column else boards).tolist()
