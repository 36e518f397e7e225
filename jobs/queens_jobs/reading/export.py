"""Stream boards, or the terms of a count, to a CSV, JSON, JSON Lines, Parquet or FEN file."""

from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from queens_core.board_arrays import BoardArray
from queens_core.problem import InputError, Problem
from queens_core.util.lazy import Library
from queens_jobs.formats.answers import AnswerStream, write_answer
from queens_jobs.formats.board_styles import style_fragments
from queens_jobs.formats.board_writer import board_texts, joined
from queens_jobs.model.options import Location
from queens_jobs.reading.arrow_tables import Table
from queens_jobs.reading.matching import matches
from queens_jobs.reading.reader import Reader
from queens_jobs.storage import parts
from queens_jobs.storage.output_files import destination

_writer = Library("queens_jobs.storage.parquet.writer")  # it imports Numba


class Listing(NamedTuple):
    n: int
    arrays: Iterable[BoardArray]
    with_orbit: bool = False  # Whether `array[n, i]` is present, and holds the size of board i's symmetry class.
    in_order: bool = False  # Whether the boards come in lexicographic order.


def listing_of(reader: Reader, all_solutions: bool, wanted: Problem | None) -> Listing:
    """Return the boards of a run that should be listed or exported."""
    if wanted:
        return Listing(reader.n, matches(reader, wanted), in_order=not reader.job.unique)
    if all_solutions or reader.job.problem.constrained:
        return Listing(reader.n, reader.solutions(), in_order=not reader.job.unique)
    return Listing(reader.n, reader.classes(), with_orbit=True, in_order=True)


def export(listing: Listing, to: Location | BinaryIO, form: str | None, one_based: bool) -> None:
    """Write boards to a path or a binary file. `destination` chooses the format if `form` is None, and compresses."""
    with destination(to, form) as (sink, chosen):
        _write(listing, sink, chosen, one_based)


def export_terms(terms: Table, to: Location | BinaryIO, form: str | None) -> None:
    with destination(to, form) as (sink, chosen):
        if chosen == "fen":
            raise InputError("a count stores no boards, so it cannot be written as FEN")
        stream = terms.stream()
        if chosen in ("json", "jsonl"):  # JSON readers round numbers above 2^53.
            stream = stream.cast(pa.schema([*list(terms.schema)[:-1], pa.field("value", pa.string())]))
        write_answer(AnswerStream(stream.schema, stream), sink, chosen)


def _write(listing: Listing, sink: BinaryIO, form: str, one_based: bool) -> None:
    n, arrays, with_orbit, in_order = listing
    names = parts.column_names(n, with_orbit)
    if form == "parquet":
        shift = np.array([one_based and name != "orbit" for name in names], np.int8)[:, None]
        _writer.write_boards(
            sink, n, with_orbit, (array + shift for array in arrays) if one_based else arrays, in_order
        )
        return
    if form == "fen" and one_based:
        raise InputError("FEN does not number the columns, so it does not go with --one-based")
    values = [range(9) if name == "orbit" else range(one_based, n + one_based) for name in names]
    members = [[f'"{name}":{value}' for value in own] for name, own in zip(names, values, strict=True)]
    opening = closing = ""
    if form == "fen":
        fragments = style_fragments(n, "fen")
    elif form == "csv":
        opening, fragments = ",".join(names) + "\n", joined([list(map(str, own)) for own in values], "", ",", "\n")
    elif form == "jsonl":
        fragments = joined(members, "{", ",", "}\n")
    else:
        opening, fragments, closing = "[", joined(members, ",\n{", ",", "}"), "\n]\n"
    sink.write(opening.encode())
    sink.writelines(board_texts(fragments, (array.T for array in arrays), cut=int(form == "json")))
    sink.write(closing.encode())
