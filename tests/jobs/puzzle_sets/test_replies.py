"""`score` on the replies of language models."""

import csv
import json
import random

import pytest

from printers import drawn, spaced
from queens_jobs import puzzles, score
from support import brute_force, queens, queens_json

RIGHT, WRONG = [1, 3, 5, 0, 2, 4], [1, 3, 5, 0, 4, 2]
PUZZLE = {"id": [0], "puzzle": [[1, -1, -1, -1, -1, -1]], "completions": [1]}


def details(*answers):
    return [score(PUZZLE, [{"id": 0, "answer": answer}]).details.to_pylist()[0] for answer in answers]


def latex(board):
    rows = drawn(board, "\\text{Q}", "\\cdot", " & ").replace("\n", " \\\\ \\hline\n")
    return f"\\begin{{array}}{{|{'c|' * len(board)}}}\n{rows}\n\\end{{array}}"


def markdown(board):
    numbers = " | ".join(f"**{column}**" for column in range(len(board)))
    rows = (f"| **{row}** | {line} |" for row, line in enumerate(drawn(board, "Q", " ", " | ").split("\n")))
    return "\n".join([f"|   | {numbers} |", "|---" * (len(board) + 1) + "|", *rows])


WRITERS = [
    str,
    spaced,
    drawn,
    latex,
    markdown,
    lambda board: str([column + 1 for column in board]),
    lambda board: f"**{board}**",
    lambda board: "$" + str(board).replace(" ", "\\,") + "$",
    lambda board: f"```python\n{board}\n```",
    lambda board: json.dumps(board, indent=2),
    lambda board: ", ".join(map(str, enumerate(board))),
    lambda board: "\n".join(f"Row {row + 1}: column {column + 1}" for row, column in enumerate(board)),
    lambda board: drawn(board, "Q", "_", ""),
    lambda board: drawn(board, "Q", "-"),
    lambda board: drawn(board, "**Q**", "\\_"),
    lambda board: drawn(board, "1", "0"),
    lambda board: drawn(board, "2", "1").replace("\n", " "),
    lambda board: json.dumps(drawn(board, "Q", ".", "").split("\n")),
]
MARKS = {
    "<answer>{}</answer>": "tag",
    "<ANSWER>\n{}\n</ANSWER>": "tag",
    "$$\\boxed{{{}}}$$": "boxed",
    "**Final answer:**\n{}\n": "label",
    "So the answer is:\n\n{}\n": "label",
}


@pytest.mark.parametrize("write", WRITERS, ids=lambda write: write(RIGHT)[:24])
def test_each_way_to_write_a_board_is_read_under_each_mark(write):
    for mark, found_by in (MARKS | {"Here it is.\n\n{}\n\nThat keeps the queen.": "last_board"}).items():
        right, wrong = details(mark.format(write(RIGHT)), mark.format(write(WRONG)))
        assert right == {"id": "0", "board": RIGHT, "verdict": "right", "found_by": found_by}, mark
        assert wrong == {"id": "0", "board": WRONG, "verdict": "shared_diagonal", "found_by": found_by}, mark


@pytest.mark.parametrize(
    ("answer", "verdict", "found_by"),
    [
        (RIGHT, "right", "list"),
        ([list(pair) for pair in enumerate(RIGHT)], "right", "list"),
        ([[f"<answer>{RIGHT}</answer>"]], "right", "tag"),
        (json.dumps([f"<answer>{drawn(RIGHT)}</answer>"]), "right", "tag"),
        (str([f"<answer>{drawn(RIGHT)}</answer>"]), "right", "tag"),
        ([{"role": "assistant", "content": [{"type": "text", "text": f"Answer: {RIGHT}"}]}], "right", "label"),
        (
            json.dumps([{"type": "thinking", "thinking": str(RIGHT)}, {"type": "text", "text": "?"}]),
            "unreadable",
            "last_board",
        ),
        (
            json.dumps([{"role": "user", "content": str(WRONG)}, {"role": "assistant", "content": f"So {RIGHT}"}]),
            "right",
            "last_board",
        ),
        ({"type": "thinking", "thinking": str(RIGHT)}, "unreadable", "last_board"),
        ("Therefore, 1, 3, 5, 0, 2, 4, which is valid.", "right", "last_board"),
        ("<answer>1, 3, 5, 0, 2, 4, x</answer>", "not_one_queen_in_each_row", "tag"),
        ("<answer>[1, 3, 5, 0, 2 or 4]</answer>", "not_one_queen_in_each_row", "tag"),
        (f"<answer>\n0 1 2 3 4 5\n{drawn(RIGHT)}</answer>", "right", "tag"),
        (f"Answer: {RIGHT}\nWait, that is wrong.\nFinal answer: impossible", "unreadable", "label"),
        (f"<think>Perhaps {RIGHT}", "unreadable", "thinking"),
        (f"<think><answer>{RIGHT}</answer></think> I give up.", "unreadable", "last_board"),
        (f"{WRONG}</think>{RIGHT}", "right", "last_board"),
        (f"<answer>{RIGHT}</answer> No: <answer>{WRONG}", "shared_diagonal", "tag"),
        (f"<answer>{RIGHT}</answer> No: <answer>I give up</answer>", "unreadable", "tag"),
        (f"<answer>{RIGHT}</answer> You asked for <answer> </answer>.", "right", "tag"),
        (f"<answer>{WRONG}</answer> No, the answer is {RIGHT}.", "shared_diagonal", "tag"),
        (f"\\boxed{{{RIGHT}}} Answer: {WRONG}", "right", "boxed"),
        (f"<answer>{RIGHT}</answer> \\boxed{{{WRONG}}}", "right", "tag"),
        (f"<answer>see below</answer> \\boxed{{{RIGHT}}}", "right", "boxed"),
        (f"{RIGHT} <answer>see above</answer>", "unreadable", "tag"),
        (f"<answer>{RIGHT}</answer> No: <answer>There is no solution.</answer>", "unreadable", "tag"),
        (f"<answer>{RIGHT}</answer> To verify the answer: columns 0,1,2,3,4,5 are used.", "right", "tag"),
        (f"<answer>{RIGHT}</answer> as in <answer>your list</answer>", "right", "tag"),
        (f"<answer>{RIGHT}</answer> That is in <answer> tags, for rows 0, 1, 2.", "right", "tag"),
        ({"type": "final", "answer": RIGHT, "rejected": WRONG}, "right", "list"),
        (f"</think>```json\n{json.dumps({'answer': RIGHT, 'rejected': WRONG})}\n```", "right", "list"),
        (f"<answer>{RIGHT}</answer>\nThe <answer> above uses columns 0, 1, 2, 3.", "right", "tag"),
        (f"Answer: {RIGHT}\n\nVerifying the answer: columns 0,1,2,3,4,5 all used", "right", "label"),
        (f"Answer: {RIGHT}\n\nThe answer is right, as none attack.", "right", "label"),
        (f"\\boxed{{{RIGHT}}} No: \\boxed{{\\text{{None}}}}", "unreadable", "boxed"),
        (f"<answer>{RIGHT}</answer> No: <answer>It is impossible</answer>", "unreadable", "tag"),
        *(
            (f"<answer>{text}</answer>".format("b6, d5, f4, a3, c2, e1"), "not_one_queen_in_each_row", "tag")
            for text in ("[{} or a1]", "[{}, x]", "{}, 7")
        ),
        ("It is b6, d5, f4, a3, c2 and e1, which is valid.", "right", "last_board"),
        (f"Here:\n```json\n{json.dumps({'answer': WRONG, 'not': RIGHT})}\n```", "shared_diagonal", "list"),
        ({"board": RIGHT}, "unreadable", "last_board"),
        ([{"a": WRONG}, {"b": RIGHT}], "unreadable", "last_board"),
        ([{"col": column, "row": row} for row, column in enumerate(RIGHT)], "right", "list"),
        ({"choices": [{"message": {"content": str(RIGHT), "reasoning_content": str(WRONG)}}]}, "right", "list"),
        ({"choices": [{"text": f"Answer: {RIGHT}"}]}, "right", "label"),
        ({"choices": []}, "unreadable", "list"),
        (f"Analysis: it is {RIGHT}", "right", "last_board"),
        (f"{RIGHT} fills c1 c2 c3 c4 c5 c6", "right", "last_board"),
        (f"<answer>{RIGHT}</answer> The answer is unique.\nI also tried {WRONG}.", "right", "tag"),
        (f"Answer: {RIGHT}\nI hope the answer is right.\nI also tried {WRONG}.", "right", "label"),
        (f"<answer>{RIGHT}\n{drawn(RIGHT)}</answer>", "right", "tag"),
        (f"<answer>The answer is {WRONG}, or \\boxed{{{RIGHT}}}</answer>", "unreadable", "tag"),
        (f"Answer: {RIGHT} or {WRONG}", "unreadable", "label"),
        (f"Answer: {spaced(RIGHT)} and 5", "not_one_queen_in_each_row", "label"),
        (f"<answer>{[*RIGHT, 'x']}</answer>", "not_one_queen_in_each_row", "tag"),
        ("<answer>1,3,,5,0,2,4</answer>", "not_one_queen_in_each_row", "tag"),
        (f"<answer>{drawn(RIGHT)}\n. . . . . .</answer>", "not_one_queen_in_each_row", "tag"),
        (f"{RIGHT} fails, so there is no solution.", "unreadable", "last_board"),
        (f"I tried {RIGHT}.\nAnswer: no solution", "unreadable", "label"),
        (f"{WRONG} gives no solution, but {RIGHT} does. There is no other solution.", "right", "last_board"),
        (f"{RIGHT}\nIts rows are 0, 1, 2, 3, 4, 5, and its sums are 1, 4, 7, 3, 6, 9.", "right", "last_board"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_each_step_of_the_rule(answer, verdict, found_by):
    (row,) = details(answer)
    assert (row["verdict"], row["found_by"]) == (verdict, found_by)


@pytest.mark.parametrize(
    ("begins", "ends", "last"),
    [
        ("<think>", "</think>", ""),
        ("<thinking>", "</thinking>", ""),
        ("[THINK]", "[/THINK]", ""),
        ("<|channel>thought\n", "<channel|>", "<turn|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>", "<|return|>"),
        ("analysis", "assistantfinal", ""),
    ],
)
def test_a_board_in_the_thinking_never_counts(begins, ends, last):
    thinking = f"{begins}So <answer>{RIGHT}</answer>"
    found = details(thinking, *(thinking + ends + text + last for text in ("Hm.", drawn(WRONG), drawn(RIGHT))))
    assert [row["verdict"] for row in found] == ["unreadable", "unreadable", "shared_diagonal", "right"]
    assert found[0]["found_by"] == "thinking"


def reasoning(draw, n):
    """Some sentences, with other boards and stray numbers in them."""
    board = list(draw.choice(brute_force(n)))
    sentences = [
        f"Let me try {board}.",
        f"Row {draw.randrange(n)} can take columns {spaced(board[:3])} :(",
        f"The board so far:\n{drawn(board)}\n",
        f"The queens are at {list(enumerate(board))[:4]}.",
        "That clashes [see above, so I go back.",
    ]
    return "\n".join(draw.choices(sentences, k=draw.randrange(4))) + "\n\n"


def test_a_verdict_depends_on_its_own_answer_alone():
    table, draw, rows, expected = puzzles(8, 150, seed=1).to_pylist(), random.Random(38), [], {}
    for puzzle in table:
        board = puzzle["solution"] if draw.random() < 0.5 else draw.sample(range(8), 8)
        written, mark = draw.choice(WRITERS)(board), draw.choice([*MARKS, "{}"])
        thinking = draw.choice(["", f"<think>{reasoning(draw, 8)}Answer: {puzzle['solution']}</think>"])
        afterwards = "" if mark == "{}" else f"\nTo check it:\n{reasoning(draw, 8)}"
        rows.append({"id": puzzle["id"], "answer": thinking + reasoning(draw, 8) + mark.format(written) + afterwards})
        expected[str(puzzle["id"])] = board, board == puzzle["solution"]
    for _ in range(3):
        draw.shuffle(rows)
        found = score(table, rows).details.to_pylist()
        assert [row["id"] for row in found] == [str(row["id"]) for row in rows]
        assert {row["id"]: (row["board"], row["verdict"] == "right") for row in found} == expected


@pytest.mark.parametrize(("n", "givens"), [(1, None), (1, 1), (6, 6), (8, None), (12, 3)])
def test_a_prompt_draws_its_puzzle_and_does_not_answer_it(n, givens):
    table = puzzles(n, min(n, 4), seed=1, givens=givens, prompt=True).to_pylist()
    assert all(drawn(row["puzzle"]) in row["prompt"] for row in table)
    assert score(table, [{"id": row["id"], "answer": row["prompt"]} for row in table]).accuracy == 0
    replies = [{"id": row["id"], "answer": f"{row['prompt']}\n<answer>{row['solution']}</answer>"} for row in table]
    assert score(table, replies).accuracy == 1


def test_the_command_writes_the_details(tmp_path):
    ids, files = ["=1+1", "-7"], ("puzzles.jsonl", "answers.jsonl")
    puzzle_rows = [{"id": id, "puzzle": PUZZLE["puzzle"][0], "completions": 1} for id in ids]
    answer_rows = [{"id": ids[0], "answer": f"I get {RIGHT}"}, {"id": ids[1], "answer": "<answer>none</answer>"}]
    for name, rows in zip(files, (puzzle_rows, answer_rows), strict=True):
        (tmp_path / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    assert queens_json("score", *files, "--details", "details.csv", cwd=tmp_path)["unmarked"] == "1"
    assert list(csv.reader((tmp_path / "details.csv").read_text().splitlines())) == [
        ["id", "board", "verdict", "found_by"],
        ["'=1+1", str(RIGHT), "right", "last_board"],
        ["-7", "", "unreadable", "tag"],
    ]
    assert "with no mark 1," in " ".join(queens("score", *files, cwd=tmp_path).stdout.split())
    assert "would destroy the input" in queens("score", *files, "--details", files[1], cwd=tmp_path, code=2).stderr


def test_a_very_long_reply_is_scored():
    """A reader with quadratic time would take many minutes. benchmarks/hostile_text.py measures the growth."""
    found = details(*(f"{piece * 300_000} <answer>{RIGHT}</answer>" for piece in ("1", "<answer>")), "1" * 300_000)
    assert [row["verdict"] for row in found] == ["right", "right", "unreadable"]
