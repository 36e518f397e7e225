"""Read a list of claimed solutions. docs/analysis.md states the rule.

A file is cut into records by its form: `text`, `documents` or `tables`. `series` finds what each record may hold,
`layout` learns from the first records how the claims are written, and `records` then reads them all.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from queens_core.problem import InputError
from queens_jobs.solver_output.readers import documents, tables, text
from queens_jobs.solver_output.readers.claims import Batch, Claim
from queens_jobs.solver_output.readers.source import Source


class Form(NamedTuple):
    place: str  # what a claim's number counts
    fits: Callable[[Source], bool]
    read: Callable[[Source], Iterator[Claim | Batch]]


FORMS = {  # a file has the first that fits
    "parquet": Form("row", lambda source: source.begins_with(b"PAR1"), tables.read_parquet),
    "npy": Form("board", lambda source: source.begins_with(b"\x93NUMPY"), tables.read_npy),
    "svg": Form("line", documents.is_svg, documents.read_svg),
    "jsonl": Form("line", documents.is_json_lines, documents.read_json_lines),
    "json": Form("board", documents.is_json, documents.read_json),
    "csv": Form("line", tables.has_header, tables.read_csv),
    "numbers": Form("line", lambda source: True, text.read_text),
    "grids": Form("line", lambda source: False, text.read_text),  # the reader of text tells this from numbers
    "fen": Form("line", lambda source: False, text.read_text),  # as `export` calls a board to a line
}


def form_of(source: Source) -> str:
    if source.chosen is None:
        return next(name for name, form in FORMS.items() if form.fits(source))
    if source.chosen not in FORMS:
        raise InputError(f"format must be one of {', '.join(FORMS)}, not {source.chosen!r}")
    return source.chosen
