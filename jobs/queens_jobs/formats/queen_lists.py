"""Read a board file that lists its queens. Unlike a solution, it may leave rows open."""

import re
from itertools import product
from math import isqrt

from queens_core.problem import OPEN, InputError, Problem, make_problem
from queens_jobs.formats.notation import SQUARE, Series, board_of, cell_series, counts_from_one, with_plain_pairs
from queens_jobs.formats.templates import NULLS, counts_off, spans_of, split_numbers, whole

# Only these few words are allowed. Another word might mean that the numbers are blocked squares, or that each pair has
# its column first.
_ONLY_NUMBERS = re.compile(
    r"(?:\W*(?:puzzle|queens|board|columns|row\W+col(?:umn)?)\b)?"
    r"(?:[\s\d,;:=\[\](){}\"'-]|\.0\b|none|null|nan?|nil)*+"
)
_ONLY_NAMES = re.compile(rf"(?:[\s,;\[\]\"']*+{SQUARE.pattern})++[\s,;\[\]\"']*")
_PLAIN_PAIR = re.compile(r"row (\S+) column (-?[0-9]+(?:\.[0-9]+)?)")
_BLANK_CELL = re.compile(r"(^|[,;\t\[])[ \"']*[,;\t]|[,;\t][ \"']*[\"']\]|[,;\t] *\Z", re.MULTILINE)


def parse_queen_list(text: str, n: int | None, largest: int) -> Problem | None:
    """Return the problem whose queens a lower-case text lists, or None if it is no list. `n` is the user's size.

    A text whose only numbers are 0 and 1 is a matrix, and no list.
    """
    if _ONLY_NAMES.fullmatch(text):
        if n is None:
            raise InputError("chess names do not show the size of the board; give N")
        return make_problem(n, map("".join, SQUARE.findall(text)), (), largest)
    plain, labelled = _PLAIN_PAIR.subn(r"(\1, \2)", with_plain_pairs(text))
    template, numbers = split_numbers(
        text := re.sub(r"\bqueens?\b|\bat\b|^[-*.) ]+", "", plain, flags=re.M) if labelled else text
    )
    if not _ONLY_NUMBERS.fullmatch(text) or (not labelled and set(map(whole, numbers)) <= {0, 1}):
        return None
    if wrong := [number for number in numbers if whole(number) is None and number not in NULLS]:
        raise InputError(f"{wrong[0]} is not the number of a row or a column")
    lines = [own for line in text.split("\n") if (own := split_numbers(line)[1])]
    values, spans = board_of(Series("numbers", numbers), len(numbers)).columns, list(spans_of(template))
    may_have_heading = not re.search(r"[\[(]", template[0])
    if labelled or (len(lines) > 1 and all(len(line) == 2 for line in lines[1:]) and len(lines[0]) <= 2):
        return _of_pairs(values, n, largest, may_have_heading)
    if _is_from_a_judge(values, n, list(map(len, lines))) and not re.search(r"[\[(]", text):
        return _of_columns([column - 1 for column in values[1:]], largest)
    if (
        len(values) == (size := isqrt(len(values))) ** 2 > 9
        and min(values) >= 0
        and (cells := cell_series(numbers, size))
    ):
        squares = product(range(size), repeat=2)
        return make_problem(
            size, [(row, at) for row, at in squares if cells.items[row].words[0][at] == "q"], (), largest
        )
    if len(spans) > 1:
        raise InputError("expected one list: the column of each row's queen, with -1 for an open row; or pairs")
    is_every_pair = len(values) == 2 * (n or 0) > 4 and counts_off(values[::2])
    if spans[0].is_paired or is_every_pair or (len(values) == 2 and n not in (None, 2)):
        return _of_pairs(values, n, largest, may_have_heading)
    if _BLANK_CELL.search("\n".join(line for line in text.split("\n") if split_numbers(line)[1])):
        raise InputError("a cell of its list is blank; write -1 for an open row")
    may_begin_with_size = len(lines[0]) == 1 and values[0] == len(values) - 1 and n != len(values)
    if "[" not in text and len(lines) > 1 and (len(lines) < len(values) or may_begin_with_size):
        raise InputError("write the list of columns on one line, with no size before it")
    base = counts_from_one(values, len(values))
    return _of_columns([column - base for column in values], largest)


def _is_from_a_judge(values: list[int], n: int | None, line_lengths: list[int]) -> bool:
    """Return whether the values are N, and then each row's column from 1, with 0 for an open row.

    "4 1 3 0 2" is also a list of five columns, and is taken for one unless N or a line break says otherwise.
    """
    size = len(values) - 1
    is_no_list = n == size or len(set(values)) <= size or line_lengths == [1, size]
    return values[0] == size and n in (None, size) and min(values) >= 0 and max(values) == size and is_no_list


def _of_columns(columns: list[int], largest: int) -> Problem:
    if outside := [column for column in columns if not OPEN <= column < len(columns)]:
        raise InputError(f"it lists {len(columns)} rows, whose columns count from 0, and has a queen in {outside[0]}")
    return make_problem(len(columns), [square for square in enumerate(columns) if square[1] != OPEN], (), largest)


def _of_pairs(values: list[int], n: int | None, largest: int, may_have_heading: bool) -> Problem:
    """Return the problem whose queens are given as row, column, row, column and so on.

    One extra number may come first. It is the number of pairs if it matches, and otherwise the board's size.
    """
    if len(values) % 2:
        first, *values = values
        if first != len(values) // 2 and n not in (None, first):
            raise InputError(f"it begins with {first}, which is neither N nor the number of its pairs")
        n = n if first == len(values) // 2 else first
    if n is None:
        raise InputError("pairs do not show the size of the board; give N")
    if may_have_heading and values[:2] in ([n, len(values) // 2 - 1], [n, n]):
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
