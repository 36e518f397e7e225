"""Read the piece placement of Forsyth-Edwards Notation (FEN), such as 1Q2/3Q/Q3/2Q1, for boards of any size."""

import re

_FEN = re.compile(r"((?:[0-9Qq]+/)+[0-9Qq]+)(?:\s+[wb](?:\s+\S+){0,4})?")


def fen_rows(text: str) -> list[str] | None:
    """Return the rows from the top as strings of "Q" and ".", or None if the text is not a FEN with only queens.

    "1Q/2" gives [".Q", ".."]. Both Q and q are queens, and FEN's other fields, such as "w - - 0 1", are ignored. The
    text must have at least one "/". The lengths of the rows are not checked.
    """
    match = _FEN.fullmatch(text.strip())
    if not match:
        return None
    # A run of free squares is capped at 99, so that a huge number cannot fill the memory.
    return [re.sub("[0-9]+", lambda gap: "." * min(int(gap[0][:9]), 99), rank) for rank in match[1].upper().split("/")]
