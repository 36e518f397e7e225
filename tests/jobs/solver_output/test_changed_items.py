"""Inserting, removing or replacing one item of a right list makes it fail, in each form that `check` reads."""

import io
import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas
import pytest

from queens_jobs import InputError, check
from support import brute_force

NUMBERS = "0", "1", "3", "-7", "99", "1.5"
WORDS = "x", "null", "true"
JSON_VALUES = '"x"', '""', "null", "true", "[]", "{}"


class Form(NamedTuple):
    write: Callable  # takes the items of each board, and returns the file's content
    foreign: tuple = NUMBERS + WORDS  # items that may be inserted, besides copies of the board's own items
    items: Callable = lambda board: list(map(str, board))


def lines(template, between, heading=""):
    def write(boards):
        return heading + "".join(template.format(between.join(items), k=k) for k, items in enumerate(boards, 1))

    return write


def json_list(template, whole="[{}]"):
    return lambda boards: whole.format(", ".join(template.format(", ".join(items)) for items in boards))


def frame(boards):
    """Return the boards as a DataFrame, in which short boards are padded with nulls."""
    return pandas.DataFrame([dict(enumerate(items)) for items in boards]).add_prefix("q")


def csv(boards):
    names = [f"q{row}" for row in range(sorted(map(len, boards))[len(boards) // 2])]
    return lines("{}\n", ",")([names, *boards])


def npy(boards):
    np.save(sink := io.BytesIO(), frame(boards).astype(float).to_numpy())
    return sink.getvalue()


def wrapped(boards):
    return "".join(" ".join(items[at : at + 3]) + "\n" for items in boards for at in range(0, len(items), 3))


def pairs(template):
    return lambda board: [template.format(row, column) for row, column in enumerate(board)]


def drawn_rows(queen, free, between):
    return lambda board: [between.join(queen if at == column else free for at in range(len(board))) for column in board]


def cells(board):
    return " ".join(drawn_rows("1", "0", " ")(board)).split()


def literals(board):
    return [str(number if cell == "1" else -number) for number, cell in enumerate(cells(board), 1)]


def squares(board):
    return [f"{chr(ord('a') + column)}{len(board) - row}" for row, column in enumerate(board)]


def ranks(board):
    return [f"{column or ''}Q{len(board) - 1 - column or ''}" for column in board]


WITH_BLANK = (*NUMBERS, *WORDS, "")
FORMS = {
    "spaces": Form(lines("{}\n", " ")),
    "commas": Form(lines("{}\n", ","), WITH_BLANK),
    "semicolons": Form(lines("{}\n", "; "), WITH_BLANK),
    "tabs": Form(lines("{}\n", "\t"), WITH_BLANK),
    "bars": Form(lines("{}\n", " | "), WITH_BLANK),
    "labels": Form(lines("Solution {k}: {}\n", " ")),
    "lists": Form(lines("[{}]\n", ", "), (*WITH_BLANK, "'x'")),
    "tuples in a log": Form(lines("[12:00:01] found ({}) after 120 steps\n", ", "), WITH_BLANK),
    "arrays": Form(lines("[{}]\n", " ")),
    "digits": Form(lines("{}\n", ""), ("0", "3", "9", "x")),
    "wrapped": Form(wrapped),
    "pairs": Form(lines("[{}]\n", ", "), (*WITH_BLANK, "(9, 9)"), pairs("({}, {})")),
    "mappings": Form(lines("{{{}}}\n", ", "), ("9: 9", "9: None"), pairs("{}: {}")),
    "atoms": Form(lines("{}\n", " "), ("queen(9,9)", "queen(x,1)", "3"), pairs("queen({},{})")),
    "squares": Form(lines("{}\n", ", "), ("a9", "z1", "x", "3", ""), squares),
    "fen": Form(lines("{}\n", "/"), ("8", "QQ", "x"), ranks),
    "grids": Form(lines("{}\n\n", "\n"), ("Q Q Q Q Q Q",), drawn_rows("Q", ".", " ")),
    "rows as texts": Form(
        json_list("[{}]"), ('"x"', "3", "null"), lambda b: [f'"{r}"' for r in drawn_rows("Q", ".", "")(b)]
    ),
    "cells": Form(lines("{}\n", " "), ("2",), cells),
    "literals": Form(lines("v {} 0\n", " "), ("99",), literals),
    "json": Form(json_list("[{}]"), NUMBERS + JSON_VALUES),
    "json objects": Form(json_list('{{"id": 7, "board": [{}]}}', '{{"solutions": [{}]}}'), NUMBERS + JSON_VALUES),
    "json pairs": Form(json_list("[{}]"), NUMBERS + JSON_VALUES, pairs("[{}, {}]")),
    "jsonl": Form(lines('{{"board": [{}]}}\n', ", "), NUMBERS + JSON_VALUES),
    "csv": Form(csv, WITH_BLANK),
    "csv of lists": Form(lines('{k},"[{}]"\n', ", ", "id,board\n"), WITH_BLANK),
    "parquet": Form(lambda boards: frame(boards).to_parquet(), WITH_BLANK),
    "parquet of lists": Form(lambda boards: pandas.DataFrame({"board": boards}).to_parquet(), WITH_BLANK),
    "npy": Form(npy, NUMBERS),
    "svg": Form(lines('<path data-columns="{}"/>\n', " ", "<svg>\n")),
}


def judged(n, content, **options):
    try:
        return check(n, io.BytesIO(content if isinstance(content, bytes) else content.encode()), **options)
    except InputError:
        return None


def passes_with_every_line_read(n, content, boards):
    """Return whether a list passes `valid_only` with no sign that one of its `boards` boards was skipped.

    `valid_only` has no total to compare with. So if a line is damaged beyond recognition, the most that `check` can do
    is to report the line as skipped.
    """
    result = judged(n, content, valid_only=True)
    return result and result.correct and not (result.valid < boards and result.left_out)


def passes(n, content):
    result = judged(n, content)
    return result and result.correct


def with_one_change(draw, boards, foreign):
    """Return a copy of the boards' items, in which one board has an item more, an item fewer or a different item."""
    changed = [list(items) for items in boards]
    items = draw.choice(changed)
    place, new = (
        draw.choice((0, len(items) - 1, draw.randrange(len(items)))),
        draw.choice((*foreign, draw.choice(items))),
    )
    change = draw.choice(("insert before", "insert after", "remove", "replace"))
    if change == "remove" or (change == "replace" and items[place] == new):
        del items[place]
    elif change == "replace":
        items[place] = new
    elif new == "":  # a separator at either end of a list is common, and does not mean a blank item
        items.insert(draw.randrange(1, len(items)), new)
    else:
        items.insert(place + (change == "insert after"), new)
    return changed


@pytest.mark.parametrize("name", FORMS)
def test_a_right_list_with_one_changed_item_never_passes(name):
    form, passed = FORMS[name], []
    for n in (4, 5, 6, 7):  # the 40 boards of n=7 are enough to be read in bulk
        boards = list(map(form.items, brute_force(n)))
        assert passes(n, form.write(boards)), n
        for seed in range(30):
            changed = with_one_change(random.Random(f"{name} {n} {seed}"), boards, form.foreign)
            if passes(n, form.write(changed)) or passes_with_every_line_read(n, form.write(changed), len(boards)):
                passed += [items for items, right in zip(changed, boards, strict=True) if items != right]
    assert passed == [], " ## ".join(map(" ".join, passed))
