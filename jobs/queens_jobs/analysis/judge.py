"""Judge another solver's list of solutions."""

import io
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice

from queens_core.puzzle import InputError, Solution
from queens_core.search import solutions
from queens_core.symmetry import attacking_pair, canonical, is_solution
from queens_jobs.formats.claimed_boards import claims_of
from queens_jobs.formats.claims import Claim, ClaimReader
from queens_jobs.model.results import MAX_COUNTED, Judgement
from queens_jobs.model.summary import Summary

SHOWN = 5


@dataclass(frozen=True)
class Question:
    n: int
    unique: bool  # whether the list should hold each class once, rather than each solution
    base: int | None  # what its columns count from; None leaves that to the claims
    count: Callable[[], Summary]  # of the whole board


def judge_boards(question: Question, boards: object) -> Judgement:
    with _new_hearing(question, "board") as hearing:
        hearing.hear(claims_of(boards))
        return hearing.judgement()


def judge_file(question: Question, stream: io.BufferedReader, name: str) -> Judgement:
    reader = ClaimReader(question.n)
    with _new_hearing(question, "line") as hearing:
        try:
            with closing(reader.read(stream, name)) as claims:
                hearing.hear(claims)
            if reader.skipped and not hearing.lengths and question.n > 3:
                raise InputError(
                    f"no line is a solution in any known form, starting with line {reader.first_skipped[0]}"
                )
        except InputError as error:
            raise InputError(str(error) if str(error).startswith(name) else f"{name}: {error}") from None
        judgement = hearing.judgement()
    if not reader.skipped:
        return judgement
    lines = ", ".join(map(str, reader.first_skipped))
    if reader.skipped > len(reader.first_skipped):
        lines += ", ..."
    return replace(judgement, findings=[*judgement.findings, f"read as titles, not as claims: line {lines}"])


class _Hearing:
    def __init__(self, question: Question, place: str, seen: sqlite3.Connection) -> None:
        self._question, self._seen = question, seen
        self._place = place  # what a claim's number counts: "line" or "board"
        self._base, self._based_on = question.base, 0
        self._valid = self._invalid = self._duplicates = 0
        self._wrong: list[Claim] = []  # explained at the end, when the base is known
        self._repeats: list[str] = []
        self.lengths: set[int] = set()

    def hear(self, claims: Iterable[Claim]) -> None:
        n = self._question.n
        for claim in claims:
            self.lengths.add(min(len(claim.columns), 99) or n)
            board = self._solution_in(claim)
            if board is not None:
                self._enter(claim, canonical(board) if self._question.unique else board)
                continue
            self._invalid += 1
            if len(self._wrong) < SHOWN:
                self._wrong.append(claim)
        if len(self.lengths) == 1 and n not in self.lengths:
            hint = ", or name the queens' columns q0, q1 and so on in a header" if self._place == "line" else ""
            raise InputError(f"every claim has {min(self.lengths)} numbers, but N is {n}. Check N{hint}")

    def _solution_in(self, claim: Claim) -> Solution | None:
        # Only a permutation can be valid, and it shows what it counts from. All else is invalid in either base.
        base = min(claim.columns, default=-1)
        board = tuple(column - base for column in claim.columns)
        if base not in (0, 1) or sorted(board) != list(range(self._question.n)):
            return None
        if not claim.drawn and self._question.base is None:
            self._learn_base(claim, base)
        return board if base == (0 if claim.drawn else self._base) and is_solution(board) else None

    def _learn_base(self, claim: Claim, base: int) -> None:
        if self._base is None:
            self._base, self._based_on = base, claim.line
        elif self._base != base:
            raise InputError(
                f"{self._place} {self._based_on} counts from {self._base}, but {self._place} {claim.line} from {base}. "
                "Say which is meant with --zero-based or --one-based (one_based= in Python)"
            )

    def _enter(self, claim: Claim, board: Solution) -> None:
        if self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (bytes(board), claim.line)).rowcount:
            self._valid += 1
            return
        self._duplicates += 1
        if len(self._repeats) < SHOWN:
            repeats = "repeats the class of" if self._question.unique else "repeats"
            self._repeats.append(f"{self._place} {claim.line}: {repeats} {self._place} {self._first_claim(board)}")

    def _first_claim(self, board: Solution) -> int | None:
        found = self._seen.execute("SELECT line FROM seen WHERE board = ?", (bytes(board),)).fetchone()
        return found[0] if found else None

    def judgement(self) -> Judgement:
        n, unique, base = self._question.n, self._question.unique, self._base or 0
        findings = [f"{self._place} {claim.line}: {self._explain(claim)}" for claim in self._wrong] + self._repeats
        missing = None
        if n <= MAX_COUNTED:
            truth = self._question.count()
            missing = ((truth.unique or 0) if unique else truth.total) - self._valid
            absent = (board for board in solutions(n, unique) if self._first_claim(board) is None)
            for board in islice(absent, min(missing, SHOWN)):
                findings.append("missing: " + " ".join(str(column + base) for column in board))
        return Judgement(n, self._valid, self._invalid, self._duplicates, missing, findings)

    def _explain(self, claim: Claim) -> str:
        """Squares are numbered as the claims number them."""
        n, base = self._question.n, 0 if claim.drawn else self._base or 0
        if claim.problem:
            return claim.problem
        if len(claim.columns) != n:
            return f"has {len(claim.columns)} queens, not {n}"
        for column in claim.columns:
            if not base <= column < n + base:
                return f"column {column} is off the board, counting from {base}"
        pair = attacking_pair(claim.columns)
        assert pair is not None
        one, other = (f"({row + base},{column})" for row, column in pair)
        attack = f"the queens at {one} and {other} attack each other"
        if self._place == "line" and claim.line == 1 and claim.columns == tuple(range(base, n + base)):
            return f"{attack}; if this is a header, remove it"
        return attack


@contextmanager
def _new_hearing(question: Question, place: str) -> Iterator[_Hearing]:
    # An unnamed database lives in a temporary file once it outgrows its cache.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (board BLOB PRIMARY KEY, line INTEGER) WITHOUT ROWID")
        yield _Hearing(question, place, seen)
