"""Open text files in the encodings and with the line endings that common editors and spreadsheets write."""

import codecs
import io
import os
from typing import Any, Literal

from queens_core.problem import InputError
from queens_jobs.model.errors import cause

SMALL_FILE_BYTES = 1_000_000
PEEK = 1 << 16  # So many characters are read to tell a format.


def open_binary(file: str | os.PathLike[str]) -> io.BufferedReader:
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"give the path of a file, not {file!r}")
    try:
        return open(os.path.expanduser(file), "rb")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or cause(error)}") from None


def decoded(stream: io.BufferedReader) -> io.TextIOWrapper:
    """Wrap a binary stream as text in UTF-8, or in UTF-16 if it begins with that byte order mark."""
    utf16 = stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return io.TextIOWrapper(stream, "utf-16" if utf16 else "utf-8-sig", errors="replace")


def kind_of(stream: io.BufferedReader) -> Literal["parquet", "npy", "svg", "object", "array", "text"]:
    """Tell a seekable file's format by its beginning, and rewind it. An object or an array begins as JSON would."""
    stream.seek(0)
    magic, text = stream.peek(6), decoded(stream)
    beginning = text.read(PEEK).lstrip()
    text.detach()
    stream.seek(0)
    if magic.startswith((b"PAR1", b"\x93NUMPY")):
        return "parquet" if magic.startswith(b"PAR1") else "npy"
    if beginning.startswith(("{", "[")):
        return "object" if beginning[0] == "{" else "array"
    return "svg" if beginning.startswith("<") and "<svg" in beginning else "text"


def refuse_binary(file: object, text: str) -> None:
    if "\0" in text:
        raise InputError(f"{file} is a binary file; save it as plain text in UTF-8")


def read_small_file(file: str | os.PathLike[str]) -> str:
    with open_binary(file) as stream:
        text = decoded(stream).read(SMALL_FILE_BYTES + 1)
    refuse_binary(file, text)
    if len(text) > SMALL_FILE_BYTES:
        raise InputError(f"{file} is too large: the limit is {SMALL_FILE_BYTES:,} characters")
    return text


def shown(item: Any, most: int = 20) -> str:
    """Return an item as one line of text for a message, shortened with "..." after `most` characters."""
    text = " ".join(str(item)[: 4 * most].split())
    return text if len(text) <= most else f"{text[:most]}..."
