import io
import json

import numpy as np
import pandas
import pytest

from queens_core import Board, solutions
from queens_core.drawing import STYLES
from queens_jobs import InputError, check, count, open_run
from queens_jobs.formats.board_styles import draw_all
from support import brute_classes, brute_force, class_of, queens, queens_json

SIX = brute_force(6)


def judged(n, content, unique=False, base=None):
    stream = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    result = check(n, stream, unique=unique, one_based=base)
    assert not stream.closed
    return result


def lines(boards, between=" ", base=0):
    return "".join(between.join(str(column + base) for column in board) + "\n" for board in boards)


def counts(result):
    return result.valid, result.invalid, result.duplicates, result.missing


def test_the_fourteen_claims_for_five():
    claims = "02413 03142 13024 13042 14203 20314 20413 24031 24130 30241 31402 31420 41302 42031"
    for text in (claims, claims.replace(" ", "\n")):
        found = queens_json("check", 5, "-", input=text, code=1)
        assert [found[key] for key in ("valid", "invalid", "duplicates", "missing")] == ["10", "4", "0", "0"]
    assert found["findings"][0] == "line 4: the queens at (0,1) and (3,4) attack each other"


def test_missing_and_repeated_boards(tmp_path):
    (tmp_path / "list").write_text(lines(brute_force(8)[:52]))
    assert queens_json("check", 8, tmp_path / "list", code=1)["missing"] == "40"
    (tmp_path / "list").write_text(lines(brute_force(8)))
    assert "92" in queens("check", 8, tmp_path / "list").stdout
    result = judged(6, lines([*SIX, SIX[1]]))
    assert counts(result) == (4, 0, 1, 0) and result.findings == ["line 5: repeats line 2"] and not result.correct
    assert judged(3, "").correct


def test_classes_in_any_orientation():
    turned = [max(class_of(row[:-1])) for row in brute_classes(8)]
    assert judged(8, lines(turned), unique=True).correct
    assert counts(judged(8, lines(brute_force(8)), unique=True)) == (12, 0, 80, 0)


FORMS = {
    **{
        f"between {between!r} from {base}": lines(SIX, between, base)
        for between in (" ", ", ", ";", "\t", "")
        for base in (0, 1)
    },
    "windows": "\ufeff" + lines(SIX, ",").replace("\n", "\r\n\r\n"),
    "utf-16": lines(SIX).encode("utf-16"),
    "title and count": f"6 queens (6 x 6), found on 2026-01-02\n{lines(SIX)}4\nTotal: 4\nTime: 0.25 s\n",
    "labels": "".join(f"Solution {number}: {lines([board])}" for number, board in enumerate(SIX, 1)),
    "numbered": "".join(f"{number}) {lines([board])}" for number, board in enumerate(SIX, 1)),
    "tuples": "".join(f"#{number}: {board}\n" for number, board in enumerate(SIX, 1)),
    "json": json.dumps(SIX),
    "indented json": json.dumps({"n": 6, "solutions": SIX}, indent=2),
    "json lines of text": "".join(json.dumps({f"q{r}": str(c) for r, c in enumerate(board)}) + "\n" for board in SIX),
    "numpy": str(np.array(SIX)),
    "floats": lines(SIX).replace(" ", ".0 "),
    "pandas": pandas.DataFrame(SIX).to_csv(),
    "header": "a,b,c,d,e,f\n" + lines(SIX, ","),
    "header with an id": "id;r1;r2;r3;r4;r5;r6\n" + lines([(7, *board) for board in SIX], ";"),
    "shuffled header": "note,q5,q4,q3,q2,q1,q0\n" + "".join(f"fine,{lines([board[::-1]], ',')}" for board in SIX),
    "quoted": "".join(",".join(f'"{column}"' for column in board) + "\n" for board in SIX),
    "pairs": "".join(f"{list(enumerate(board))}\n" for board in SIX),
    "chess names": "".join(" ".join(f"{'abcdef'[c]}{6 - r}" for r, c in enumerate(board)) + "\n" for board in SIX),
    "strings": json.dumps([["." * column + "Q" + "." * (5 - column) for column in board] for board in SIX]),
    "matrices": json.dumps([np.eye(6, dtype=int)[list(board)].tolist() for board in SIX]),
    "packed grids": "".join("-" * column + "Q" + "-" * (5 - column) + "\n" for board in SIX for column in board),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_that_people_write(form):
    assert counts(judged(6, FORMS[form])) == (4, 0, 0, 0)


@pytest.mark.parametrize("n", [1, 2, 4, pytest.param(10, marks=pytest.mark.slow)])
def test_everything_that_show_and_export_write(n, finished_run):
    for style in STYLES:
        assert judged(n, b"".join(draw_all(n, [brute_force(n)], style)).decode()).correct, style
    assert judged(n, queens("show", n, "--json").stdout).correct
    for form in ("csv", "json", "jsonl", "fen", "parquet"):
        for everything, one_based in ((False, False), (False, True), (True, False), (True, True)):
            if form == "fen" and one_based:  # refused
                continue
            open_run(finished_run(n)).export(
                sink := io.BytesIO(), format=form, all_solutions=everything, one_based=one_based
            )
            assert judged(n, sink.getvalue(), unique=not everything).correct, form


@pytest.mark.parametrize(
    ("claim", "finding"),
    [
        ("1 3 5 0 2", "has 5 queens, not 6"),
        ("1 3 5 0 2 9", "column 9 is off the board"),
        ("0 0 0 0 0 0", "(0,0) and (1,0) attack"),
        ("QQ4/6/6/6/6/6", "row 0 has 2 queens"),
    ],
)
def test_a_malformed_claim_is_invalid(claim, finding):
    result = judged(6, lines(SIX) + claim)
    assert (
        counts(result) == (4, 1, 0, 0) and result.findings[0].startswith("line 5: ") and finding in result.findings[0]
    )


@pytest.mark.parametrize(
    ("n", "text", "message"),
    [
        (6, lines(SIX[:2]) + lines(SIX[2:], base=1), "line 1 counts from 0, but line 3 from 1"),
        (6, lines([(7, *board) for board in SIX]), "every claim has 7 numbers"),
        (5, "13024\n2413\n", "line 2: 2413 is a digit short"),
        (10, "0257948136", "ambiguous"),
        (4, ".Q..\n...Q\nQ...\n", "has 3 rows, not 4"),
        (6, json.dumps(SIX)[:-5], "cut short"),
        (6, "hello\n", "no line is a solution"),
        (6, b"PK\3\4\0\0", "binary"),
    ],
)
def test_what_is_ambiguous_is_refused(n, text, message):
    with pytest.raises(InputError, match=message):
        judged(n, text)


def test_the_base_can_be_stated():
    assert counts(judged(6, lines(SIX[:3]) + lines(SIX[3:], base=1), base=0)) == (3, 1, 0, 1)


def as_grid(board):
    grid = Board(6)
    for square in enumerate(board):
        grid.place(*square)
    return grid


@pytest.mark.parametrize(
    "boards",
    [
        SIX,
        set(SIX),
        solutions(6),
        np.array(SIX, np.int8),
        np.array(SIX) + 1.0,
        [np.array(SIX[:1]), np.array(SIX[1:])],
        [dict(enumerate(board)) for board in SIX],
        map(as_grid, SIX),
        map(iter, SIX),
    ],
)
def test_boards_from_a_program(boards):
    assert counts(check(6, boards)) == (4, 0, 0, 0)


def test_wrong_boards_from_a_program_are_found_by_number():
    result = check(6, [*SIX[:3], SIX[0], (1.9, 3, 5, 0, 2, 4), (None, *SIX[3][1:]), as_grid([0]), range(6)])
    assert counts(result) == (3, 4, 1, 1)
    assert result.findings == [
        "board 5: 1.9 is not the number of a column",
        "board 6: None is not the number of a column",
        "board 7: it does not have one queen in each row",
        "board 8: the queens at (0,0) and (1,1) attack each other",
        "board 4: repeats board 1",
        "missing: 4 2 0 5 3 1",
    ]


@pytest.mark.parametrize(
    ("boards", "message"),
    [
        (SIX[0], "board 1 has the type int"),
        (["135024"], "board 1 has the type str"),
        ([{"a": 1, "b": 3}], "board 1 has the type dict"),
        ([SIX], "holds a value of type tuple"),
        (io.StringIO("1 3 5 0 2 4"), "open it for bytes"),
        (None, "claims must be"),
        ([SIX[0], [column + 1 for column in SIX[1]]], "board 1 counts from 0, but board 2 from 1"),
    ],
)
def test_what_is_no_list_of_boards_is_refused(boards, message):
    with pytest.raises(InputError, match=message):
        check(6, boards)


def test_the_completions_of_a_problem(tmp_path):
    in_corner = [board for board in brute_force(8) if board[0] == 0]
    assert check(8, in_corner, queens=["a8"]).correct
    result = check(8, [*in_corner[1:], brute_force(8)[-1]], queens=["a8"], blocks=[(1, in_corner[1][1])])
    assert counts(result) == (2, 2, 0, 1)
    assert result.findings[:2] == [
        "board 1: has a queen on the blocked square f7 (1,5)",
        "board 4: has no queen on a8 (0,0)",
    ]
    (tmp_path / "board").write_text("Q.......\n" + "........\n" * 7)
    assert queens_json("check", "-", "--board", tmp_path / "board", input=lines(in_corner, base=1))["correct"]
    assert check(4, io.BytesIO(b"No solution found."), queens=["a1"]).correct
    with pytest.raises(InputError, match="break the symmetry"):
        check(8, in_corner, queens=["a8"], unique=True)


def staircase(n):
    """Return the odd columns followed by the even ones, which is a solution when n % 6 is 0 or 4."""
    return [*range(1, n, 2), *range(0, n, 2)]


@pytest.mark.slow
def test_a_large_board_is_counted_only_if_its_constraints_make_that_quick():
    assert counts(check(28, [staircase(28)])) == (1, 0, 0, None) and not check(28, [staircase(28)]).correct
    placed = list(enumerate(staircase(28)))[8:]
    assert check(28, solutions(28, queens=placed), queens=placed).correct


@pytest.mark.slow
def test_valid_only_takes_any_size_up_to_its_limit():
    assert check(8, brute_force(8)[:3], valid_only=True).correct and not check(8, [], valid_only=True).correct
    board = staircase(1_000_000)
    found = queens_json("check", 1_000_000, "-", "--valid-only", input=lines([board]))
    assert (found["valid"], found["missing"], found["correct"]) == ("1", None, True)
    board = staircase(100)
    for text in (lines([board], "\n"), "".join(f"{square}\n" for square in enumerate(board)), f"100\nFound: {board}"):
        assert counts(check(100, io.BytesIO(text.encode()), valid_only=True)) == (1, 0, 0, None)
    result = check(100, [board, board[::-1], [*board[:-2], 98, 96], board], valid_only=True, unique=True)
    assert counts(result) == (1, 1, 2, None) and "attack" in result.findings[0]
    assert "to 1,000,000, not 1000001" in queens("check", 1_000_001, "-", "--valid-only", code=2).stderr
    assert "--valid-only" in queens("check", 33, "-", code=2).stderr


def test_a_long_list_goes_the_quick_way_with_its_lines_counted(tmp_path):
    every = list(solutions(13))
    for header in ("", ",".join(f"q{row}" for row in range(13)) + "\n"):
        text = header + lines(every[:40_000], ",") + "\n" + lines([*every[40_001:], every[7], range(13)], ",")
        result, shift = judged(13, text), len(header.splitlines())
        assert counts(result) == (len(every) - 1, 1, 1, 1)
        assert result.findings[0].startswith(f"line {len(every) + 2 + shift}: the queens")
        assert result.findings[1:3] == [
            f"line {len(every) + 1 + shift}: repeats line {8 + shift}",
            f"missing: {lines([every[40_000]]).strip()}",
        ]


def test_no_flag_is_advised_that_check_lacks(caplog, monkeypatch):
    monkeypatch.setattr("queens_jobs.api.solving._LONG_SECONDS", 0)
    monkeypatch.setattr("queens_jobs.model.work.QUICK_SECONDS", 0)
    caplog.set_level("WARNING")
    assert check(17, []).missing == count(17).total and caplog.text.count("--out") == 1
