"""The placement field of Forsyth-Edwards notation, for boards of any size."""

import re

_FEN = re.compile(r"((?:[0-9Qq]+/)+[0-9Qq]+)(?:\s+[wb](?:\s+\S+){0,4})?")


def fen_rows(text: str) -> list[str] | None:
    """The rows as "Q" and "." from the top, or None if this is not a FEN of queens."""
    match = _FEN.fullmatch(text.strip())
    if not match:
        return None
    # No row is 99 wide; the cap only keeps a wild number from filling the memory.
    return [re.sub("[0-9]+", lambda gap: "." * min(int(gap[0][:9]), 99), rank) for rank in match[1].upper().split("/")]
