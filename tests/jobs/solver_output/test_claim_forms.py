"""In whatever form a list is written, `check` either judges it correctly or refuses the file."""

import gzip
import io
import json
import random
import re

import numpy as np
import pandas
import pytest

import printers
from printers import PRINTERS, arrays, drawn, spaced, spoil, tables
from queens_core import is_solution
from queens_jobs import InputError, check
from queens_jobs.formats.board_files import read_problem
from queens_jobs.model.options import CLAIM_FORMATS
from queens_jobs.solver_output.readers import FORMS
from support import brute_force, queens, queens_json

SIX = [list(board) for board in brute_force(6)]


def judged(n, content, **options):
    return check(n, io.BytesIO(content if isinstance(content, bytes) else content.encode()), **options)


def each(write, boards=SIX):
    return printers.each(write, boards)


def literals(board):
    """Return a board for n=6 as a SAT solver's literals: one for each square, and positive for a queen."""
    return [(row * 6 + at + 1) * (1 if at == column else -1) for row, column in enumerate(board) for at in range(6)]


def saved(array):
    np.save(sink := io.BytesIO(), array)
    return sink.getvalue()


@pytest.mark.parametrize("rounds", [40, pytest.param(120, marks=pytest.mark.slow)])
@pytest.mark.parametrize("printer", PRINTERS)
def test_random_lists_in_random_forms(printer, rounds):
    refused = 0
    for seed in range(rounds):
        draw = random.Random(seed)
        n = draw.choice((4, 5, 6, 6, 7))
        right = draw.sample(brute_force(n), len(brute_force(n)))
        boards = spoil(draw, n, right) if seed % 2 else right
        try:
            result = judged(n, printer(draw, n, boards))
        except InputError:
            refused += boards is right
            continue
        assert result.correct == (boards is right), seed
        if printer not in (tables, arrays) or max(map(len, boards)) == n:  # a longer board pads all others with nulls
            good = [tuple(board) for board in boards if len(board) == n and is_solution(board)]
            expected = len(set(good)), len(boards) - len(good), len(good) - len(set(good))
            assert (result.valid, result.invalid, result.duplicates) == expected, seed
    assert refused <= rounds // 40


STATISTICS = """
Models     : 4
Calls      : 1
Time       : 0.004s (Solving: 0.00s 1st Model: 0.00s)
Choices    : 17
Conflicts  : 6   (Analyzed: 3)
Restarts   : 0
Problems   : 2   (Average Length: 1.00 Splits: 0)
"""
FRAME = pandas.DataFrame(SIX).add_prefix("q")
RIGHT = {
    "a log": ("numbers", each(lambda board: f"[23:59:01] [DEBUG] {board}")),
    "a log of bare numbers": ("numbers", each(lambda board: f"[23:59:01] [INFO] found {spaced(board)}")),
    "a time before commas": ("numbers", each(lambda board: f"[23:59:01] {str(board)[1:-1]}")),
    "literals": (
        "numbers",
        each(lambda b: f"s SATISFIABLE\nv {spaced(literals(b)[:20])}\nv {spaced(literals(b)[20:])} 0"),
    ),
    "dotted pairs": ("numbers", f"({each(lambda b: list(enumerate(b, 1))).replace(',', ' .')})".replace(") .", ")")),
    "dashed pairs": ("numbers", each(lambda board: "".join(f"{r}-{c}, " for r, c in enumerate(board)) + ".")),
    "a pair to a line": ("numbers", "6\n" + each(lambda board: each(spaced, enumerate(board)))),
    "an atom to a line": ("numbers", each(lambda b: each("queen{}".format, sorted(enumerate(b), key=max)))),
    "cells in a line": ("numbers", each(lambda board: drawn(board, "1", "0").replace("\n", " "))),
    "tokens": ("npy", saved(np.eye(6, dtype=np.int8)[SIX] + 1)),
    "flat tokens": ("npy", saved(np.eye(6, dtype=np.int8)[SIX].reshape(-1, 36) + 1)),
    "a size line": ("numbers", "6 4\n" + each(spaced)),
    "colours": ("grids", each(lambda board: drawn(board, "\x1b[1;31mQ\x1b[0m") + "\n")),
    "tags": ("grids", each(lambda board: f"<answer>{drawn(board, 'Q', '_')}</answer>")),
    "statistics": ("numbers", each(lambda board: dict(enumerate(board))) + STATISTICS),
    "a seed of n digits": ("numbers", "Solution found with seed 202401 on 01/02/2024 at 3:04\n" + each(str)),
    "steps of n digits": ("numbers", each(lambda board: f"Solution: {board} after 102400 steps")),
    "a key of n digits": ("json", json.dumps({"nodes": 102400, "solutions": SIX})),
    "a column of n digits": ("csv", "board,nodes\n" + each(lambda board: f"{spaced(board)},102400")),
    "n columns, one of boards": ("csv", "board,n,nodes,worker,depth,try\n" + each(lambda b: f"{spaced(b)},6,7,0,1,1")),
    "variables": ("numbers", each(lambda board: " ".join(f"x[{r},{c}]=1" for r, c in enumerate(board)))),
    "boards of pairs in a line": ("numbers", " | ".join(spaced(enumerate(board)) for board in SIX)),
    "R": ("numbers", "  [,1] [,2] [,3] [,4] [,5] [,6]\n" + each(lambda board: f"[{board[0]},] {spaced(board)}")),
    "a Python table": ("json", str(FRAME.to_dict("list"))),
    "a table with a schema": ("json", FRAME.to_json(orient="table")),
    "a table with bars": ("csv", FRAME.to_csv(sep="|")),
    "wide digits": ("csv", "q0,q1,q2,q3,q4,q5\n" + each(lambda board: str(board)[1:-1]).replace("3", "\uff13")),
    "a counter after": ("numbers", "".join(f"{spaced(board)} {number}\n" for number, board in enumerate(SIX, 11))),
    "a remark in brackets": ("numbers", f"{SIX}\n(0.01 secs, 81,232 bytes)\nTotal: 4 (6 x 6)\n"),
    "indices in brackets": ("numbers", "".join(f"[[{k}]]\n[1] {spaced(b)}\n\n" for k, b in enumerate(SIX, 1))),
    "n times": ("json", json.dumps({"solutions": SIX, "times": [0.5] * 6})),
    "boxes": ("grids", each(lambda board: drawn(board, "[Q]", "[ ]", ""))),
    "stars between boards of stars": ("grids", each(lambda board: drawn(board, "Q", "*", "") + "\n******")),
    "stars for queens": ("grids", each(lambda board: drawn(board, "*", ".", "") + "\n")),
    "float matrices": ("grids", each(lambda board: np.eye(6)[board])),
    "marks for attacked squares": ("grids", each(lambda board: drawn(board, "Q", "x"))),
    "a statistic of n digits": ("grids", each(lambda board: drawn(board, "Q", "_")) + "Statistics\n  nodes : 103524\n"),
    "a heading and counters": (
        "numbers",
        "0 1 2 3 4 5\n" + "".join(f"{number} {spaced(board)}\n" for number, board in enumerate(SIX, 11)),
    ),
    "a word, then statistics": (
        "numbers",
        each(lambda b: f"board\t{str(b)[1:-1]}, ") + "Summary\n\ttime: 0.1 (1.2 ms)\n",
    ),
    "wrapped after a word": ("numbers", each(lambda b: f"board\t{str(b[:4])[1:-1]}, \n\t{str(b[4:])[1:-1]}, ")),
    "atoms": (
        "numbers",
        each(lambda b: "Answer: 1 (Time: 0.001s)\n" + " ".join(f"at({r + 1},{c + 1})" for r, c in enumerate(b))),
    ),
    "atoms in JSON": (
        "json",
        json.dumps({"Call": [{"Value": [f"at({r},{c})" for r, c in enumerate(b)]} for b in SIX]}),
    ),
    "numbers and a picture": ("json", json.dumps([{"columns": b, "board": drawn(b).split("\n")} for b in SIX])),
    "a column of lists": ("csv", pandas.DataFrame({"board": SIX, "seconds": 0.5}).to_csv()),
    "a column of lists in JSON": ("json", pandas.DataFrame({"id": range(4), "board": SIX}).to_json()),
    "a column of strings": ("parquet", pandas.DataFrame({"board": list(map(spaced, SIX))}).to_parquet()),
    "a sheet with a total": (
        "csv",
        "Six queens,,,,,,\nid,a,b,c,d,e,f\n" + each(lambda b: f"7,{str(b)[1:-1]}") + "Total,4,,,,,",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_lists(name):
    form, content = RIGHT[name]
    result = judged(6, content)
    assert (result.correct, result.form) == (True, form)


@pytest.mark.parametrize(
    ("content", "finding"),
    [
        (each(lambda b: json.dumps({f"q{r}": c or 0.9 for r, c in enumerate(b)})), "line 1: 0.9 is not"),
        (json.dumps([*SIX, [1, 3, None, None, None, None]]), "board 5: null is not"),
        ("q0,q1,q2,q3,q4,q5\n", "missing: "),
        (json.dumps([*SIX, None]), "board 5: null is not a board"),
        (each(spaced) + "5 4 3 2 1 0 took: 2ms", "line 5: the queens"),
        ('{"q0": 2, "q0": 1, "q1": 3, "q2": 5, "q3": 0, "q4": 2, "q5": 4}', "line 1: it does not have one queen"),
        (each(spaced) + "1 3 5 x 2 4", "line 5: x is not"),
        ("#N/A,3,5,0,2,4", "line 1: #n/a is not"),
        (each(spaced) + "1 3 5 0 2 4.5", "line 5: 4.5 is not"),
        (each(drawn) + "_ _ _ _ _ _\n" * 6, "line 25: row 0 has 0 queens"),
        ("q0,q1,q2,q3,q4,q5\n" + each(lambda b: str(b)[1:-1]) + "1,3,,0,2,4\n", "line 6: a blank is not"),
        (pandas.DataFrame([*SIX, [1.5] * 6]).add_prefix("q").to_parquet(), "row 5: 1.5 is not"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_nothing_that_could_be_a_claim_is_passed_over(content, finding):
    result = judged(6, content)
    assert not result.correct and result.findings[0].startswith(finding)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n".join(map(" | ".join, zip(*(drawn(b).split("\n") for b in SIX), strict=True))), "one below another"),
        (each(spaced) + "then 1-3-5-0-2", "(?s)line 5: expected a board of 6 queens.*1-3-5-0-2"),
        (each(drawn) + ". K . . . .\n" * 6, r"(?s)line 25: expected a drawn row.*\. K \."),
        (
            "".join(drawn(b)[: 12 * rows].rstrip() + "\n\n" for b, rows in zip(SIX, (5, 6, 6, 1), strict=True)),
            "stand together",
        ),
        (each(lambda board: f"{spaced(board)}\n{drawn(board)}"), "--format numbers or --format grids"),
        (np.array2string(np.array(SIX * 4), threshold=5), "not printed"),
        (each(lambda board: spaced([0, *(column + 1 for column in board)])), "every claim has 7"),
        ("[" * 500_000, "nested"),  # deeper than any Python can parse
        (each(lambda board: f"{str(board)[1:-1]}, ok"), "line 1: .*--pattern"),
        (b"PAR1 and no more", "cannot be read as Parquet"),
        (b"\x93NUMPY\x01\x00\x02\x00{(", "cannot be read as a NumPy array"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_refusal_shows_the_line_and_what_was_expected(content, message):
    with pytest.raises(InputError, match=message):
        judged(6, content)


@pytest.mark.parametrize(
    "content",
    [
        each(str) + "[undefined, undefined]",
        "[]\n" + each(str),
        " ".join(map(str, [*SIX, [1, 3]])),
        each(spaced) + "32767 21845 0",
        each(lambda board: f"Solution 1: {spaced(board)}") + "Solution 5: None",
        each(lambda board: f"Qs = {board}.") + "Qs = [1,_12,_34,_56,_78,_90].",
        "[1] 0 1 2 3 4 5\n" + "".join(f"[{k}] {spaced(board)}\n" for k, board in enumerate(SIX, 2)),
        each(lambda b: " ".join(f"{'abcdef'[c]}{6 - r}" for r, c in enumerate(b))) + "a1 a2 a3 a4 a5 a6",
        each(lambda board: json.dumps({"board": board}), [*SIX, None]),
        json.dumps({"solutions": SIX, "last": [0, 2, 4, 1]}),
        "id,q0,q1,q2,q3,q4,q5\n" + each(lambda board: f"1,{str(board)[1:-1]}") + "5,,,,,,\n",
        each(lambda board: drawn(board, "Q", "-", "")).replace("\n", "\n------\n", 1),
        each(lambda board: drawn(board, "Q", "-", "")) + "------\n" * 6,
        each(lambda board: drawn(board, "Q", "", ",")) + ",,,,,\n" * 6,
    ],
    ids=lambda value: value[-20:],
)
def test_what_is_written_as_the_claims_are_is_one(content):
    try:
        assert judged(6, content).invalid > 0
    except InputError as refusal:
        assert re.search(
            r"(line [0-9]+|the key last): (this|expected|the (lines of the )?board that begins here)", str(refusal)
        )


def test_the_form_can_be_chosen_and_is_reported(tmp_path):
    assert set(CLAIM_FORMATS) == set(FORMS)
    both = each(lambda board: f"{spaced(board)}\n{drawn(board)}")
    assert [judged(6, both, format=form).left_out for form in ("numbers", "grids")] == [24, 4]
    assert all(judged(6, both, format=form).correct for form in ("numbers", "grids"))
    numbered_header = pandas.DataFrame(SIX).to_csv(index=False)
    assert "--format csv" in judged(6, numbered_header).findings[0]
    assert judged(6, numbered_header, format="csv").correct
    (tmp_path / "list.csv.gz").write_bytes(gzip.compress(numbered_header.encode()))
    summary = queens("check", 6, tmp_path / "list.csv.gz").stdout
    assert "Read as     csv" in summary and "Skipped line 1, which holds no board.\n" in summary


@pytest.mark.parametrize(
    "text", ["Qs = [1] ;", "[1] 1", "Answer: 1\nqueen(1,1)", "Solution 1: 0\nTotal: 1", "a1", "{0: 0}"]
)
def test_the_board_of_one_square(text):
    assert judged(1, text).correct


def test_skipped_columns_are_named():
    result = judged(6, pandas.DataFrame({"id": range(4), "puzzle": "a1", "answer": SIX}).to_csv(index=False))
    assert result.correct and result.findings == ["Skipped the column id and the column puzzle, which hold no board."]


def test_only_the_first_skipped_lines_are_named():
    (finding,) = judged(6, "# a note\n" * 11 + each(spaced)).findings
    assert finding.startswith("Skipped line 1, line 2, ")
    assert finding.endswith(", line 8 and 3 more, which hold no board.")


def test_a_pattern_says_where_the_boards_are():
    text = each(lambda board: f"tried {board[::-1]}, kept <{spaced(board)}>")
    assert not judged(6, text).correct
    assert queens_json("check", 6, "-", "--pattern", "<(.*)>", input=text)["form"] == "pattern"
    assert judged(6, each(lambda board: f"<{drawn(board)}>"), pattern="<([^>]*)>").correct
    assert judged(6, each(spaced), pattern="(.*)").correct
    assert judged(6, text + "<none>", pattern="<(.*)>").findings[0] == "line 5: none is not a board"
    for pattern, message in (("<.*>", "needs a group"), ("(", "no regular expression"), ("x(y)", "no line is")):
        with pytest.raises(InputError, match=message):
            judged(6, text, pattern=pattern)


def test_a_list_of_the_row_of_each_column():
    boards = [board for board in brute_force(7) if board[1] == 0]
    text = each(lambda board: spaced(np.argsort(board)), boards)
    assert "give --by-column" in queens("check", 7, "-", "--queen", "1,0", input=text, code=1).stdout
    assert queens_json("check", 7, "-", "--queen", "1,0", "--by-column", input=text)["correct"]
    assert "leave out --by-column" in judged(7, each(spaced, boards), queens=[(1, 0)], by_column=True).findings[-1]
    assert judged(7, each(drawn, boards), queens=[(1, 0)], by_column=True).correct
    first, rest = text.split("\n", 1)
    assert judged(7, rest, queens=[(1, 0)], by_column=True).findings == [f"missing: {first}"]


def test_a_folder_of_parts_or_a_run_is_a_list(tmp_path, finished_run):
    FRAME[:3].to_parquet(tmp_path / "part.0.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert check(6, tmp_path).missing == 1
    FRAME[2:].to_parquet(tmp_path / "part.1.parquet")
    assert check(6, tmp_path).findings == ["row 4: repeats row 3"]
    assert queens_json("check", 8, finished_run(8), "--unique")["correct"]
    assert "--unique" in check(8, finished_run(8)).findings[-2]
    (tmp_path / "notes.txt").write_text("0 1 2 3 4 5")
    with pytest.raises(InputError, match=r"notes\.txt: cannot be read as Parquet"):
        check(6, tmp_path)


@pytest.mark.slow
def test_damaged_files_are_judged_or_refused(tmp_path):
    """Neither `check` nor the reader of board files may raise anything but InputError on a damaged file."""
    outcomes = set()
    for seed in range(1500):
        draw = random.Random(seed)
        content = draw.choice(PRINTERS)(draw, 4, brute_force(4)[: 1 + seed % 2])
        content = bytearray(content if isinstance(content, bytes) else content.encode())
        for _ in range(draw.randrange(4)):
            at = draw.randrange(len(content) + 1)
            content[at : at + draw.randrange(3)] = draw.choice([*'[](){}:,|"\n .-Q1\0²', "", "null", "1e99"]).encode()
        (tmp_path / "file").write_bytes(content)
        try:
            if seed % 2:
                outcomes.add(check(4, tmp_path / "file", valid_only=True).correct)
            else:
                outcomes.add(f"a board of {read_problem(None, (), (), tmp_path / 'file').n}")
        except InputError:
            outcomes.add("refused")
    assert outcomes >= {True, False, "a board of 4", "refused"}
