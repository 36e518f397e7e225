"""The header of a table of solutions: which of its fields are queens."""

import re
from dataclasses import dataclass

_NOT_QUEENS = frozenset(("", "#", "id", "index", "no", "nr", "number", "solution", "orbit"))


@dataclass(frozen=True)
class Header:
    width: int
    queens: tuple[int, ...]  # field numbers, in the order of the board's rows

    def queens_in(self, line: str) -> list[str] | None:
        """None if the line is no row of this table."""
        fields = _fields(line)
        queens = [fields[index] for index in self.queens] if len(fields) == self.width else []
        return queens if any(field[:1].isdigit() for field in queens) else None


def _fields(line: str) -> list[str]:
    delimiter = next((mark for mark in "\t;|," if mark in line), None)
    return [field.strip(" \"'") for field in line.strip("|").split(delimiter)]


def read_header(line: str, n: int) -> Header | None:
    """None unless the line, in lower case, singles out n fields. A header of n plain names needs no reading."""
    if line[:1].isdigit():
        return None
    names = _fields(line)
    numbered = sorted((int(name[1:]), index) for index, name in enumerate(names) if re.fullmatch("q[0-9]{1,2}", name))
    if len(numbered) == n:
        return Header(len(names), tuple(index for _, index in numbered))
    others = {index: name for index, name in enumerate(names) if name not in _NOT_QUEENS}
    as_pandas_writes = names == ["", *map(str, range(n))]
    in_words = len(others) == n < len(names) and not any(name[:1].isdigit() for name in names)
    return Header(len(names), tuple(others)) if as_pandas_writes or (in_words and n > 1) else None
