"""Open a file of claims so that it can be read more than once."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, Any

from queens_core.problem import InputError
from queens_jobs.formats.text import decoded, open_binary, refuse_binary
from queens_jobs.model.errors import cause
from queens_jobs.model.options import Location
from queens_jobs.solver_output.readers.claims import Account, Record

MAX_LINE = 1 << 26  # a million columns, as NumPy saves them, take 25 million characters
_CHUNK = 1 << 18  # characters; parsing a chunk takes about fifty times this much memory
_NUMBERED = re.compile(r"([^\W0-9]*)[ \[]?([0-9]{1,7})\]?")
_DECOMPRESSORS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}


@contextmanager
def seekable(file: Location | IO[bytes] | io.BufferedIOBase) -> Iterator[io.BufferedReader]:
    """Open a file for seeking. A pipe, a compressed file or a caller's stream is copied to a temporary file."""
    with ExitStack() as files:
        if isinstance(file, str | os.PathLike):
            stream = files.enter_context(open_binary(file))
            library = _DECOMPRESSORS.get(os.path.splitext(file)[1].lower())
            if stream.seekable() and library is None:
                yield stream
                return
            content = library.open(stream) if library else stream
        else:
            content = file
        copy: Any = files.enter_context(tempfile.TemporaryFile())
        try:
            shutil.copyfileobj(content, copy)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"cannot read {file}: {cause(error)}") from None
        yield copy


@dataclass
class Source:
    """Another solver's output. Each method reads the file from its start, so only one may be in use at a time."""

    stream: io.BufferedReader  # the file's bytes, seekable and already decompressed
    name: str  # the file's name in messages; a name ending in .csv or .tsv also helps to recognise a header
    chosen: str | None  # the format that the user chose, such as "csv"; None means that the format is to be detected
    n: int  # the board size that the claims should have
    account: Account  # where the readers note the lines, JSON keys and table columns that they skip
    document: Any = None  # the file's content once it has been parsed as JSON, kept so that it is parsed only once

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        self.stream.seek(0)
        text = decoded(self.stream)
        try:
            yield text
        finally:
            if not self.stream.closed:
                text.detach()  # otherwise discarding the wrapper would close the stream too

    def chunks(self) -> Iterator[tuple[int, str]]:
        """Yield the text in chunks of whole lines, as (number of the chunk's first line, chunk). Lines count from 1."""
        number = 1
        with self.text() as text:
            while chunk := text.read(_CHUNK):
                rest = "" if chunk.endswith("\n") else text.readline(MAX_LINE)
                chunk += rest
                refuse_binary("it", chunk)
                if len(rest) == MAX_LINE:
                    line = number + chunk.count("\n")
                    raise InputError(f"line {line} is longer than the limit of {MAX_LINE:,} characters")
                yield number, chunk
                number += chunk.count("\n")

    def lines(self) -> Iterator[Record]:
        for first, chunk in self.chunks():
            yield from lines_of(first, chunk)


def lines_of(first: int, chunk: str) -> Iterator[Record]:
    """Return the lines that are not blank, numbered from `first`. A line of tabs is kept: it may hold empty cells."""
    return (Record(number, line) for number, line in enumerate(chunk.split("\n"), first) if line.strip(" "))


def numbered(names: Iterable[Any]) -> dict[int, Any]:
    """Return the largest group of names that differ only in a final number: {0: "q0", 1: "q1"} for id, q1 and q0."""
    families: dict[str, dict[int, Any]] = defaultdict(dict)
    for name in names:
        if match := _NUMBERED.fullmatch(str(name).strip().lower()):
            families[match[1]][int(match[2])] = name
    return dict(sorted(max(families.values(), key=len, default={}).items()))
