"""The files that commands write for the user, and what their names say about their form."""

import bz2
import gzip
import io
import logging
import lzma
import os
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from queens_core.problem import InputError
from queens_jobs.model.options import EXPORT_FORMATS, Location
from queens_jobs.storage import layout

_FORMS = {f".{form}": form for form in EXPORT_FORMATS} | {".ndjson": "jsonl", ".pq": "parquet"}
_COMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}
_OTHER_COMPRESSIONS = (".zst", ".zip", ".lz4", ".7z")
_MOST_LINKS = 40  # that Linux follows in one path
_log = logging.getLogger("queens")


class Destination(NamedTuple):
    sink: BinaryIO
    form: str


@contextmanager
def destination(to: Location | BinaryIO, form: str | None) -> Iterator[Destination]:
    """A path's ending gives the compression, and the form if none is named. Failing that, it is CSV."""
    if form is not None and form not in EXPORT_FORMATS:
        raise InputError(f"format must be one of {', '.join(EXPORT_FORMATS)}, not {form!r}")
    if not isinstance(to, str | os.PathLike):
        if not hasattr(to, "write") or isinstance(to, io.TextIOBase):
            raise InputError(f"to must be a path or a file open for bytes, not {to!r}")
        yield Destination(to, form or "csv")
        return
    stem, ending = os.path.splitext(os.fspath(to).lower())
    if compress := _COMPRESSORS.get(ending):
        ending = os.path.splitext(stem)[1]
    chosen = form or _FORMS.get(ending, "csv")
    with output_file(to) as file, compress(file) if compress else nullcontext(file) as sink:
        if ending in _OTHER_COMPRESSIONS:
            _log.warning(f"{to} will be plain {chosen}: the compressed endings are {', '.join(_COMPRESSORS)}.")
        elif ending and form is None and ending not in _FORMS:
            _log.warning(f"{to} will be csv, since {ending} is none of {', '.join(EXPORT_FORMATS)}; see --format.")
        yield Destination(sink, chosen)


def _belongs_to_a_run(path: Path) -> bool:
    own = layout.DATA, layout.JOURNAL, layout.PLAN, layout.MANIFEST
    return any(part.name in own and os.path.exists(part.parent / layout.PLAN) for part in (path, *path.parents))


def _create_like(draft: Path, replaced: Path) -> BinaryIO:
    """Nobody may read the draft who could not read the file that it replaces."""
    if not replaced.exists():
        return draft.open("wb")
    old = replaced.stat()
    draft.touch(0o600)
    file, mode = draft.open("wb"), stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG
    with suppress(OSError, AttributeError):  # the group's rights carry over only with the group; Windows has none
        os.chown(draft, -1, old.st_gid)
        mode = stat.S_IMODE(old.st_mode)
        os.chown(draft, old.st_uid, -1)
    with suppress(OSError):  # not every file system has modes
        draft.chmod(mode)
    return file


def _open_descriptor(path: Path) -> BinaryIO | None:
    """A name such as /dev/stdout stands for a file that is open already. Opening it anew would empty it."""
    for _ in range(_MOST_LINKS):
        folder = path.parent.resolve()
        if folder == Path("/dev/fd").resolve() and path.name.isdecimal() and path.exists():
            return os.fdopen(os.dup(int(path.name)), "wb")
        if folder.match("/proc/*/fd") or folder.match("/proc/*/task/*/fd"):
            return path.open("ab")
        if not path.is_symlink():
            break
        path = folder / path.readlink()
    return None


def _open_stream(path: Path) -> BinaryIO | None:
    """What must be written into, and not replaced: a descriptor, a pipe or a device."""
    if file := _open_descriptor(path):
        return file
    return path.open("wb") if path.exists() and not path.is_file() else None


@contextmanager
def output_file(name: Location) -> Iterator[BinaryIO]:
    """A file that appears only once it is whole, and is never one of a run's own."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"to must be a path, not {name!r}")
    given = Path(name).expanduser()
    path = Path(os.path.realpath(given))
    if _belongs_to_a_run(path):
        raise InputError(f"{name} would change the run itself; write it somewhere else")
    draft = path.parent / f".{path.name}.{uuid.uuid4().hex[:8]}"
    try:
        stream = _open_stream(given)
        file = stream or _create_like(draft, path)
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from None
    try:
        with file:
            yield file
        if not stream:
            os.replace(draft, path)
    finally:
        if not stream:
            draft.unlink(missing_ok=True)
