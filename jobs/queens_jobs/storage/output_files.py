"""Open the files that commands write for the user (`--to`), and choose format and compression by the extension."""

import bz2
import gzip
import logging
import lzma
import os
import re
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from queens_core.problem import InputError
from queens_jobs.model.errors import RunError
from queens_jobs.model.options import EXPORT_FORMATS, Location
from queens_jobs.storage import layout
from queens_jobs.storage.input_files import is_binary_file
from queens_jobs.storage.stores import status_of

_FORMS = {f".{form}": form for form in EXPORT_FORMATS} | {".ndjson": "jsonl", ".pq": "parquet"}
_COMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}
_OTHER_COMPRESSIONS = (".zst", ".zip", ".lz4", ".7z")  # not supported: these extensions get a warning
_MOST_LINKS = 40  # the most symbolic links that Linux follows in one path
_log = logging.getLogger("queens")


class Destination(NamedTuple):
    sink: BinaryIO
    form: str


@contextmanager
def destination(to: Location | BinaryIO, form: str | None) -> Iterator[Destination]:
    """Yield the output `to` with its format: `form`, or else the one that the extension names, or else CSV.

    The path `boards.jsonl.gz` gets gzipped JSON Lines. A file that is already open is neither compressed nor closed.
    """
    if form is not None and form not in EXPORT_FORMATS:
        raise InputError(f"format must be one of {', '.join(EXPORT_FORMATS)}, not {form!r}")
    if not isinstance(to, str | os.PathLike):
        if not is_binary_file(to, "write"):
            raise InputError(f"to must be a path or a file open for bytes, not {to!r}")
        yield Destination(to, form or "csv")
        return
    stem, ending = os.path.splitext(os.fspath(to).lower())
    if compress := _COMPRESSORS.get(ending):
        ending = os.path.splitext(stem)[1]
    chosen = form or _FORMS.get(ending, "csv")
    with output_file(to) as file, compress(file) if compress else nullcontext(file) as sink:
        if ending in _OTHER_COMPRESSIONS:
            _log.warning(f"{to} will be plain {chosen}: the extensions that compress are {', '.join(_COMPRESSORS)}.")
        elif ending and form is None and ending not in _FORMS:
            _log.warning(f"{to} will be csv, since {ending} names no format that this command writes.")
        yield Destination(sink, chosen)


def _belongs_to_a_run(path: Path) -> bool:
    own = layout.DATA, layout.JOURNAL, layout.PLAN, layout.MANIFEST
    return any(part.name in own and status_of(part.parent / layout.PLAN) for part in (path, *path.parents))


def _create_like(draft: Path, replaced: Path) -> BinaryIO:
    """Create and open `draft`, with the owner and permissions of `replaced` as far as the system allows."""
    if (old := status_of(replaced)) is None:
        return draft.open("wb")
    draft.touch(0o600)
    file, mode = draft.open("wb"), stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG
    # The group's permissions are copied only with the group, or another group would get them. Windows has no os.chown.
    with suppress(OSError, AttributeError):
        os.chown(draft, -1, old.st_gid)
        mode = stat.S_IMODE(old.st_mode)
        os.chown(draft, old.st_uid, -1)
    with suppress(OSError):  # not every file system has permission bits
        draft.chmod(mode)
    return file


def _descriptor_link(path: Path) -> Path | None:
    """Follow symbolic links from `path` to the name of an open file descriptor, as /dev/stdout does, or return None."""
    for _ in range(_MOST_LINKS):
        folder = path.parent.resolve()
        if folder == Path("/dev/fd").resolve() or folder.match("/proc/*/fd") or folder.match("/proc/*/task/*/fd"):
            return folder / path.name
        if not path.is_symlink():
            break
        path = folder / path.readlink()
    return None


def _open_stream(path: Path) -> BinaryIO | None:
    """Open `path` if it is a file descriptor, a pipe or a device, which a draft must not replace; or return None."""
    if link := _descriptor_link(path):  # opening it in the usual way would empty the file behind the descriptor
        is_own = link.parent == Path("/dev/fd").resolve() and link.name.isdecimal() and status_of(link)
        return os.fdopen(os.dup(int(link.name)), "wb") if is_own else link.open("ab")
    found = status_of(path)
    return path.open("wb") if found and not stat.S_ISREG(found.st_mode) else None


def would_replace(to: object) -> bool:
    if not isinstance(to, str | os.PathLike):
        return False
    path = Path(to).expanduser()
    with _writing(to):
        found = status_of(path)
        return found is not None and stat.S_ISREG(found.st_mode) and not _descriptor_link(path)


@contextmanager
def _writing(name: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from None


def _new_draft(path: Path) -> Path:
    """Return the name for a draft of `path`, after deleting the drafts of that file which killed commands have left."""
    prefix = f".{path.name}.queens-"
    with suppress(OSError):  # the directory may be writable but not readable
        for name in os.listdir(path.parent):
            if name.startswith(prefix) and re.fullmatch("[0-9a-f]{8}", name.removeprefix(prefix)):
                (path.parent / name).unlink()
    return path.parent / f"{prefix}{uuid.uuid4().hex[:8]}"


@contextmanager
def output_file(name: Location) -> Iterator[BinaryIO]:
    """Yield a file that appears at `name` only if the `with` block succeeds. A stream is written to directly."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"to must be a path, not {name!r}")
    given = Path(name).expanduser()
    path = Path(os.path.realpath(given))
    with _writing(name):
        if _belongs_to_a_run(path):
            raise InputError(f"{name} would change the run itself; write it somewhere else")
        stream = _open_stream(given)
        file = stream or _create_like(draft := _new_draft(path), path)
    try:
        with file:
            yield file
        if not stream:
            if status_of(draft) is None:
                raise RunError(f"{name} was not written, because its draft is gone. Is another command writing it too?")
            os.replace(draft, path)
    finally:
        if not stream:
            draft.unlink(missing_ok=True)
