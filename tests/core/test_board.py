from itertools import product
from xml.etree import ElementTree

import pytest

from queens_core import Board, InputError, draw


def test_a_queen_rules_out_exactly_its_row_column_and_diagonals():
    for queen in product(range(5), repeat=2):
        board = Board(5)
        board.place(*queen)
        for row, column in product(range(5), repeat=2):
            down, across = abs(row - queen[0]), abs(column - queen[1])
            assert board.can_place(row, column) == (0 not in (down, across) and down != across)


def test_printing_and_clearing():
    board = Board(3)
    for square in ((0, 1), (1, 0), (2, 2)):
        board.place(*square)
    assert (board.size, str(board)) == (3, "0 1 0\n1 0 0\n0 0 1")
    board.clear_from(1)
    assert str(board) == "0 1 0\n0 0 0\n0 0 0"
    board.clear()
    assert "1" not in str(board)


@pytest.mark.parametrize("square", [(-1, 0), (0, 3)])
def test_squares_off_the_board_are_refused(square):
    with pytest.raises(InputError, match="off the 3 x 3 board"):
        Board(3).place(*square)


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("stars", "* @ *\n@ * *\n* * @"),
        ("matrix", "0 1 0\n1 0 0\n0 0 1"),
        ("unicode", "· ♛ ·\n♛ · ·\n· · ♛"),
        ("columns", "1 0 2"),
        ("fen", "1Q1/Q2/2Q"),
    ],
)
def test_columns_and_grids_are_drawn_alike(style, expected):
    board = Board(3)
    for square in enumerate((1, 0, 2)):
        board.place(*square)
    assert draw([1, 0, 2], style=style) == draw(board, style) == expected


def test_a_notebook_gets_a_picture_of_any_position():
    board = Board(12)
    for square in ((0, 0), (0, 11), (5, 3)):
        board.place(*square)
    assert draw(board, "fen") == "Q10Q/12/12/12/12/3Q8/12/12/12/12/12/12"
    assert board._repr_svg_() == draw(board)._repr_svg_() == draw(board, "svg")
    queens = ElementTree.fromstring(board._repr_svg_()).iterfind(".//*[@transform]")
    assert [queen.get("transform") for queen in queens] == ["translate(0 0)", "translate(11 0)", "translate(3 5)"]


@pytest.mark.parametrize(
    ("board", "style", "message"),
    [
        ([2, 4, 1, 3], "stars", "counted from 0"),
        ([], "stars", "number of rows"),
        (8, "stars", "a board is"),
        ([0], "oil", "style must be one of"),
        (Board(2), "columns", "one queen in each row"),
    ],
)
def test_what_cannot_be_drawn_is_refused(board, style, message):
    with pytest.raises(InputError, match=message):
        draw(board, style)


def test_minus_one_is_an_empty_row():
    assert draw([1, -1, 0, -1], "fen") == "1Q2/4/Q3/4"
