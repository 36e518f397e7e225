"""The quick way through a long stretch of nothing but whole numbers and separators."""

import numpy as np

from queens_jobs.checking.readers.model import Batch

_MOST_DIGITS = 9


def plain_rows(first_line: int, chunk: str, width: int) -> Batch | None:
    """None unless each line is blank, or has exactly `width` numbers."""
    text = f"\n{chunk}\n".encode()
    if text.translate(None, b"0123456789 \t,;\n"):
        return None
    characters = np.frombuffer(text, np.uint8)
    digits = characters - np.uint8(ord("0"))
    is_digit = digits < 10
    edges = np.flatnonzero(is_digit[1:] != is_digit[:-1])
    lasts, lengths = edges[1::2], edges[1::2] - edges[::2]
    in_line = np.diff(np.searchsorted(lasts, np.flatnonzero(characters == ord("\n"))))
    if len(lasts) == 0 or lengths.max() > _MOST_DIGITS or ((in_line != 0) & (in_line != width)).any():
        return None
    numbers = digits[lasts].astype(np.int32)
    for place in range(1, lengths.max()):
        numbers += np.where(lengths > place, digits.take(lasts - place, mode="clip"), 0) * np.int32(10**place)
    return Batch(first_line + np.flatnonzero(in_line), numbers.reshape(-1, width))
