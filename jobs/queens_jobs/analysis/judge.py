"""Judge another solver's list of solutions."""

import io
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from queens_core.puzzle import InputError, Solution
from queens_core.search import solutions
from queens_core.symmetry import attacking_pair, canonical, is_solution
from queens_jobs.api import count
from queens_jobs.formats.claims import Claim, ClaimReader

MAX_COUNTED = 20  # past this n the true count takes minutes, and no file could hold the list
SHOWN = 5


@dataclass
class Judgement:
    valid: int = 0  # different solutions, or different classes
    invalid: int = 0
    duplicates: int = 0
    missing: int | None = None
    base: int | None = None  # what the file's numbers count from
    findings: list[str] = field(default_factory=list)  # the first few of each kind

    @property
    def exactly_right(self) -> bool:
        return self.invalid == self.duplicates == 0 and self.missing == 0


def judge(n: int, stream: io.BufferedReader, name: str, unique: bool, base: int | None) -> Judgement:
    judgement, reader = Judgement(base=base), ClaimReader(n)
    # An unnamed database lives in a temporary file once it outgrows its cache.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (board BLOB PRIMARY KEY, line INTEGER) WITHOUT ROWID")
        try:
            _read_claims(judgement, reader, stream, name, unique, seen)
        except InputError as error:
            raise InputError(str(error) if str(error).startswith(name) else f"{name}: {error}") from None
        if n <= MAX_COUNTED:
            truth = count(n)
            judgement.missing = ((truth.unique or 0) if unique else truth.total) - judgement.valid
            absent = (board for board in solutions(n, unique) if _first_line(seen, board) is None)
            for board in islice(absent, min(judgement.missing, SHOWN)):
                judgement.findings.append(
                    "missing: " + " ".join(str(column + (judgement.base or 0)) for column in board)
                )
    if reader.skipped:
        lines = ", ".join(map(str, reader.first_skipped)) + ", ..." * (reader.skipped > len(reader.first_skipped))
        judgement.findings.append(f"read as titles, not as claims: line {lines}")
    return judgement


def _first_line(seen: sqlite3.Connection, board: Solution) -> int | None:
    found = seen.execute("SELECT line FROM seen WHERE board = ?", (bytes(board),)).fetchone()
    return found and found[0]


def _read_claims(
    judgement: Judgement,
    reader: ClaimReader,
    stream: io.BufferedReader,
    name: str,
    unique: bool,
    seen: sqlite3.Connection,
) -> None:
    n, told, based_on = reader.n, judgement.base is not None, 0
    wrong: list[Claim] = []  # explained at the end, when the base is known
    repeats: list[str] = []
    lengths = set()
    for claim in reader.read(stream, name):
        lengths.add(min(len(claim.columns), 99) or n)
        # Only a permutation can be valid, and it shows what it counts from. All else is invalid in either base.
        base = min(claim.columns, default=-1)
        board = tuple(column - base for column in claim.columns)
        if not claim.drawn and not told and base in (0, 1) and sorted(board) == list(range(n)):
            if judgement.base is None:
                judgement.base, based_on = base, claim.line
            elif judgement.base != base:
                raise InputError(
                    f"line {based_on} counts from {judgement.base}, but line {claim.line} from {base}. "
                    "Say which is meant with --zero-based or --one-based"
                )
        if len(board) != n or base != (0 if claim.drawn else judgement.base) or not is_solution(board):
            judgement.invalid += 1
            wrong += [claim] * (len(wrong) < SHOWN)
            continue
        board = canonical(board) if unique else board
        if seen.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (bytes(board), claim.line)).rowcount:
            judgement.valid += 1
            continue
        judgement.duplicates += 1
        if len(repeats) < SHOWN:
            repeats.append(f"line {claim.line}: repeats {'the class of ' * unique}line {_first_line(seen, board)}")
    if len(lengths) == 1 and n not in lengths:
        raise InputError(
            f"every claim has {lengths.pop()} numbers, but N is {n}. Check N, or name the queens' columns "
            "q0, q1 and so on in a header"
        )
    if not lengths and reader.skipped and n > 3:
        raise InputError(f"no line is a solution in any known form, starting with line {reader.first_skipped[0]}")
    judgement.findings += [f"line {claim.line}: {_explain(claim, n, judgement.base or 0)}" for claim in wrong] + repeats


def _explain(claim: Claim, n: int, base: int) -> str:
    """Squares are numbered as the file numbers them."""
    if claim.problem:
        return claim.problem
    if len(claim.columns) != n:
        return f"has {len(claim.columns)} queens, not {n}"
    base *= not claim.drawn
    for column in claim.columns:
        if not base <= column < n + base:
            return f"column {column} is off the board, counting from {base}"
    pair = attacking_pair(claim.columns)
    assert pair is not None
    one, other = (f"({row + base},{column})" for row, column in pair)
    header = claim.line == 1 and claim.columns == tuple(range(base, n + base))
    return f"the queens at {one} and {other} attack each other" + "; if this is a header, remove it" * header
