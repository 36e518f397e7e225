"""Write boards in other formats, as a stream."""

import io
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from queens_core.blocks import Block, boards
from queens_core.drawing import fen
from queens_core.puzzle import InputError
from queens_jobs.analysis.reader import Reader
from queens_jobs.model.options import EXPORT_FORMATS, Location
from queens_jobs.storage import layout, parts
from queens_jobs.storage.board_writer import write_boards


class Listing(NamedTuple):
    n: int
    blocks: Iterable[Block]
    with_orbit: bool = False
    in_order: bool = False


def listing_of(reader: Reader, all_solutions: bool) -> Listing:
    if all_solutions or reader.job.puzzle.constrained:
        return Listing(reader.n, reader.solutions(), in_order=not reader.job.unique)
    return Listing(reader.n, reader.classes(), with_orbit=True, in_order=True)


def export(listing: Listing, to: Location | BinaryIO, form: str | None, one_based: bool) -> None:
    """With no `form`, a path's ending decides, or else it is CSV."""
    if form is not None and form not in EXPORT_FORMATS:
        raise InputError(f"format must be one of {', '.join(EXPORT_FORMATS)}, not {form!r}")
    if isinstance(to, str | os.PathLike):
        ending = os.fspath(to).lower().rpartition(".")[2]
        with output_file(to) as sink:
            _write(listing, sink, form or (ending if ending in EXPORT_FORMATS else "csv"), one_based)
    elif hasattr(to, "write") and not isinstance(to, io.TextIOBase):
        _write(listing, to, form or "csv", one_based)
    else:
        raise InputError(f"to must be a path or a file open for bytes, not {to!r}")


def _write(listing: Listing, sink: BinaryIO, form: str, one_based: bool) -> None:
    n, blocks, with_orbit, in_order = listing
    if form == "fen":
        sink.writelines(f"{fen(board)}\n".encode() for board in boards(blocks, n))
        return
    names = parts.column_names(n, with_orbit)
    if one_based:
        shift = np.array([0 if name == "orbit" else 1 for name in names], np.int8)[:, None]
        blocks = (block + shift for block in blocks)
    if form == "parquet":
        write_boards(sink, n, with_orbit, blocks, in_order)
    elif form == "csv":
        sink.write(f"{','.join(names)}\n".encode())
        sink.writelines(_lines(blocks, ["", *[","] * (len(names) - 1)], "\n"))
    else:
        sink.writelines(_lines(blocks, [f'{"," if at else "{"}"{name}":' for at, name in enumerate(names)], "}\n"))


def _lines(blocks: Iterable[Block], before: list[str], end: str) -> Iterator[bytes]:
    """Each row's numbers, all under 100, between fixed texts. A zero byte stands in for a missing tens digit."""
    template = np.frombuffer(("".join(f"{text}\0\0" for text in before) + end).encode(), np.uint8)
    tens_at = np.flatnonzero(template == 0)[::2]
    for block in blocks:
        for start in range(0, block.shape[1], 1 << 14):
            tens, units = np.divmod(block[:, start : start + (1 << 14)].T, 10)
            text = np.tile(template, (len(tens), 1))
            text[:, tens_at], text[:, tens_at + 1] = np.where(tens > 0, tens + ord("0"), 0), units + ord("0")
            yield text.tobytes().replace(b"\0", b"")


def _belongs_to_a_run(path: Path) -> bool:
    own = layout.DATA, layout.JOURNAL, layout.PLAN, layout.MANIFEST
    return any(part.name in own and os.path.exists(part.parent / layout.PLAN) for part in (path, *path.parents))


@contextmanager
def output_file(name: Location) -> Iterator[BinaryIO]:
    """A file that appears only once it is whole, and is never one of a run's own."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"to must be a path, not {name!r}")
    path = Path(name).expanduser()
    special = path.exists() and not path.is_file()  # such as a pipe, which must not be replaced
    path = path if special else path.resolve()
    if _belongs_to_a_run(path):
        raise InputError(f"{name} would change the run itself; write it somewhere else")
    draft = path if special else path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        file = draft.open("wb")
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from None
    try:
        with file:
            yield file
        if not special:
            os.replace(draft, path)
    finally:
        if not special:
            draft.unlink(missing_ok=True)
