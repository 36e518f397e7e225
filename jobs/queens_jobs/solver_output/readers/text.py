"""Read claims from plain text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from queens_core.problem import InputError
from queens_jobs.formats.text import shown
from queens_jobs.solver_output.readers.claims import Account, Claim, ClaimArray, Record, refusal
from queens_jobs.solver_output.readers.in_bulk import batches_and_lines
from queens_jobs.solver_output.readers.layout import COMMENT, Layout, learn_layout
from queens_jobs.solver_output.readers.records import RecordReader
from queens_jobs.solver_output.readers.source import Source, lines_of

_BRACKET = re.compile(r"(?<!\x1b)[\[({]|[\])}]")
_MODEL_LINE = re.compile(r"v( +-?[0-9]+)+\s*")
_IS_DRAWN = {"grids": True, "numbers": False, "fen": False}
Cut = Callable[[Iterable[Any]], Iterator[Any]]  # turns lines into records, and passes batches on unchanged


def read_text(source: Source) -> Iterator[Claim | ClaimArray]:
    is_drawn = _IS_DRAWN.get(source.chosen or "")
    layout = learn_layout(records_of(source.lines()), source.n, is_drawn)
    source.account.is_drawn = layout.kind == "rows" and layout.is_wrapped
    return read_lines(source, records_of, layout, is_drawn)


def read_lines(source: Source, cut: Cut, layout: Layout, is_drawn: bool | None = None) -> Iterator[Claim | ClaimArray]:
    """Return the claims of a file that is read line by line. `is_drawn` is as in `RecordReader`."""
    n, account = source.n, source.account

    def columns_in(line: Record) -> Sequence[int]:
        """Read one line by itself. Return its columns if it is exactly one claim in numbers, or else nothing."""
        alone = Account()
        with suppress(InputError):
            claims = list(RecordReader(n, layout, alone, is_drawn).read(cut([line])))
            if len(claims) == 1 and isinstance(claims[0], Claim) and not claims[0].drawn and not alone.lines:
                account.keys |= alone.keys
                account.first_skipped = min(filter(None, (account.first_skipped, alone.first_skipped)), default=None)
                return claims[0].columns
        return ()

    def lines() -> Iterator[Record | ClaimArray]:
        for first, chunk in source.chunks():
            is_quick = n > 3 and not layout.is_wrapped
            yield from batches_and_lines(first, chunk, n, columns_in) if is_quick else lines_of(first, chunk)

    return RecordReader(n, layout, account, is_drawn).read(cut(lines()))


def records_of(lines: Iterable[Any]) -> Iterator[Any]:
    """Yield a record for each line, but join the lines over which a bracket or a SAT solver's model continues."""
    joined: list[Record] = []
    opened: list[Record] = []  # for each bracket that is still open, the line on which it opened
    is_inside = False  # whether the latest bracket was an opening one
    for line in lines:
        if not isinstance(line, Record):
            yield line
            continue
        for bracket in _BRACKET.findall(line.text) if not COMMENT.match(line.text) else ():
            is_inside = bracket in "[({"
            if is_inside:
                opened.append(line)
            elif opened:
                opened.pop()
        is_model = _MODEL_LINE.fullmatch(line.text)
        joined.append(line._replace(text=line.text[1:]) if is_model else line)
        if not (is_inside or (is_model and line.text.split()[-1] != "0")):
            yield joined[0] if len(joined) == 1 else Record(joined[0].line, " ".join(one.text for one in joined))
            joined = []
    if opened or joined:
        raise refusal((opened or joined)[-1], "what opens here does not close; is the file cut short?")


def read_records(records: Callable[[], Iterable[Record]], n: int, account: Account) -> Iterator[Any]:
    """Learn the layout of some records, and return their claims. `records` must return the same records twice."""
    return RecordReader(n, learn_layout(records(), n), account).read(records())


def claims_in_text(text: str, n: int) -> list[Claim]:
    """Return the claims in a short text, read as if it were a whole file. Raises InputError if it is ambiguous."""
    return list(read_records(lambda: records_of(lines_of(1, text)), n, Account()))


def read_by_pattern(source: Source, pattern: re.Pattern[str]) -> Iterator[Claim]:
    """Yield the claims in the first group of each match of `pattern`, which is applied to the file's whole text."""
    text, line, position = "".join(chunk for _, chunk in source.chunks()), 1, 0
    for match in (match for match in pattern.finditer(text) if match[0]):
        line, position = line + text.count("\n", position, match.start()), match.start()
        try:
            claims = claims_in_text(match[1] or "", source.n)
        except InputError:
            claims = []
        for claim in claims or [Claim(line, fault=f"{shown(match[1] or '') or 'a blank'} is not a board")]:
            yield claim._replace(line=line)
    if rest := pattern.sub("", text).strip():
        source.account.note("", rest.lower(), source.n)
        source.account.keys["the text outside the pattern"] = None
