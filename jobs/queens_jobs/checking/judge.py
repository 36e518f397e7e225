"""Judge another solver's list of solutions."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.regions import search_regions
from queens_core.puzzle import InputError
from queens_jobs.checking.duplicates import DuplicateFinder, duplicate_finder
from queens_jobs.checking.readers import FORMS, form_of
from queens_jobs.checking.readers.model import Batch, Claim
from queens_jobs.checking.readers.objects import claims_of
from queens_jobs.checking.readers.source import Account, Source
from queens_jobs.checking.validity import SHOWN, Question, Validator
from queens_jobs.model.results import Judgement
from queens_jobs.running.progress import Progress, progress_display

Truth = Callable[[], int | None]  # how many the list should hold; None if counting would take too long


def judge_boards(question: Question, truth: Truth, boards: object) -> Judgement:
    return _judge(question, truth, claims_of(boards, question.puzzle.n), "board")


def judge_file(
    question: Question, truth: Truth, stream: io.BufferedReader, name: str, form: str | None, progress: bool
) -> Judgement:
    account = Account(question.puzzle.n)
    source = Source(stream, name, form, account)
    try:
        form = form_of(source)
        claims = _with_progress(FORMS[form].read(source), stream, progress)
        judgement = _judge(question, truth, claims, FORMS[form].place)
        # A list of none is right for a board that has none, whatever words it comes with.
        if account.left_out and not (judgement.valid or judgement.invalid or account.empty_list or judgement.correct):
            raise InputError(f"no line is a solution in any known form, starting with {account.places[0]}")
    except InputError as error:
        raise InputError(f"{name}{f', read as {form}' if form else ''}: {error}") from None
    except RecursionError:
        raise InputError(f"{name}: its brackets are nested too deeply") from None
    findings = judgement.findings
    if account.left_out:
        more = ", ..." if account.left_out > len(account.places) else ""
        findings = [*findings, f"left out, as no claims: {', '.join(account.places)}{more}"]
    return replace(judgement, findings=findings, form=form, left_out=account.left_out)


def _with_progress(
    claims: Iterable[Claim | Batch], stream: io.BufferedReader, enabled: bool
) -> Iterator[Claim | Batch]:
    size = max(1, os.fstat(stream.fileno()).st_size)
    with progress_display(enabled, Progress(0)) as show:
        for count, claim in enumerate(claims):
            if count % 1024 == 0 or isinstance(claim, Batch):
                show(Progress(stream.tell() / size))
            yield claim


def _judge(question: Question, truth: Truth, claims: Iterable[Claim | Batch], place: str) -> Judgement:
    n = question.puzzle.n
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
    if question.valid_only and not validator.lengths:
        findings.append("the list is empty")
    return Judgement(n, found.different, validator.invalid, found.repeats, missing, findings, question.valid_only)


def _absent(question: Question, duplicates: DuplicateFinder) -> Iterator[list[int]]:
    n, regions = question.puzzle.n, search_regions(question.puzzle, question.unique)
    for array in choose_engine(None, n).arrays(n, regions, question.unique):
        boards = array[:n].T
        yield from boards[np.flatnonzero(duplicates.lacks(boards))[:SHOWN]].tolist()
