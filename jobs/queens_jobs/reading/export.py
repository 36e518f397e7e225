"""Stream boards, or the terms of a count, to a CSV, JSON, JSON Lines, Parquet or FEN file."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from queens_core.board_arrays import BoardArray, boards
from queens_core.drawing import fen
from queens_core.problem import InputError, Problem
from queens_jobs.formats.answers import AnswerStream, as_json_array, write_answer
from queens_jobs.model.options import Location
from queens_jobs.reading.arrow_tables import Table
from queens_jobs.reading.matching import matches
from queens_jobs.reading.reader import Reader
from queens_jobs.storage import parts
from queens_jobs.storage.output_files import destination
from queens_jobs.storage.parquet.writer import write_boards


class Listing(NamedTuple):
    """A stream of arrays of boards of size `n`, and whether the boards have class sizes and are sorted."""

    n: int
    arrays: Iterable[BoardArray]
    with_orbit: bool = False  # Whether `array[n, i]` is present, and holds the size of board i's symmetry class.
    in_order: bool = False  # Whether the boards come in lexicographic order.


def listing_of(reader: Reader, all_solutions: bool, wanted: Problem | None) -> Listing:
    """Return the boards of a run that should be listed or exported.

    If `wanted` is given, the boards are the solutions that satisfy its placed queens and blocked squares. Otherwise
    they are all solutions, if `all_solutions` is true or the run has no symmetry classes. Otherwise they are one board
    per symmetry class.
    """
    if wanted:
        return Listing(reader.n, matches(reader, wanted), in_order=not reader.job.unique)
    if all_solutions or reader.job.problem.constrained:
        return Listing(reader.n, reader.solutions(), in_order=not reader.job.unique)
    return Listing(reader.n, reader.classes(), with_orbit=True, in_order=True)


def export(listing: Listing, to: Location | BinaryIO, form: str | None, one_based: bool) -> None:
    """Write the boards of `listing` to `to`, which is a path or a binary file.

    `form` is "csv", "json", "jsonl", "parquet" or "fen". If it is None, the path's extension decides, and the default
    is CSV. With `one_based`, the queens' columns count from 1 instead of 0, and FEN is refused. A path that
    ends in `.gz`, `.bz2` or `.xz` is compressed.
    """
    with destination(to, form) as (sink, chosen):
        _write(listing, sink, chosen, one_based)


def export_terms(terms: Table, to: Location | BinaryIO, form: str | None) -> None:
    """Write the terms of a count to `to`, which is a path or a binary file, in the format `form`.

    If `form` is None, the path's extension decides, and the default is CSV. JSON and JSON Lines hold each term's value
    as a string. FEN raises InputError, because a count has no boards.
    """
    with destination(to, form) as (sink, chosen):
        if chosen == "fen":
            raise InputError("a count stores no boards, so it cannot be written as FEN")
        stream = terms.stream()
        if chosen in ("json", "jsonl"):  # JSON readers round numbers above 2^53.
            stream = stream.cast(pa.schema([*list(terms.schema)[:-1], pa.field("value", pa.string())]))
        write_answer(AnswerStream(stream.schema, stream), sink, chosen)


def _write(listing: Listing, sink: BinaryIO, form: str, one_based: bool) -> None:
    n, arrays, with_orbit, in_order = listing
    if form == "fen":
        if one_based:
            raise InputError("FEN does not number the columns, so it does not go with --one-based")
        sink.writelines(f"{fen(board)}\n".encode() for board in boards(arrays, n))
        return
    names = parts.column_names(n, with_orbit)
    if one_based:
        shift = np.array([0 if name == "orbit" else 1 for name in names], np.int8)[:, None]
        arrays = (array + shift for array in arrays)
    if form == "parquet":
        write_boards(sink, n, with_orbit, arrays, in_order)
    elif form == "csv":
        sink.write(f"{','.join(names)}\n".encode())
        sink.writelines(_lines(arrays, ["", *[","] * (len(names) - 1)], "\n"))
    else:
        lines = _lines(arrays, [f'{"," if at else "{"}"{name}":' for at, name in enumerate(names)], "}\n")
        sink.writelines(as_json_array(lines) if form == "json" else lines)


def _lines(arrays: Iterable[BoardArray], before: list[str], end: str) -> Iterator[bytes]:
    """Yield the boards as lines of text, many lines at a time. Every number must be from 0 to 99.

    A line has `before[i]` in front of number i, and finishes with `end`. For example, `before=["", ","]` and `end=";"`
    turn the numbers 3 and 12 into `3,12;`.
    """
    # Each number gets two bytes. A zero byte stands in for a missing tens digit, and is removed at the end.
    template = np.frombuffer(("".join(f"{text}\0\0" for text in before) + end).encode(), np.uint8)
    tens_at = np.flatnonzero(template == 0)[::2]
    for array in arrays:
        for start in range(0, array.shape[1], 1 << 14):
            tens, units = np.divmod(array[:, start : start + (1 << 14)].T, 10)
            text = np.tile(template, (len(tens), 1))
            text[:, tens_at], text[:, tens_at + 1] = np.where(tens > 0, tens + ord("0"), 0), units + ord("0")
            yield text.tobytes().replace(b"\0", b"")
