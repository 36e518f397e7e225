import io
import json

import numpy as np
import pandas
import pytest

from printers import drawn, spaced
from queens_jobs import InputError, puzzles, score
from support import brute_force, queens, queens_json

CORNER = [list(board) for board in brute_force(8) if board[0] == 0]  # there are four
RIGHT, OTHER = CORNER[0], list(brute_force(8)[-1])
OPEN, PART = [0, *[-1] * 7], [*RIGHT[:7], -1]
PUZZLES = {"id": [10, 11, 12], "puzzle": [OPEN, OPEN, [*OTHER[:7], -1]], "completions": [4, 4, 1]}


def lines(*answers):
    return "".join(json.dumps({"id": id, "answer": answer}) + "\n" for id, answer in answers)


def scored(content, table=PUZZLES):
    return score(table, io.BytesIO(content if isinstance(content, bytes) else content.encode()))


def test_accuracy_and_coverage(tmp_path):
    pandas.DataFrame(PUZZLES).to_parquet(file := tmp_path / "puzzles.parquet")
    answers = lines((10, OTHER), (12, OTHER), (10, CORNER[1]), (10, CORNER[2]), (10, CORNER[1]), (10, "I give up"))
    found = queens_json("score", file, "-", input=answers)
    assert [found[key] for key in ("puzzles", "answers", "accuracy", "coverage")] == ["3", "6", 0.5, 0.75]
    assert (found["unanswered"], found["first_unanswered"], found["unreadable"]) == ("1", ["11"], "1")
    assert found["by_givens"] == [
        {"givens": 1, "puzzles": "1", "accuracy": 0},
        {"givens": 7, "puzzles": "1", "accuracy": 1},
    ]
    text = " ".join(queens("score", file, "-", input=answers).stdout.split())
    assert "moved a given 1" in text and "with 7 givens 100.00% of 1" in text and "id 11" in text
    assert (scored("id,answer\n").accuracy, scored("id,answer\n").unanswered) == (0, 3)


CELLS = np.eye(8, dtype=int)[RIGHT]


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (RIGHT, None),
        ([column + 1 for column in RIGHT], None),
        ([float(column) for column in RIGHT], None),
        (CELLS.ravel().tolist(), None),
        ((CELLS + 1).ravel().tolist(), None),
        (CELLS.tolist(), None),
        (drawn(RIGHT), None),
        (f"The puzzle is {OPEN}.\nSo the answer is {RIGHT}.", None),
        (f"I tried {OTHER}.\n<answer>{spaced(RIGHT)}</answer>", None),
        (f"Puzzle: {OPEN}\nSolution: {RIGHT}", None),
        (f"{OPEN}\n{RIGHT}", None),
        (f"{drawn(RIGHT)}\nAs a list: {RIGHT}", None),
        (f"{drawn(RIGHT).replace('Q', '.').replace('.', 'Q', 1)}\nIts completion is {RIGHT}.", None),
        (f"#### {RIGHT}", None),
        (f"I use <answer> tags. Not {OTHER}.\n<answer>{RIGHT}</answer>", None),
        (str((CELLS + 1).ravel()), None),
        (spaced((CELLS + 1).ravel()), None),
        (f"{RIGHT} completes {OPEN}", None),
        (f"From {OPEN} I get {PART}, and so {RIGHT}.\nThat keeps {OPEN}.", None),
        (f"Try {RIGHT}, or rather {PART}, for {OPEN}", None),
        (f"{drawn(OTHER)}\nAs a list: {RIGHT}", None),
        (f"Try {RIGHT}\nFinal answer: {PART}", "not_one_queen_in_each_row"),
        (f"Try {RIGHT}\nFinal answer:\n{drawn(RIGHT).replace('Q', '.', 1)}", "not_one_queen_in_each_row"),
        (f"{drawn(RIGHT)}\n\n{drawn(RIGHT).replace('.', 'Q', 1)}", "not_one_queen_in_each_row"),
        *((f"Try {RIGHT}\n{mark}{spaced(OTHER).replace(' ', ',')}", "moved_a_given") for mark in ("%% ", "## # ", "#")),
        (f"{RIGHT}\n{OTHER}", "moved_a_given"),
        (f"Try {RIGHT}\n### Final answer: {OTHER}", "moved_a_given"),
        (f"Try {RIGHT}\nFinal answer: {RIGHT[:7]}", "not_one_queen_in_each_row"),
        (f"{OPEN} is all that I have", "not_one_queen_in_each_row"),
        ("There is none", "unreadable"),
        (None, "unreadable"),
        ((CELLS * np.arange(1, 9)).ravel().tolist(), "unreadable"),
        (RIGHT[:7], "not_one_queen_in_each_row"),
        ([*RIGHT, 3], "not_one_queen_in_each_row"),
        (spaced([*RIGHT, 3]), "not_one_queen_in_each_row"),
        ([*RIGHT[:7], 256 + RIGHT[7]], "not_one_queen_in_each_row"),
        (OPEN, "not_one_queen_in_each_row"),
        ([0] * 64, "not_one_queen_in_each_row"),
        ([1, 1, *[0] * 14, *CELLS[2:].ravel().tolist()], "not_one_queen_in_each_row"),
        (OTHER, "moved_a_given"),
        ([0] * 8, "shared_column"),
        (list(range(8)), "shared_diagonal"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_kind_of_answer(answer, error):
    result = scored(lines((10, answer), (11, answer)))
    assert {kind: count for kind, count in result.errors.items() if count} == ({error: 2} if error else {})
    assert result.accuracy == (error is None)


def test_texts_of_one_template_are_each_read():
    result = scored(lines(*((10, f"Try {at}: {board}") for at, board in enumerate([*CORNER, OTHER, [9] * 8]))))
    assert (result.coverage, result.errors["moved_a_given"], result.errors["not_one_queen_in_each_row"]) == (1, 1, 1)


@pytest.mark.parametrize("ending", ["parquet", "csv", "jsonl.gz", "json"])
def test_a_set_answers_itself(ending, tmp_path):
    puzzles(9, 200, 1, to=(file := tmp_path / f"puzzles.{ending}"))
    answers = puzzles(9, 200, 1).to_pandas().rename(columns={"solution": "answer"})[::-1]
    answers.to_parquet(tmp_path / "answers.parquet")
    answers.to_csv(tmp_path / "answers.csv")  # as NumPy prints a list
    assert score(tmp_path / "answers.csv", answers).accuracy == 1
    for table in (answers, answers.to_dict("records"), tmp_path / "answers.parquet", tmp_path / "answers.csv"):
        result = score(file, table)
        assert (result.answers, result.accuracy, result.coverage) == (200, 1, 1)


@pytest.mark.parametrize(
    "content",
    [
        f'\ufeffID; Answer\r\n10.0;"{RIGHT}"\r\n;\r\n',
        f"Model 7\n\nnote\tanswer\tid\n\t{spaced(RIGHT)}\t10\n".encode("utf-16"),
        f'id,answer,,\n10,"So:\n{drawn(RIGHT)}",,\n',
        "\n" + lines(("10", RIGHT)) + "\n",
    ],
)
def test_answers_as_people_save_them(content):
    assert (scored(content).answers, scored(content).accuracy) == (1, 1)


@pytest.mark.parametrize(
    ("content", "table", "message"),
    [
        (lines((13, RIGHT)), PUZZLES, "the answers: no puzzle has the id '13'"),
        (lines((13, f"{OPEN} gives {RIGHT}")), PUZZLES, "no puzzle has the id '13'"),
        (f"id,answer\n10,{RIGHT}\n", PUZZLES, "line 2 has 9 fields, not 2"),
        ('id,answer\n10,"[0, 4', PUZZLES, "cannot be read as a table"),
        ("id,solution\n", PUZZLES, "expected the columns id, answer"),
        ('{"id": 10}', PUZZLES, "line 1: expected the keys id, answer"),
        (lines((10, RIGHT))[:-5], PUZZLES, "line 1 is not JSON"),
        (lines(("\ud83d", RIGHT)), PUZZLES, "no puzzle has the id"),
        ('{"id": {"0": 10}, "answer": {"0": [0]}}', PUZZLES, 'orient="records"'),
        ("id,answer", [1, 2], "cannot be read as a table"),
        ("PAR1", PUZZLES, "cannot be read as a table"),
        ("", PUZZLES, "it is empty"),
        ("id,answer", PUZZLES | {"id": [1, 2, 2]}, "several puzzles have the id 2"),
        ("id,answer", PUZZLES | {"puzzle": [OPEN, OPEN[:7], OPEN]}, "puzzle 11 must be a list of 8"),
        ("id,answer", {"id": [1], "puzzle": [OPEN]}, "the puzzles: expected one column each"),
        (lines((10, CORNER[0]), (10, CORNER[1])), PUZZLES | {"completions": [1, 1, 1]}, "more right answers"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_table_is_explained(content, table, message):
    with pytest.raises(InputError, match=message):
        scored(content, table)
