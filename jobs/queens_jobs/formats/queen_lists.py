"""Read a board file that lists its queens in numbers: the column of each row, or (row, column) pairs."""

import re

from queens_core.problem import InputError, Problem, make_problem
from queens_jobs.formats.templates import NULLS, spans_of, split_numbers, whole

# Only these few words are allowed. Another word might mean that the numbers are blocked squares, or that each pair has
# its column first.
_ONLY_NUMBERS = re.compile(
    r"(?:\W*(?:puzzle|queens|board|columns|row\W+col(?:umn)?)\b)?"
    r"(?:[\s\d,;:=\[\](){}\"'-]|\.0\b|none|null|nan?|nil)*+"
)
_BLANK_CELL = re.compile(r"(^|[,;\t\[])[ \"']*[,;\t]|[,;\t][ \"']*[\"']\]|[,;\t] *\Z", re.MULTILINE)


def is_queen_list(text: str) -> bool:
    """Return whether a text looks like a list of queens: only numbers, nulls, brackets and separators.

    The text must be in lower case, and may begin with a heading such as "queens" or "row,col". The answer is False if
    its only numbers are 0 and 1, because such a text is a matrix.
    """
    return bool(_ONLY_NUMBERS.fullmatch(text)) and not set(map(whole, split_numbers(text)[1])) <= {0, 1}


def parse_queen_list(text: str, n: int | None, largest: int) -> Problem:
    """Return the problem whose placed queens are given by a list of columns, or by a list of (row, column) pairs.

    In a list of columns, the columns count from 0, -1 or null marks a row with no queen, and the length of the list is
    the board's size. Pairs need the size from `n`, which is None if the user gave no size, or from a number before
    them. Raise InputError if the list is malformed or ambiguous, or if the size is above `largest`.
    """
    lines = [numbers for line in text.split("\n") if (numbers := split_numbers(line)[1])]
    template, numbers = split_numbers(text)
    if wrong := [number for number in numbers if whole(number) is None and number not in NULLS]:
        raise InputError(f"{wrong[0]} is not the number of a row or a column")
    values = [-1 if (value := whole(number)) is None else value for number in numbers]
    spans = list(spans_of(template))
    if len(lines) > 1 and all(len(line) == 2 for line in lines[1:]) and len(lines[0]) <= 2:
        return _of_pairs(values, n, largest)
    if len(spans) > 1:
        raise InputError("expected one list: the column of each row's queen, with -1 for an open row; or pairs")
    if spans[0].is_paired or (len(values) == 2 and n not in (None, 2)):
        return _of_pairs(values, n, largest)
    if _BLANK_CELL.search("\n".join(line for line in text.split("\n") if split_numbers(line)[1])):
        raise InputError("a cell of its list is blank; write -1 for an open row")
    may_begin_with_size = len(lines[0]) == 1 and values[0] == len(values) - 1 and n != len(values)
    if "[" not in text and len(lines) > 1 and (len(lines) < len(values) or may_begin_with_size):
        raise InputError("write the list of columns on one line, with no size before it")
    if outside := [column for column in values if not -1 <= column < len(values)]:
        raise InputError(f"it lists {len(values)} rows, whose columns count from 0, and has a queen in {outside[0]}")
    return make_problem(len(values), [(row, column) for row, column in enumerate(values) if column >= 0], (), largest)


def _of_pairs(values: list[int], n: int | None, largest: int) -> Problem:
    """Return the problem whose queens are given as row, column, row, column and so on.

    One extra number may come first. It is the number of pairs if it matches that number, and otherwise the board's
    size, which must then agree with `n` unless `n` is None.

    Rows and columns count from 0 if the pairs contain a 0, and from 1 if they contain the size. Raise InputError if
    they contain both or neither, if the size is unknown or above `largest`, or if the first pair could be a heading
    that gives the size.
    """
    if len(values) % 2:
        first, *values = values
        if first != len(values) // 2 and n not in (None, first):
            raise InputError(f"it begins with {first}, which is neither N nor the number of its pairs")
        n = n if first == len(values) // 2 else first
    if n is None:
        raise InputError("pairs do not show the size of the board; give N")
    if values[:2] in ([n, len(values) // 2 - 1], [n, n]):
        raise InputError("its first pair may be a queen, or give the board's size; draw the board, or use --queen")
    if (0 in values) == (n in values):
        raise InputError(
            "it is not clear whether its rows and columns count from 0 or from 1. "
            "List the column of each row's queen from 0, with -1 for an open row; or use --queen"
        )
    base = 0 if 0 in values else 1
    return make_problem(
        n, [(row - base, column - base) for row, column in zip(values[::2], values[1::2], strict=True)], (), largest
    )
