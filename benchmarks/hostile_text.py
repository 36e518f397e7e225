"""Show that the time to read a text grows linearly with its length, even if the text is designed to be slow.

    python benchmarks/hostile_text.py

Each text repeats a short string. The start and the end of the text are chosen so that a regular expression can match
almost all of it. Each text is read at one length and at ten times that length. For each reader, the table shows the
text whose time grew the most. A reader that takes quadratic time would show a ratio of 100.
"""

import argparse
import gc
import io
import logging
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

from measure import machine, print_header, print_row
from queens_jobs import InputError, check, score
from queens_jobs.formats.board_files import read_problem

PIECES = [
    *"1q.,-[({]#_*$\\\t|/:a0\"'`=< \n",
    *("1 ", "1,", "1.", "1/", "q/", "q ", ". ", ".. ", "[]", "[1]", "(1,", "1:", "a1 ", "a ", "- ", "0 ", "1\n"),
    *("<answer>", "</answer>", "<think>", "\\boxed{", "\\text{", "answer ", "answer:", "no ", "total ", "letting "),
    *("row 1 ", "row 1 col 1 ", "col ", "a1 b2 ", "1;", "<|channel|>final", "analysis"),
]
FRAMES = [("", ""), ("", "x"), ("1 3 0 2 ", "!x"), ("[", "x 1"), ("<answer>", "?"), ("total 0", "1")]
_MEASURABLE_SECONDS = 0.02  # A shorter time is mostly noise.


def by_check(n: int, text: str) -> None:
    check(n, io.BytesIO(text.encode()), valid_only=True)


def by_score(text: str) -> None:
    score({"id": [0], "puzzle": [[1, -1, -1, -1]], "completions": [1]}, {"id": [0], "answer": [text]})


def by_board(file: Path, text: str) -> None:
    file.write_text(text)
    read_problem(None, (), (), file)


def seconds(read: Callable[[str], None], text: str) -> float:
    """Return the CPU seconds that `read(text)` takes, whether it accepts the text or raises InputError."""
    started = time.process_time()
    with suppress(InputError):
        read(text)
    return time.process_time() - started


def growths(read: Callable[[str], None], length: int) -> list[tuple[float, float, str]]:
    """Time `read` on every test text at `length` and at ten times `length`, and return the worst growth first.

    Each result holds the ratio of the two times, the longer time, and a description of the text. Texts that are read
    too quickly to measure are skipped.
    """
    found = []
    for piece, (start, end) in product(PIECES, FRAMES):
        short, long = (start + piece * (size // len(piece)) + end for size in (length, 10 * length))
        if (slow := seconds(read, long)) > _MEASURABLE_SECONDS:
            slow = min(slow, seconds(read, long)) if slow < 1 else slow
            quick = min(seconds(read, short) for _ in range(3))
            found.append((slow / quick, slow, f"{start!r} + {piece!r} ... + {end!r}"))
    return sorted(found, reverse=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--length", type=int, default=3200)
    parser.add_argument("--worst", type=int, default=1, help="how many texts to show for each reader")
    arguments = parser.parse_args()
    logging.disable()
    gc.disable()  # A full garbage collection would add its time to one arbitrary text, whatever the text's length.
    print(machine())
    print_header("Reader", "Ratio", "Seconds for the longer text", "Text")
    with tempfile.TemporaryDirectory() as scratch:
        readers = {f"check {n}": partial(by_check, n) for n in (1, 4)}
        readers |= {"score": by_score, "--board": partial(by_board, Path(scratch, "board"))}
        for name, read in readers.items():
            for ratio, slow, text in growths(read, arguments.length)[: arguments.worst]:
                print_row(name, f"{ratio:.0f}", f"{slow:.2f}", f"`{text}`")


if __name__ == "__main__":
    main()
