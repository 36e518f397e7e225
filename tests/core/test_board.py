from itertools import product

import pytest

from queens_core import Board, InputError


def test_a_queen_rules_out_exactly_its_lines():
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
