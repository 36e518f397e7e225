"""Cut a text into lines and innermost brackets, without ever holding a long line whole."""

import re
from collections.abc import Iterator
from typing import IO

from queens_core.puzzle import InputError
from queens_jobs.formats.text import refuse_binary

MAX_PIECE = 1 << 20
_BRACKETS = re.compile(r"([\[\](){}])")
_SVG_BOARD = re.compile(r'data-columns="([0-9 ]+)"')
# Not comments: "#3:" labels a claim, "#," heads a column, and "#N/A," is a spreadsheet's broken cell.
_COMMENT = re.compile(r"\s*(//|%|#(?![0-9]+[.:)]|[,;\t]|[A-Z/0!?]+[,;\t][0-9]))")


def pieces(text: IO[str], name: str) -> Iterator[tuple[int, str, bool]]:
    """Yield each piece's line, its text, and whether it stood in brackets. Text beside brackets is only a label."""
    line, opened_at, inside = 1, 0, None
    depth, at_start = 0, True
    while chunk := text.readline(MAX_PIECE):
        refuse_binary(name, chunk)
        whole = at_start and (chunk.endswith("\n") or len(chunk) < MAX_PIECE)
        if at_start and not depth and chunk.lstrip().startswith("<"):
            yield from ((line, columns, True) for columns in _SVG_BOARD.findall(chunk))
        elif whole and _COMMENT.match(chunk):
            pass
        elif not depth and not _has_brackets(chunk):
            if not whole and chunk.strip():
                raise InputError(f"line {line} is longer than the limit of {MAX_PIECE:,} characters")
            yield line, chunk, False
        else:
            for token in _BRACKETS.split(chunk):
                if token in ("[", "(", "{"):
                    depth, opened_at, inside = depth + 1, line, ""
                elif token in ("]", ")", "}"):
                    if inside is not None:
                        yield opened_at, inside, True
                    depth, inside = max(0, depth - 1), None
                elif inside is not None and len(inside := inside + token) > MAX_PIECE:
                    raise InputError(f"line {opened_at}: a bracket opens here and does not close")
        at_start = chunk.endswith("\n")
        if at_start:
            line += 1
    if depth:
        raise InputError(
            f"line {opened_at if inside is not None else line}: the text ends inside brackets; is it cut short?"
        )


def _has_brackets(line: str) -> bool:
    """Whether the line's content is in brackets: not so in "1) 0 2 4 1 3" or in "0 2 4 1 3 (12 ms)"."""
    opening = re.search(r"[\[({]", line)
    return opening is not None and not re.search(r"[0-9]+[\s,;]+[0-9]+[\s,;]+[0-9]+", line[: opening.start()])
