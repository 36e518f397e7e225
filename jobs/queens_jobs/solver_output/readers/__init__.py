"""Read the claims in another solver's output. docs/checking.md gives the rules as a user sees them.

The readers have six words of their own. Take this file, for n=4:

    4 queens
    Solution 1: [1, 3, 0, 2]
    Solution 2: [2, 0, 3, 1]

- A *record* is a piece of text that is read by itself. Here each line is a record. In a table a record is a cell, and
  in JSON it is a value.
- A record's *template* is its text, in lower case, without its numbers. Lines 2 and 3 have the same template, which
  the code shows with a 0 for each number: "solution 0: [0, 0, 0, 0]".
- A *gap* is the text between two neighbouring numbers, apart from spaces, quotes and separators such as commas. In
  line 2 the first gap is ":[", and the other three gaps are empty.
- A *series* is a sequence of items that may be a board. Numbers form a series when their gaps are equal, so line 2
  holds the series 1, 3, 0, 2. A series may also consist of pairs, digits, names of squares or drawn rows.
- A record's *outline* is its template with a single 0 for each whole series: "solution 0 : [ 0 ]". A line with too
  few or too many columns has the same outline, so it is judged as a wrong claim and is not skipped as a title.
- The *layout* is the most common way in which a file writes its boards. Here it is a series of numbers in the outline
  above. Line 1 has another outline and holds no board, so it is skipped.

Depending on the file's format (its `Form`), the module `text`, `documents` or `tables` splits the file into records.
`series` finds the series in a record, `layout` learns the layout from the first records, and `records` then turns all
the records into claims.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from queens_core.problem import InputError
from queens_jobs.formats.text import kind_of
from queens_jobs.solver_output.readers import documents, tables, text
from queens_jobs.solver_output.readers.claims import Claim, ClaimArray
from queens_jobs.solver_output.readers.source import Source


class Form(NamedTuple):
    place: str  # the word with which a message locates a claim: "line", "row" or "board"
    read: Callable[[Source], Iterator[Claim | ClaimArray]]


FORMS = {
    "parquet": Form("row", tables.read_parquet),
    "npy": Form("board", tables.read_npy),
    "svg": Form("line", documents.read_svg),
    "jsonl": Form("line", documents.read_json_lines),
    "json": Form("board", documents.read_json),
    "csv": Form("line", tables.read_csv),
    **dict.fromkeys(("numbers", "grids", "fen"), Form("line", text.read_text)),
}


def form_of(source: Source) -> str:
    """Return the name of the file's format: the one that the user chose, or else the one that it seems to have."""
    if source.chosen is not None and source.chosen not in FORMS:
        raise InputError(f"format must be one of {', '.join(FORMS)}, not {source.chosen!r}")
    if (kind := source.chosen or kind_of(source.stream)) in FORMS:
        return kind
    json_form = None if kind == "text" else documents.json_form(source)
    return json_form or ("csv" if tables.find_header(source) else "numbers")
