"""`check`, `score` and `--board` read the same board from each way to write one."""

import io
import json
import random

import pytest

from printers import drawn, spaced
from queens_core import draw
from queens_jobs import InputError, check, sample, score, solve
from queens_jobs.formats.board_files import read_problem
from support import brute_force


def squares(template, board, base=0, separator="\n"):
    return separator.join(template.format(row=row + base, column=at + base) for row, at in enumerate(board))


FORMS = {
    "columns": spaced,
    "a list": lambda board: str(list(board)),
    "columns from 1": lambda board: ",".join(str(column + 1) for column in board),
    "pairs": lambda board: str(list(enumerate(board))),
    "pairs from 1, backwards": lambda board: str([[row + 1, at + 1] for row, at in enumerate(board)][::-1]),
    "a pair to a line": lambda board: squares("{row} {column}", board),
    "words": lambda board: squares("row {row}, column {column}", board, separator="; "),
    "words, the column first": lambda board: squares("Column {column}, Row {row}", board),
    "words after a counter": lambda board: squares("- Queen {row}: Row {row}, Column {column}", board, 1),
    "words in a numbered list": lambda board: squares("{row}. row {row} column {column}", board, 1),
    "pairs with no brackets": lambda board: squares("{row} {column}", board, separator=" "),
    "cells in a list": lambda board: str([int(at == column) for column in board for at in range(len(board))]),
    "chess names": lambda board: draw(board, "squares"),
    "chess names in a list": lambda board: json.dumps(sorted(draw(board, "squares").upper().split())),
    "FEN": lambda board: draw(board, "fen"),
    "FEN with its other fields": lambda board: draw(board, "fen") + " w - - 0 1",
    "a grid": drawn,
    "a grid of stars": draw,
    "a matrix": lambda board: json.dumps([[int(at == column) for at in range(len(board))] for column in board]),
    "cells": lambda board: drawn(board, "1", "0").replace("\n", " "),
    "tokens": lambda board: drawn(board, "2", "1").replace("\n", " "),
    "marks in a line": lambda board: drawn(board, "Q", ".", "").replace("\n", ""),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_reader_finds_the_same_board(form, tmp_path):
    for n in (4, 5, 6, 8, 9, 11, 16, 26):
        for board in sample(n, 2, seed=random.Random(f"{form} {n}").getrandbits(32)):
            text, queens = FORMS[form](board), tuple(enumerate(board))
            (file := tmp_path / "board").write_text(text)
            assert read_problem(n, (), (), file).queens == queens, text
            assert check(n, file, queens=queens).correct, text  # Only this board has those queens.
            puzzle = {"id": [0], "puzzle": [[-1] * n], "completions": [1]}
            answers = [{"id": 0, "answer": mark.format(text)} for mark in ("{}", "<answer>{}</answer>", "Answer:\n{}")]
            assert score(puzzle, answers).details["board"].to_pylist() == [list(board)] * 3, text


@pytest.mark.parametrize(
    ("text", "n", "size", "queens"),
    [
        ("6 0 0 6 0 0 0", None, 6, ((2, 5),)),
        ("4\n0 1 0 0\n", None, 4, ((1, 0),)),
        ("4 0 0 0 0", None, 4, ()),
        ("15" + " 0" * 14 + " 15", None, 15, ((14, 14),)),
        ("4 2 0 1 3", 4, 4, ((0, 1), (2, 0), (3, 2))),
        ("4\n2 0 1 3", None, 4, ((0, 1), (2, 0), (3, 2))),
        ("4 1 3 0 2", None, 5, ((0, 4), (1, 1), (2, 3), (3, 0), (4, 2))),
        ("Qb4, d5", 8, 8, ((3, 3), (4, 1))),
        ("row 0 column 1", 8, 8, ((0, 1),)),
    ],
)
def test_a_board_file_with_open_rows(text, n, size, queens, tmp_path):
    (tmp_path / "board").write_text(text)
    problem = read_problem(n, (), (), tmp_path / "board")
    assert (problem.n, problem.queens) == (size, queens)


def test_chess_names_need_the_size(tmp_path):
    (tmp_path / "board").write_text("b4 d3 a2 c1")
    with pytest.raises(InputError, match="give N"):
        read_problem(None, (), (), tmp_path / "board")


@pytest.mark.parametrize("n", [4, 5, 8])
@pytest.mark.parametrize(("within", "between"), [(" ", "; "), (",", ";"), (", ", ";\n")])
def test_a_matlab_matrix(n, within, between):
    rows = [within.join(str(column + 1) for column in board) for board in brute_force(n)]
    assert check(n, io.BytesIO(f"A = [{between.join(rows)}];".encode())).correct
    for wrong in (rows[0][: -len(within) - 1], rows[0] + within + "1"):
        assert check(n, io.BytesIO(f"[{between.join([*rows, wrong])}]".encode())).invalid == 1


def test_a_short_list_may_end_with_the_total_but_not_with_another_number():
    text = "".join(f"{spaced(board)}\n" for board in brute_force(6)[:3])
    assert check(6, io.BytesIO(f"{text}4\n".encode()), valid_only=True).valid == 3
    with pytest.raises(InputError, match="cut short"):
        check(6, io.BytesIO(f"{text}5\n".encode()), valid_only=True)
    with pytest.raises(InputError, match="cut short"):
        check(40, io.BytesIO(f"{spaced(solve(40))}\n5\n".encode()), valid_only=True)
