"""Read a list of claimed solutions, in the forms that solvers and spreadsheets write.

The text is cut into pieces (lines, or innermost brackets). A piece is a whole claim, one row of a drawn
board, one queen's coordinates, or a title.
"""

import io
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from queens_core.puzzle import InputError
from queens_jobs.formats.fen import fen_rows
from queens_jobs.formats.headers import Header, read_header
from queens_jobs.formats.pieces import pieces
from queens_jobs.formats.text import decoded

_SEPARATORS = re.compile(r"""[\s,;|"'\ufe0e\ufe0f]+""")
_NUMBER = re.compile(r"[-+]?[0-9]{1,32}(\.0*)?")
_LABEL = re.compile(r"^[^:]*[:=]|^\s*#?[0-9]+[.)]\s")
_SQUARE = re.compile(r"([a-z])([0-9]{1,2})")
_NAMED_COLUMN = re.compile(r'"q([0-9]{1,2})"\s*:\s*"?(-?[0-9]{1,9})')
_QUEENS, _EMPTY = "q@♛♕x", ".*-_·0o"


@dataclass(frozen=True)
class Claim:
    line: int
    columns: tuple[int, ...] = ()
    drawn: bool = False  # its columns count from 0, whatever the numbers in the file do
    problem: str | None = None  # why it is not even one queen in each row


@dataclass
class ClaimReader:
    n: int
    skipped: int = 0  # titles, headers and the like
    first_skipped: list[int] = field(default_factory=list)  # their lines
    _header: Header | None = None
    _numeric: bool = False  # a claim in numbers has been read, so 0s and 1s are not a drawing
    _rows: list[tuple[int, str]] = field(default_factory=list)  # of the board being drawn
    _pairs: list[tuple[int, int, int]] = field(default_factory=list)  # line, row, column

    def read(self, stream: io.BufferedReader, name: str) -> Generator[Claim, None, None]:
        if stream.peek(4)[:4] == b"PAR1":
            yield from _parquet_claims(stream)
            return
        content = decoded(stream)
        try:
            for line, text, bracketed in pieces(content, name):
                yield from self._piece(line, text.lower().strip(), bracketed)
        finally:
            content.detach()  # or it would close the stream with itself
        self._refuse_unfinished()

    def _piece(self, line: int, text: str, bracketed: bool) -> Iterator[Claim]:
        if named := _NAMED_COLUMN.findall(text):
            yield Claim(line, tuple(column for _, column in sorted((int(row), int(column)) for row, column in named)))
            return
        if bracketed and ":" in text:  # a JSON object about something else
            self._skip(line)
            return
        body = _LABEL.sub("", text, count=1)
        words = [word for word in _SEPARATORS.split(body) if word]
        cells = "".join(words)
        if ranks := fen_rows(" ".join(words)):
            yield self._drawn(line, [rank.lower() for rank in ranks])
        elif rows := self._as_drawn_rows(cells, words):
            for row in rows:
                yield from self._add_row(line, row)
        elif header := read_header(text, self.n):
            self._header = header
            self._skip(line)
        elif self._header and (queens := self._header.queens_in(text)):
            yield self._claim(line, queens)
        elif (
            words
            and (body is text or len(words) > 1 or len(cells) == self.n > 2)
            and all(map(_NUMBER.fullmatch, words))
        ):
            yield from self._numbers(line, words, bracketed)
        elif len(words) == self.n and len({word[0] for word in words}) > 1 and all(map(_SQUARE.fullmatch, words)):
            yield self._from_squares(
                line, [(self.n - int(word[1:]), ord(word[0]) - ord("a")) for word in words], 0, True
            )
        elif len(words) >= self.n and sum(bool(_NUMBER.fullmatch(word)) for word in words) > max(1, len(words) / 2):
            yield self._claim(line, words)  # garbled, and not to be passed over as a title
        elif cells.strip("+-=:"):  # not a rule between rows
            self._skip(line)

    def _skip(self, line: int) -> None:
        self._refuse_unfinished()
        self.skipped += 1
        if len(self.first_skipped) < 3:
            self.first_skipped.append(line)

    def _numbers(self, line: int, words: list[str], bracketed: bool) -> Iterator[Claim]:
        if 1 < self.n < 10 and all(len(word) == self.n and word.isdigit() for word in words):
            yield from (self._claim(line, list(word)) for word in words)
        elif bracketed and len(words) == 2 != self.n:
            self._pairs.append((line, *(int(word.partition(".")[0]) for word in words)))  # type: ignore[arg-type]
            if len(self._pairs) == self.n:
                pairs, self._pairs = self._pairs, []
                squares = [(row, column) for _, row, column in pairs]
                yield self._from_squares(pairs[0][0], squares, min(1, *(row for row, _ in squares)), False)
        elif len(words) > 1 or self.n == 1:
            yield self._claim(line, words)
        elif self.n >= 10 and len(words[0]) >= self.n:
            raise InputError(f"line {line}: digits run together are ambiguous for n of 10 or more; separate them")
        elif 3 < self.n < 10 and len(words[0]) == self.n - 1:
            raise InputError(
                f"line {line}: {words[0]} is a digit short. A spreadsheet drops a leading 0 unless the column is text"
            )
        elif len(words[0]) > self.n > 3:
            yield self._claim(line, list(words[0]))
        else:  # a count, or a board's number
            self._skip(line)

    def _claim(self, line: int, words: list[str]) -> Claim:
        if self._rows and not "".join(row for _, row in self._rows).strip("01"):
            raise InputError(
                f"line {self._rows[0][0]}: 0s and 1s could be a drawn row or a list of columns; keep to one form"
            )
        self._refuse_unfinished()
        for word in words:
            if not _NUMBER.fullmatch(word):
                raise InputError(f"line {line}: {word[:20]!r} is not the number of a column")
        self._numeric = True
        return Claim(line, tuple(int(word.partition(".")[0]) for word in words))

    def _as_drawn_rows(self, cells: str, words: list[str]) -> list[str]:
        """One row, or several in one piece as in [".Q..", "...Q", ...]."""
        binary = not cells.strip("01") and not self._numeric and self.n > 2
        if not cells or not (binary or (not cells.strip(_QUEENS + _EMPTY) and cells.strip("0-"))):
            return []
        if len(cells) == self.n or all(len(word) == self.n for word in words):
            return [cells[start : start + self.n] for start in range(0, len(cells), self.n)]
        # A row of the wrong length is still a row, so that its board is judged and not passed over.
        return (
            [cells]
            if len(cells) > 2 and (self._rows or (not binary and any(mark in cells for mark in _QUEENS)))
            else []
        )

    def _add_row(self, line: int, row: str) -> Iterator[Claim]:
        self._rows.append((line, row))
        if len(self._rows) == self.n:
            rows, self._rows = self._rows, []
            yield self._drawn(rows[0][0], [cells for _, cells in rows])

    def _drawn(self, line: int, rows: list[str]) -> Claim:
        columns = []
        for number, row in enumerate(rows):
            queens = [column for column, cell in enumerate(row) if cell in _QUEENS + "1"]
            if len(row) != self.n or len(queens) != 1:
                return Claim(line, problem=f"row {number} has {len(queens)} queens on {len(row)} squares")
            columns += queens
        return Claim(line, tuple(columns), drawn=True)

    def _from_squares(self, line: int, squares: list[tuple[int, int]], first_row: int, drawn: bool) -> Claim:
        if sorted(row for row, _ in squares) != list(range(first_row, first_row + self.n)):
            return Claim(line, problem="it does not have one queen in each row")
        return Claim(line, tuple(column for _, column in sorted(squares)), drawn)

    def _refuse_unfinished(self) -> None:
        for begun, what in ((self._rows, "rows"), (self._pairs, "coordinate pairs")):
            if begun:
                raise InputError(
                    f"line {begun[0][0]}: the board that begins here has {len(begun)} {what}, not {self.n}"
                )


def _parquet_claims(stream: IO[bytes]) -> Iterator[Claim]:
    """Rows are numbered as lines are, from 1."""
    try:
        file = pq.ParquetFile(stream)
        names = sorted(
            (name for name in file.schema_arrow.names if re.fullmatch("q[0-9]+", name)), key=lambda name: int(name[1:])
        )
        if not names or not all(pa.types.is_integer(file.schema_arrow.field(name).type) for name in names):
            raise InputError("a Parquet file needs integer columns named q0, q1 and so on")
        rows = (
            row for batch in file.iter_batches(columns=names) for row in zip(*batch.to_pydict().values(), strict=True)
        )
        for line, row in enumerate(rows, 1):
            yield Claim(line, problem="a column is null") if None in row else Claim(line, row)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"cannot be read as Parquet: {error}") from None
