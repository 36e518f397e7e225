"""Print a list of boards in one of many forms, with random titles, labels and footers.

Each function in `PRINTERS` takes a `random.Random` (`draw`), n and the boards, and returns a file's content. The boards
may be wrong: of any length, and with any numbers.
"""

import io
import json

import numpy as np
import pandas

TITLES = (
    "N-Queens solver v2.1",
    "Solving {n} queens on a {n}x{n} board (backtracking)",
    "Started 2026-01-02 03:04:05",
    "n = {n}",
    "# made by solve.py --size {n}",
    "==========",
    "Results:",
)
FOOTERS = (
    "Total: {count}",
    "{count}",
    "Found {count} solutions in 0.25 s",
    "Time: 1.5e-03",
    "nodes: 14,772,512",
    "  branches       : 4120",
    "Done.",
    "*" * 30,
)
LABELS = ("", "", "Solution {k}: ", "{k}) ", "{k}. ", "#{k}: ", "queens\t", "[{k}] ", "sol[{k}] = ", "{k:>4}   ", "-> ")
TAILS = ("", "", "", " ", " ({k} ms)", "  time: 0.{k}s", " // ok", "  0.0{k}1")


def each(write, boards):
    return "".join(f"{write(board)}\n" for board in boards)


def spaced(board):
    return " ".join(map(str, board))


def drawn(board, queen="Q", free=".", between=" "):
    return "\n".join(between.join(queen if at == column else free for at in range(len(board))) for column in board)


def _framed(draw, n, boards, body):
    """Return `body` with random titles and footers, random line endings, and perhaps a byte order mark."""

    def some(texts):
        return "".join(text.format(n=n, count=len(boards)) + "\n" for text in draw.sample(texts, draw.randrange(3)))

    text = some(TITLES) + body + some(FOOTERS)
    return draw.choice(("", "\ufeff")) + text.replace("\n", draw.choice(("\n", "\n", "\r\n")))


def _lines(draw, n, boards, write):
    label, tail, end = draw.choice(LABELS), draw.choice(TAILS), draw.choice(("\n", "\n", "\n\n"))
    body = "".join(label.format(k=k) + write(board) + tail.format(k=k) + end for k, board in enumerate(boards, 1))
    return _framed(draw, n, boards, body)


def _based(draw, boards):
    """Choose a base of 0 or 1 at random, and return it with the boards counted from that base."""
    base = draw.randrange(2)
    return base, [[column + base for column in board] for board in boards]


def numbers(draw, n, boards):
    between, cell = draw.choice((" ", ", ", ",", ";", "\t", " | ")), draw.choice(("{}", "{}", "{:3}", "{:.1f}", '"{}"'))
    return _lines(draw, n, _based(draw, boards)[1], lambda board: between.join(map(cell.format, board)))


def digits(draw, n, boards):
    boards = _based(draw, boards)[1] if n < 9 else boards
    return _lines(draw, n, boards, lambda board: "".join(map(str, board)))


def bracketed(draw, n, boards):
    base, boards = _based(draw, boards)
    writers = (
        str,
        lambda board: str(tuple(board)),
        lambda board: str(np.array(board)),
        lambda board: repr(np.array(board, np.int8)),
        lambda board: str(list(np.array(board))),
        lambda board: str(list(enumerate(board, base))),
        lambda board: str(dict(reversed(list(enumerate(board, base))))),
        lambda board: str({f"Q{row}": column for row, column in enumerate(board, base)}),
        lambda board: " ".join(f"queen({row},{column})" for row, column in enumerate(board, base)),
        lambda board: " ".join(f"x{row}={column}" for row, column in enumerate(board, base)),
    )
    return _lines(draw, n, boards, draw.choice(writers))


def _marks(board, n, queen, free):
    return [[queen if column == at else free for at in range(n)] for column in board]


def named(draw, n, boards):
    writers = (
        lambda board: "/".join(f"{column or ''}Q{max(0, n - 1 - column) or ''}" for column in board),
        lambda board: " ".join(f"{chr(97 + column)}{n - row}" for row, column in enumerate(board)),
        lambda board: str(list(map("".join, _marks(board, n, "Q", ".")))),
        lambda board: str(_marks(board, n, 1, 0)),
    )
    return _lines(draw, n, boards, draw.choice(writers))


def wrapped(draw, n, boards):
    each = draw.choice((1, n // 2, n - 1))
    rows = (" ".join(map(str, board[at : at + each])) + "\n" for board in boards for at in range(0, len(board), each))
    return "".join(rows)


def grids(draw, n, boards):
    queen, free = draw.choice(("Q.", "Q_", "Q-", "10", "*.", "X.", "♛·", "@*", "Q0", "#.", "XO"))
    style = draw.choice(("packed", "spaced", "spaced", "list", "boxed", "ranked", "sheet"))
    heading = draw.choice(
        ("", "\n", "Solution {k}\n", "\nSolution #{k}:\n", "Solution {k}, time = 0.{k} s\n", "-----\n")
    )

    def picture(board):
        rows = _marks(board, n, queen, "" if style == "sheet" and queen == "Q" else free)
        if style == "boxed":
            rule = "+---" * n + "+\n"
            return rule + "".join(f"| {' | '.join(row).replace('.', ' ')} |\n{rule}" for row in rows)
        if style == "ranked":
            letters = "   " + " ".join(chr(97 + column) for column in range(n)) + "\n"
            return "".join(f"{n - at:2} {' '.join(row)}\n" for at, row in enumerate(rows)) + letters
        write = {"packed": "".join, "spaced": " ".join, "list": str, "sheet": ",".join}[style]
        return "".join(write(row) + "\n" for row in rows)

    return _framed(draw, n, boards, "".join(heading.format(k=k) + picture(b) for k, b in enumerate(boards, 1)))


def documents(draw, n, boards):
    shapes = (
        list,
        lambda board: {f"q{row}": column for row, column in enumerate(board)} | {"ms": 0.5},
        lambda board: {"id": 7, "queens": list(board), "shape": [n, n]},
        lambda board: [{"row": row, "col": column} for row, column in enumerate(board)],
        lambda board: list(enumerate(board)),
        lambda board: _marks(board, n, 1, 0),
        lambda board: _marks(board, n, True, False),
        lambda board: list(map("".join, _marks(board, n, "Q", "."))),
        lambda board: " ".join(map(str, board)),
    )
    items = list(map(draw.choice(shapes), boards))
    if draw.random() < 0.3:
        return "".join(json.dumps(item) + "\n" for item in items)
    whole = draw.choice((items, {"n": n, "solutions": items, "times": [0.5, 0.25]}))
    return json.dumps(whole, indent=draw.choice((None, 2)))


def _frame(draw, boards):
    """Return the boards as a DataFrame in a random base. Short boards are padded with nulls."""
    return pandas.DataFrame([dict(enumerate(board)) for board in _based(draw, boards)[1]])


def tables(draw, n, boards):
    frame = _frame(draw, boards)
    if has_names := draw.random() < 0.7:
        frame = frame.add_prefix(draw.choice(("q", "row_", "Col ")))
        frame = draw.choice((frame, frame.assign(note="fine"), frame[frame.columns[::-1]]))
    writers = [frame.to_csv, lambda: frame.to_csv(sep=";"), lambda: frame.to_csv(sep="\t"), frame.to_parquet]
    writers += [
        lambda orient=orient: frame.to_json(orient=orient) for orient in ("columns", "index", "split", "records")
    ]
    writers.append(lambda: frame.to_csv(index=False) if has_names else frame.to_string())
    return draw.choice(writers)()


def arrays(draw, n, boards):
    array, sink = _frame(draw, boards).to_numpy(), io.BytesIO()
    draw.choice((np.save, np.savetxt, lambda sink, array: np.savetxt(sink, array, "%g", ",")))(sink, array)
    return sink.getvalue()


PRINTERS = numbers, digits, bracketed, named, wrapped, grids, documents, tables, arrays


def spoil_all(draw, n, boards, fault):
    """Return the boards as a solver with a systematic mistake would list them. `fault` is in `WHOLE_LIST_FAULTS`."""
    place, shift, stray = draw.randrange(n), draw.choice((-2, 2, n)), draw.choice((-2, n + 1, 99))
    extra = draw.choice((lambda board: board[place], lambda board: place))
    mistakes = {
        "a queen before": lambda board: [extra(board), *board],
        "a queen after": lambda board: [*board, extra(board)],
        "a queen in a further row and column": lambda board: [*board, n],
        "a queen fewer": lambda board: [*board[:place], *board[place + 1 :]],
        "shifted": lambda board: [column + shift for column in board],
        "a column repeated": lambda board: [*board[:place], board[place - 1], *board[place + 1 :]],
        "out of range": lambda board: [*board[:place], stray, *board[place + 1 :]],
    }
    if fault == "cut off":
        return [*boards[:-1], boards[-1][: draw.randrange(2, n)]]
    return boards * 2 if fault == "repeated" else list(map(mistakes[fault], boards))


WHOLE_LIST_FAULTS = (
    "a queen before",
    "a queen after",
    "a queen in a further row and column",
    "a queen fewer",
    "shifted",
    "a column repeated",
    "out of range",
    "repeated",
    "cut off",
)


def spoil(draw, n, boards):
    """Return a copy of the list with one random fault: a board is lost or repeated, or a wrong board is added."""
    boards, place = [list(board) for board in boards], draw.randrange(len(boards))
    board, (one, other) = list(boards[place]), draw.sample(range(n), 2)
    fault = draw.choice(("lost", "twice", "same column", "short", "long", "diagonal"))
    if fault == "lost":
        return boards[:place] + boards[place + 1 :]
    if fault == "same column":
        board[one] = board[other]
    elif fault != "twice":
        board = {"short": board[:-1], "long": [*board, board[one]], "diagonal": list(range(n))[::-1]}[fault]
    boards.insert(draw.randint(0, len(boards)), board)
    return boards
