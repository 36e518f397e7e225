"""The steps of the textbook algorithm."""

from collections import Counter
from itertools import islice
from xml.etree import ElementTree

import pytest

from queens_core import solutions, trace
from support import queens, random_problems


@pytest.mark.parametrize(("n", "placed", "found"), [(1, 1, 1), (4, 16, 2), (8, 2056, 92)])
def test_the_numbers_of_steps_are_the_textbook_ones(n, placed, found):
    assert Counter(step.action for step in trace(n)) == {"place": placed, "remove": placed, "solution": found}


def test_replaying_the_steps_gives_the_solutions():
    for problem in random_problems(3, range(4, 9), 20):
        board, found = [], []
        for action, row, column in trace(problem.n, queens=problem.queens, blocks=problem.blocks):
            if action == "place":
                board.append(column)
            assert (len(board) - 1, board[-1]) == (row, column)
            if action == "solution":
                found.append(tuple(board))
            elif action == "remove":
                board.pop()
        assert found == list(solutions(problem.n, queens=problem.queens, blocks=problem.blocks))


def test_it_is_lazy():
    assert list(islice(trace(32), 2)) == [("place", 0, 0), ("place", 1, 2)]


def test_the_command_prints_the_steps():
    lines = queens("show", 4, "--trace").stdout.splitlines()
    assert lines[:3] == ["place row 0, column 0", "  place row 1, column 2", "  remove row 1, column 2"]
    assert "      solution 1: 1 3 0 2" in lines and lines[-1] == "Found 2 solutions, and placed 16 queens."
    assert queens("show", 4, "--trace", "--limit", 1, "--one-based").stdout.splitlines()[-2].endswith("1: 2 4 1 3")


def test_the_animation_shows_each_solution_while_the_board_is_green():
    green, *crowns = ElementTree.fromstring(queens("show", 4, "--trace", "--style", "svg").stdout)[1:]

    def times(element):
        return list(map(float, element[0].get("keyTimes").split(";")))[1:]

    def queens_at(moment):
        shown = (crown for crown in crowns if sum(time <= moment for time in times(crown)) % 2)
        return {crown.get("transform") for crown in shown}

    expected = [{f"translate({column} {row})" for row, column in enumerate(board)} for board in solutions(4)]
    assert list(map(queens_at, times(green)[::2])) == expected
    assert "at most 5,000 steps" in queens("show", 9, "--trace", "--style", "svg", code=2).stderr
