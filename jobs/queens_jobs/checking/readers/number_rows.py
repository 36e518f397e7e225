"""Text with a board to a line: rows of numbers with the same decoration round each, brackets, FEN or chess names."""

from collections.abc import Iterator
from typing import Any

from queens_core.symmetry.one_board import is_solution
from queens_jobs.checking.readers import phrases
from queens_jobs.checking.readers.brackets import Brackets
from queens_jobs.checking.readers.drawings import EITHER_FORM, is_drawn_row
from queens_jobs.checking.readers.layout import BARE_ROW, Layout, Line, Look, learn_layout, scan
from queens_jobs.checking.readers.model import Batch, Claim, claim_of, claim_of_squares, is_value, refusal, shown, whole
from queens_jobs.checking.readers.plain import plain_rows
from queens_jobs.checking.readers.source import Account, Source, lines_of
from queens_jobs.checking.readers.values import as_square, claims_in, mapped_claim

_LOOKS_KEPT = 10_000


def read_rows(source: Source) -> Iterator[Claim | Batch]:
    n, layout, brackets = source.n, learn_layout(source), Brackets(source.n)
    reader = _RowReader(source.account, layout, chosen=source.chosen is not None)
    for first, chunk in source.chunks():
        may_be_plain = n > 3 and not (layout.digits or layout.wrapped or brackets.are_open or reader.begun)
        if may_be_plain and (batch := plain_rows(first, chunk, layout.before + n + layout.after)):
            yield Batch(batch.lines, batch.columns[:, layout.before : layout.before + n])
            reader.note_claim(BARE_ROW)
            continue
        for line in scan(lines_of(first, chunk), brackets):
            yield from reader.read(line, inside_brackets=brackets.are_open)
    brackets.finish()
    reader.refuse_unfinished()


class _RowReader:
    def __init__(self, account: Account, layout: Layout, chosen: bool) -> None:
        self._account, self._n, self._layout, self._chosen = account, account.n, layout, chosen
        self.begun: Line | None = None  # where a board began that is not whole yet
        self._of_claims: set[Look] = set()
        self._passed_over: dict[Look, Line] = {}
        self._pieces: list[Any] = []  # its numbers, or its pairs

    def read(self, line: Line, inside_brackets: bool) -> list[Claim]:
        if self._layout.wrapped and line.longest and line.is_bare:
            return self._gather(line, line.longest)
        gathered = len(self._pieces)
        claims = self._from_brackets(line)
        claims += self._from_text(line, beside_claims=bool(claims) or len(self._pieces) != gathered)
        if claims:
            self.note_claim(line.look)
        elif len(self._pieces) == gathered and not inside_brackets:
            self._pass_over(line)
        return claims

    def note_claim(self, look: Look) -> None:
        self._of_claims.add(look)
        self._refuse_lookalike(look)

    def _refuse_lookalike(self, look: Look) -> None:
        """A line that is written as the claims are is one, whatever it holds."""
        if look in self._of_claims and (line := self._passed_over.get(look)):
            raise refusal(line.number, line.text, f"this is written as the claims are, but expected {self._n} columns")

    def refuse_unfinished(self) -> None:
        if self.begun:
            what = "numbers" if isinstance(self._pieces[0], str) else "coordinate pairs"
            problem = f"the board that begins here has {len(self._pieces)} {what}, not {self._n}"
            raise refusal(self.begun.number, self.begun.text, problem)

    def _pass_over(self, line: Line) -> None:
        text = line.text.lower()
        if not phrases.COMMENT.match(text):
            self.refuse_unfinished()
            if is_drawn_row(text, self._n):
                if not self._chosen:
                    raise refusal(line.number, line.text, f"expected a row of numbers, not a drawing. {EITHER_FORM}")
            elif phrases.could_be_claim(text, self._n) and not self._is_heading(line):
                raise refusal(line.number, line.text, f"expected the columns of {self._n} queens, or a title")
            is_count = line.is_bare and len(line.words) <= 1 and not line.values
            if not (is_count or self._is_heading(line)) and len(self._passed_over) < _LOOKS_KEPT:
                self._passed_over.setdefault(line.look, line)
                self._refuse_lookalike(line.look)
        if line.words or text.strip(" \t,;|"):
            self._account.leave_out(f"line {line.number}")

    def _gather(self, line: Line, pieces: list[Any]) -> list[Claim]:
        if self._pieces and isinstance(self._pieces[0], str) != isinstance(pieces[0], str):
            self.refuse_unfinished()
        self.begun = self.begun or line
        self._pieces += pieces
        if len(self._pieces) > self._n:
            self.refuse_unfinished()
        if len(self._pieces) < self._n:
            return []
        number, pieces, self.begun, self._pieces = self.begun.number, self._pieces, None, []
        return [claim_of(number, pieces) if isinstance(pieces[0], str) else claim_of_squares(number, pieces, self._n)]

    def _from_brackets(self, line: Line) -> list[Claim]:
        claims, squares = [], []
        for value in line.values:
            if square := as_square(value, self._n):
                squares.append(square)
            elif not self._is_aside(value):
                claims += claims_in(value, line.number, self._account)
        if len(squares) > 2 and len(squares) % self._n and not self.begun and 2 * len(squares) > self._n:
            return [*claims, claim_of_squares(line.number, squares, self._n)]  # a whole answer, of the wrong length
        if len(squares) > 1 or len(line.longest) < self._n:
            for square in squares:
                claims += self._gather(line, [square])
        return claims

    def _is_aside(self, value: Any) -> bool:
        """As in "Solution (3)", "(6 x 6)", "(0.01 secs, 81 bytes)", or R's "[[1]]"."""
        n = self._n
        if not isinstance(value, list) or not value:
            return False
        if any(isinstance(item, list | dict) for item in value):
            return n > 1 and len(value) == 1 and len(value[0]) == 1 and all(map(is_value, value[0]))
        numbers = [whole(item) for item in value if is_value(item)]
        if len(numbers) == len(value):
            return not (phrases.resembles_columns(value, n) or len(value) >= n - 1 > 2 or len(value[0]) == n > 3)
        return bool(numbers) and sum(number is not None and 0 <= number <= n for number in numbers) < n - 1

    def _is_heading(self, line: Line) -> bool:
        """The numbers of the rows, above a table whose lines have a counter."""
        run, n = list(map(whole, line.longest)), self._n
        return bool(self._layout.before) and not self._of_claims and run in (list(range(n)), list(range(1, n + 1)))

    def _from_text(self, line: Line, beside_claims: bool) -> list[Claim]:
        n, layout, run = self._n, self._layout, line.longest
        if boards := list(phrases.written_boards(line.number, line.words, n)):
            return boards
        if claim := mapped_claim(phrases.assignments(line.outside), line.number, n):
            return [claim]
        if not run or self._is_heading(line):
            return []
        if layout.wrapped and len(run) > 1:  # a label begins a board
            self.refuse_unfinished()
            return self._gather(line, run)
        if n == 1:
            return [] if not line.is_bare or (self._of_claims and run == ["1"]) else [claim_of(line.number, run)]
        if (layout.digits or line.is_bare) and (packed := self._packed(line)):
            return packed
        if len(run) >= n and phrases.resembles_columns(run, n):
            long = (other for other in line.runs if other is run or len(other) >= max(3, n - 1))
            return [claim_of(line.number, other[layout.before : len(other) - layout.after]) for other in long]
        return [] if beside_claims and len(run) <= 2 else self._short(line)

    def _packed(self, line: Line) -> list[Claim]:
        """Claims whose digits run together."""
        n, least = self._n, self._n - 1 if 3 < self._n < 10 else self._n
        words = [word for run in line.runs for word in run if word.isdigit() and len(word) >= least]
        if not words or len(line.longest) > len(words) + 2 or (len(line.longest) >= n and not self._layout.digits):
            return []
        if n >= 10:
            raise refusal(line.number, line.text, "digits run together are ambiguous for n of 10 or more; part them")
        if line.decoration not in ((), self._layout.decoration):  # it may well be a statistic
            words = [word for word in words if len(word) == n and max(map(int, word)) <= n]
            if not all(is_solution(int(digit) - int(min(word)) for digit in word) for word in words):
                raise refusal(line.number, line.text, "this may be a claim or a statistic; expected the others' label")
        for word in words:
            if len(word) < n:
                problem = f"{word} is a digit short. A spreadsheet drops a leading 0 unless the column is text"
                raise refusal(line.number, line.text, problem)
        return [claim_of(line.number, word) for word in words if n > 3 or phrases.is_digit_word(word, n)]

    def _short(self, line: Line) -> list[Claim]:
        """A line with too few numbers in a row."""
        n, run = self._n, line.longest
        body = line.words[max((place for place, word in enumerate(line.words, 1) if word in ":="), default=0) :]
        others = [word for word in body if not is_value(word)]
        if others and len(body) >= max(3, n) and 2 * len(others) < len(body):
            raise refusal(line.number, line.text, f"{shown(others[-1])!r} is not the number of a column")
        if not phrases.resembles_columns(run, n):
            return []
        if line.decoration in ((), self._layout.decoration):
            return [claim_of(line.number, run)]
        if len(run) > 2:
            raise refusal(line.number, line.text, f"expected the columns of {n} queens, or a title")
        return []
