import json
import random
from itertools import product

import pytest

from queens_core import solutions
from queens_core.backtracking.engines import ENGINES
from queens_core.problem import Problem
from queens_jobs import InputError, count, enumerate_solutions
from queens_jobs.formats.board_files import read_problem
from support import brute_force, queens, queens_json, stored_rows

GRID = "Q...\n..x.\n....\n#...\n"
PROBLEM = Problem(4, ((0, 0),), ((1, 2), (3, 0)))


def read(tmp_path, content, n=None):
    (tmp_path / "board").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_problem(n, (), (), tmp_path / "board")


def test_the_classic_completions():
    found = queens_json("count", 8, "--queen", "b4", "--queen", "D5")
    assert (found["total"], found["unique"], found["orbits"]) == ("2", None, None)
    assert queens("count", 8, "--queen", "a8", "--block", "7,7").stdout.startswith("Q . . . . . . .\n")
    assert count(8, queens=["a8"]).total == count(8, queens=[(0, 0)]).total == 4
    assert queens_json("count", 4, "--queen", "a1")["total"] == "0"


@pytest.mark.parametrize("engine", ENGINES)
def test_random_boards_through_the_whole_job(engine, client, tmp_path):
    draw = random.Random(engine)
    for trial, n in enumerate((6, 7, 8, 9, 9)):
        queen, *blocks = draw.sample(list(product(range(n), repeat=2)), n)
        board = {"queens": [queen] * (trial % 2), "blocks": blocks, "engine": engine, "tasks": 4}
        expected = [
            found
            for found in brute_force(n)
            if all(found[r] == c for r, c in board["queens"]) and all(found[r] != c for r, c in blocks)
        ]
        enumerate_solutions(n, tmp_path / str(trial), client, **board)
        assert stored_rows(tmp_path / str(trial)) == expected
        assert count(n, client=client, **board).total == len(expected)


def test_queens_in_the_last_rows_prune_a_large_board():
    known = (*range(1, 28, 2), *range(0, 28, 2))
    assert known in solutions(28, queens=list(enumerate(known))[12:])


@pytest.mark.parametrize(
    "content",
    [
        GRID,
        "\ufeff# A comment\r\n\r\nq . . .\r\n. . X .\r\n// another\r\n. . . .\r\n# . . .\r\n",
        "♛···\n··*·\n····\n*···",
        "@,.,.,.\n.,.,x,.\n.,.,.,.\nx,.,.,.",
        GRID.encode("utf-16"),
        "sep=;\nQ;;;\n;;x;\n;;;\nx;;;\n",
        "Q\t\t\t\r\n\t\tx\t\r\n\t\t\t\r\nx\t\t\t\r\n",
        "Q,.,.,.,,\n.,.,x,.,,\n,,,,,\n.,.,.,.,,\nx,.,.,.,,\n",
        ",a,b,c,d\n4,Q,,,\n3,,,x,\n2,,,,\n1,x,,,\n",
        "+---+---+---+---+\n".join(
            ["", "| Q |   |   |   |\n", "|   |   | x |   |\n", "|   |   |   |   |\n", "| x |   |   |   |\n", ""]
        ),
        "  0 1 2 3\n0 Q _ _ _\n1 _ _ x _\n2 _ _ _ _\n3 x _ _ _\n",
        "----------\nQ...\n..x.\n....\nx...\n----------\n",
        "[Q][ ][ ][ ]\n[ ][ ][x][ ]\n[ ][ ][ ][ ]\n[x][ ][ ][ ]\n",
        "| a | b | c | d |\n|---|---|---|---|\n| Q | | | |\n| | | x | |\n| | | | |\n| x | | | |\n",
        "Q---\n--x-\n----\nx---\n",
        "4\nQ...\n..*.\n....\n*...\n0\n",
        '["Q...", "..x.", "....", "x..."]',
        '[\n  ["Q", ".", ".", "."],\n  [".", ".", "x", "."],\n  [".", ".", ".", "."],\n  ["x", ".", ".", "."]\n]',
        '// a note\n```json\n{"n": 4, "queens": [[0, 0]], "blocks": ["c3", [3, 0]]}\n```\n',
        "n = 4\ninit = [[0, 0]]\nblocks = [[2, 3], [4, 1]]\n",
        "language ESSENCE' 1.0\n$ note\nLETTING n be 4\nletting init = [[0, 0]]\nletting blocks = [[2,3],\n[4,1],\n]\n",
    ],
)
def test_forms_of_one_board(content, tmp_path):
    assert read(tmp_path, content) == PROBLEM


@pytest.mark.parametrize("style", ["stars", "matrix", "unicode", "fen"])
def test_what_show_draws_reads_back(style, tmp_path):
    drawn = queens("show", 10, "--limit", 1, "--style", style).stdout
    assert read(tmp_path, drawn) == Problem(10, tuple(enumerate(next(solutions(10)))))


@pytest.mark.parametrize("indent", [None, 1])
def test_a_matrix(indent, tmp_path):
    assert read(tmp_path, json.dumps([[0, 0, 0], [0, 0, 1], [0, 0, 0]], indent=indent)) == Problem(3, ((1, 2),))


@pytest.mark.parametrize(
    ("content", "n"),
    [
        ("[4, -1, -1, -1, -1, -1, 1, -1]", None),
        ('{"puzzle": [4, null, null, null, null, null, 1, null]}', None),
        ("# from the top\n4;-1;-1;-1;-1;-1;1;-1\r\n", 8),
        ("2\n0 4\n6 1\n", 8),
        ("8\n0,4\n6,1\n", None),
        ("[(6, 1), (0, 4)]", 8),
    ],
)
def test_a_list_of_queens(content, n, tmp_path):
    assert read(tmp_path, content, n) == Problem(8, ((0, 4), (6, 1)))


def test_pairs_are_read_only_where_their_origin_is_clear(tmp_path):
    assert read(tmp_path, "2 8\n5 1\n", 8).queens == ((1, 7), (4, 0))
    with pytest.raises(InputError, match="count from 0 or from 1"):
        read(tmp_path, "2\n1 4\n6 1\n", 8)


def test_excluded_diagonals(tmp_path):
    problem = read(tmp_path, "n = 4\nnumdiags = 2\ndiags = [[1, 1], [5, 0]]\n")
    assert problem.blocks == ((0, 1), (1, 0), (2, 0), (3, 1))


def test_a_file_and_flags_combine(tmp_path):
    (tmp_path / "board.fen").write_text("8/8/8/3q4/8/8/8/8 w - - 0 1\n")
    assert queens_json("count", "--board", tmp_path / "board.fen", "--queen", "b4")["total"] == "2"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Q..\n..\n...", "line 2: the row has 2 squares"),
        ("Q..\n...", "2 rows of 3"),
        ("Q..\n.?.\n...", "line 2: '?'"),
        ("Q..\n...\n..Q", "a3 (0,0) and c1 (2,2) attack each other"),
        ("letting n = 4\nletting blocks = [[0, 1]]", "line 2: [0, 1] is off the 4 x 4 board; blocks counts from 1"),
        ("letting n = 4\nletting init = [[0, 1], 3]", "line 2: init must be a list"),
        ("letting n = 4\nletting init = [[0, 1]]\nletting blocks = [[1, 2]]", "b4 (0,1) stands on a blocked square"),
        ("***\n***\n***\n", "'*' may be a free square or a blocked one"),
        ("n = 5;\nrow = [1, 4];\n", "line 2: 'row =' is not understood. A board file is"),
        ("n = 4\nnumdiags = 2\ndiags = [[1, 1]]", "numdiags is not the length"),
        ("n = 4\ndiags = [[7, 1]]", "no diagonal"),
        (",Q,,\n", "1 rows of 4 squares"),
        ("letting n = 40", "from 1 to 32"),
        ("# nothing\n", "no board"),
        ("[2, -1, 4, -1]", "has a queen in 4"),
        ("[2, -1, 0.5, -1]", "not"),
        ("0 4\n6 1\n", "give N"),
        ("6\n(0,4), (1,0), (2,5)", "expected one list"),
        ("8\n8 8\n1 3\n2 5\n", "may be a queen"),
        ("queen 0 3\nblock 2 4\n", "is not a square"),
        ("col,row\n0,3\n2,4\n", "is not a square"),
        (",2,,,,,0,", "is blank"),
        ("\t2\t-1\t-1", "is blank"),
        ('["", 2, -1, -1, 0]', "is blank"),
        ("4\n1 3 -1 -1\n", "on one line"),
        ("4\n1\n3\n-1\n-1\n", "no size before it"),
        ("-1 1 -1 -1\n" + "-1 -1 -1 -1\n" * 3, "on one line"),
        ("1\n" * 499_500, "499,500 lines, and the limit is 10,000"),
        (b"\x89PNG\0\0", "binary"),
        ("." * 2_000_000, "too large"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_explained(content, message, tmp_path):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, content)
    assert message in str(refusal.value)


def test_bad_flags_are_explained(tmp_path):
    with pytest.raises(InputError, match=r"N is 5, but .* 4 x 4"):
        read(tmp_path, GRID, n=5)
    assert "i1 is off the 8 x 8 board" in queens("count", 8, "--queen", "i1", code=2).stderr
    assert "is not a square" in queens("count", 8, "--block", "4b", code=2).stderr
    assert "break the symmetry" in queens("show", 8, "--block", "b4", "--unique", code=2).stderr
