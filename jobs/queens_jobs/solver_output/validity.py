"""Test whether claims are solutions, many at a time, and explain what is wrong with the first few that are not."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from queens_core.board_arrays import keeping
from queens_core.problem import InputError, Problem, square_name
from queens_core.rules import Boards, attacking_pair, share_a_diagonal
from queens_core.symmetry.in_bulk import least_images
from queens_jobs.solver_output.duplicates import DuplicateFinder
from queens_jobs.solver_output.readers.claims import Claim, ClaimArray

SHOWN = 5  # how many findings of each kind are reported
_BATCH_VALUES = 1 << 18


@dataclass(frozen=True)
class Question:
    """What a list is supposed to hold, and how its numbers are to be read."""

    problem: Problem  # the problem to solve; without constraints, its n may exceed what this program can search
    unique: bool  # whether the list should hold each class once, rather than each solution
    base: int | None  # whether the list's columns count from 0 or from 1; None infers that from the claims
    valid_only: bool  # whether the list may be incomplete
    by_column: bool  # whether the list's numbers are the row of each column's queen


class Validator:
    """Counts the invalid claims, and adds the valid ones to a `DuplicateFinder`."""

    def __init__(self, question: Question, place: str, duplicates: DuplicateFinder) -> None:
        self._question, self._problem, self._n = question, question.problem, question.problem.n
        self._duplicates = duplicates
        self._place = place  # the word with which a message locates a claim, such as "line"
        self._base, self._based_on = question.base, 0  # the base, and the line that showed it
        self._waiting: list[Claim] = []
        self._wrong: list[Claim] = []  # the first invalid claims; explained at the end, when the base is known
        self.invalid = 0
        self.valid_transposed = 0  # on a constrained board: the claims that would be valid with the other `by_column`
        self.lengths: set[int] = set()  # the first few different lengths that the claims have

    @property
    def base(self) -> int:
        return self._base or 0

    def add(self, claims: Iterable[Claim | ClaimArray]) -> None:
        for claim in claims:
            if isinstance(claim, ClaimArray):
                self._validate_waiting()
                self._validate(claim, np.zeros(len(claim.lines), bool))
            elif claim.fault or len(claim.columns) != self._n:
                if len(self.lengths) < 3:
                    self.lengths.add(len(claim.columns) or self._n)
                self._fail(1, [claim])
            else:
                self._waiting.append(claim)
                if len(self._waiting) * self._n >= _BATCH_VALUES:
                    self._validate_waiting()
        self._validate_waiting()

    def _fail(self, count: int, first: list[Claim]) -> None:
        """Count more invalid claims, of which `first` holds the earliest few."""
        self.invalid += count
        self._wrong = sorted(self._wrong + first, key=lambda claim: claim.line)[:SHOWN]

    def _validate_waiting(self) -> None:
        if self._waiting:
            lines, columns, drawn, _ = zip(*self._waiting, strict=True)
            self._waiting = []
            self._validate(ClaimArray(np.array(lines), np.array(columns, np.int32)), np.array(drawn))

    def _validate(self, batch: ClaimArray, drawn: NDArray[np.bool_]) -> None:
        if len(batch.lines) == 0:
            return
        self.lengths.add(self._n)
        # Only a permutation can be valid, and its smallest number shows whether it counts from 0 or from 1. Any other
        # claim is invalid in both bases.
        rows, rising = np.arange(self._n, dtype=np.int32), np.sort(batch.columns, axis=1)
        bases = rising[:, 0]
        valid = (rising - bases[:, None] == rows).all(axis=1) & ((bases == 0) | (bases == 1))
        if self._question.base is None:
            self._learn_base(batch.lines[valid & ~drawn], bases[valid & ~drawn])
        boards = batch.columns - bases[:, None]
        valid &= (bases == np.where(drawn, 0, self.base)) & ~share_a_diagonal(boards)
        if self._question.by_column or self._problem.constrained:
            transposed = np.where(drawn[:, None], boards, np.argsort(boards, axis=1).astype(np.int32))
            if self._question.by_column:
                boards, transposed = transposed, boards
            self.valid_transposed += int(np.count_nonzero(valid & keeping(transposed.T, self._problem)))
            valid &= keeping(boards.T, self._problem)
        wrong = np.flatnonzero(~valid)
        first = [Claim(int(batch.lines[at]), tuple(batch.columns[at].tolist()), drawn[at]) for at in wrong[:SHOWN]]
        self._fail(len(wrong), first)
        self._duplicates.add(
            batch.lines[valid], least_images(boards[valid].T).T if self._question.unique else boards[valid]
        )

    def _learn_base(self, lines: NDArray[np.int64], bases: Boards) -> None:
        """Take the base from the first claim that is a permutation. `bases` has the smallest number of each."""
        if len(bases) and self._base is None:
            self._base, self._based_on = int(bases[0]), int(lines[0])
        if len(others := lines[bases != self.base]):
            raise InputError(
                f"{self._place} {self._based_on} counts from {self.base}, but {self._place} {others[0]} from "
                f"{1 - self.base}. Say which is meant with --zero-based or --one-based (one_based= in Python)"
            )

    def findings(self) -> list[str]:
        return [f"{self._place} {claim.line}: {self._explain(claim)}" for claim in self._wrong]

    def _explain(self, claim: Claim) -> str:
        """Return why a claim is invalid. Rows and columns count from the list's base, or from 0 in a drawn board."""
        n, base = self._n, 0 if claim.drawn else self.base
        if claim.fault:
            return claim.fault
        if len(claim.columns) != n:
            return f"has {len(claim.columns)} queens, not {n}"
        for column in claim.columns:
            if not base <= column < n + base:
                return f"column {column} is off the board, counting from {base}"
        if pair := attacking_pair(claim.columns):
            one, other = (f"({row + base},{column})" for row, column in pair)
            attack = f"the queens at {one} and {other} attack each other"
            if self._place == "line" and claim.line == 1 and claim.columns == tuple(range(base, n + base)):
                return f"{attack}; if this is a header, remove it or give --format csv"
            return attack
        queens = {(row, column - base) for row, column in enumerate(claim.columns)}
        if self._question.by_column and not claim.drawn:
            queens = {(row, column) for column, row in queens}
        if lacking := set(self._problem.queens) - queens:
            return f"has no queen on {square_name(min(lacking), n)}"
        return f"has a queen on the blocked square {square_name(min(queens & set(self._problem.blocks)), n)}"
