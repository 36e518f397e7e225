"""Read a CSPLib parameter file, of problem 079 (completion, excluded diagonals) or 080 (blocked queens)."""

import re
from itertools import product
from typing import NamedTuple

from queens_core.problem import InputError, Problem, Square, make_problem, whole_number

KNOWN_FORMS = "A board file is a drawn grid, FEN, a list, a JSON object with n, or a CSPLib .param file"
_MOST_WITH_DIAGONALS = 1000  # because each blocked square is listed
_NAMES = ("n", "init", "blocks", "numdiags", "diags")
_COMMENT = re.compile(r"(\$|#|%|//|^[ \t]*language\b).*", re.MULTILINE)
_START = re.compile(r"\bletting\b(?:\s+(\w+)\s*(?:=|be\b))?|^[ \t]*([a-z]\w*)[ \t]*=", re.MULTILINE)
_PAIR = re.compile(r"[\[(]\s*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\s*[\])]")


class _Statement(NamedTuple):
    line: int  # the number of the line on which the statement begins, from 1
    name: str
    value: str  # the text after "=" or "be", not yet parsed

    def number(self, least: int, most: int) -> int:
        value = int(self.value) if re.fullmatch("[0-9]{1,9}", self.value) else self.value[:40]
        return whole_number(f"line {self.line}: {self.name}", value, least, most)

    def pairs(self) -> list[tuple[int, int]]:
        if not re.fullmatch(r"[\[{][\s,]*[\]}]", _PAIR.sub("", self.value)):
            raise InputError(f"line {self.line}: {self.name} must be a list of pairs, such as [[1, 2], [3, 0]]")
        return [(int(first), int(second)) for first, second in _PAIR.findall(self.value)]


def is_param(text: str) -> bool:
    return bool(_START.search(_COMMENT.sub("", text)))


def parse_param(text: str, largest: int) -> Problem:
    """Return the problem in the text of a .param file, which must pass `is_param`."""
    given = _statements(_COMMENT.sub("", text))
    if "n" not in given:
        raise InputError("it has no `letting n`")
    n = given["n"].number(1, largest)
    queens = _squares(given["init"], n, origin=0) if "init" in given else []
    blocks = _squares(given["blocks"], n, origin=1) if "blocks" in given else []
    diagonals = given["diags"].pairs() if "diags" in given else []
    if "numdiags" in given and given["numdiags"].number(0, 4 * n) != len(diagonals):
        raise InputError(f"line {given['numdiags'].line}: numdiags is not the length of diags, {len(diagonals)}")
    for number, rising in diagonals:
        if not (0 <= number <= 2 * n - 2 and rising in (0, 1)):
            raise InputError(f"line {given['diags'].line}: {[number, rising]} is no diagonal of the {n} x {n} board")
    closed = set(diagonals)
    if closed and n > _MOST_WITH_DIAGONALS:
        raise InputError(
            f"line {given['diags'].line}: a board with blocked diagonals has at most {_MOST_WITH_DIAGONALS:,} rows"
        )
    for row, column in product(range(n), repeat=2) if closed else ():
        if (row + column, 1) in closed or (row - column + n - 1, 0) in closed:
            blocks.append((row, column))
    return make_problem(n, queens, blocks, largest)


def _statements(text: str) -> dict[str, _Statement]:
    starts = list(_START.finditer(text))
    if stray := re.search(r"\S", text[: starts[0].start()]):
        raise InputError(f"line {_line_at(text, stray.start())}: expected a letting statement")
    given: dict[str, _Statement] = {}
    for start, stop in zip(starts, [*(start.start() for start in starts[1:]), len(text)], strict=True):
        line, name = _line_at(text, start.start()), start[1] or start[2] or ""
        if name not in _NAMES or name in given:
            fault = f"{name} is given twice" if name in given else f"{start[0].strip()[:40]!r} is not understood"
            raise InputError(f"line {line}: {fault}. {KNOWN_FORMS}")
        given[name] = _Statement(line, name, text[start.end() : stop].strip().removesuffix(";"))
    return given


def _line_at(text: str, position: int) -> int:
    return 1 + text.count("\n", 0, position)


def _squares(statement: _Statement, n: int, origin: int) -> list[Square]:
    """Return a statement's (row, column) pairs counted from 0. In the file they count from `origin`."""
    pairs = statement.pairs()
    for pair in pairs:
        if not origin <= min(pair) <= max(pair) < n + origin:
            raise InputError(
                f"line {statement.line}: {list(pair)} is off the {n} x {n} board; {statement.name} counts from {origin}"
            )
    return [(row - origin, column - origin) for row, column in pairs]
