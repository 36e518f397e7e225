"""Draw lists of solutions in the styles of `queens show`, and draw problems."""

from collections.abc import Iterable, Iterator
from itertools import islice

from queens_core.board_arrays import Stretch, tuples_of
from queens_core.drawing import GRID_MARKS, SVG_SQUARE, as_text, position_of, svg_group
from queens_core.problem import InputError, Problem, Solution
from queens_jobs.formats.board_writer import Fragments, board_texts, joined

MAX_SVG_BOARDS = 1000
_SVG_PER_ROW = 4


def style_fragments(n: int, style: str, base: int = 0) -> Fragments:
    """Return the fragments of any style but "svg". Only "columns" uses `base`, the number of the first column."""
    separator = "\n" if style in GRID_MARKS else "/" if style == "fen" else " "
    shift = base if style == "columns" else 0
    by_column = (as_text(position_of((column + shift,) * n), style).split(separator) for column in range(n))
    rows = list(zip(*by_column, strict=True))
    return joined(rows, "\n", "\n", "\n\n", "Solution ") if style in GRID_MARKS else joined(rows, "", separator, "\n")


def draw_all(n: int, stretches: Iterable[Stretch], style: str, first: int = 1, base: int = 0) -> Iterator[bytes]:
    """Yield the text of the boards in `style`, numbered from `first`. Raise InputError if they are too many for SVG."""
    if style != "svg":
        return board_texts(style_fragments(n, style, base), stretches, first)
    if len(boards := list(islice(tuples_of(stretches), MAX_SVG_BOARDS + 1))) > MAX_SVG_BOARDS:
        raise InputError(f"a picture holds at most {MAX_SVG_BOARDS:,} boards; ask for fewer")
    return iter([f"{svg_sheet(list(enumerate(boards, first)))}\n".encode()])


def as_json(n: int, stretches: Iterable[Stretch], base: int) -> Iterator[bytes]:
    yield f'{{"n": {n}, "solutions": ['.encode()
    yield from board_texts(joined([list(map(str, range(base, n + base)))] * n, ", [", ", ", "]"), stretches, cut=2)
    yield b"]}\n"


def draw_problem(problem: Problem) -> str:
    """Return a grid with Q for each placed queen and x for each blocked square, which `--board` can read back."""
    marks = dict.fromkeys(problem.blocks, "x") | dict.fromkeys(problem.queens, "Q")
    lines = range(problem.n)
    return "\n".join(" ".join(marks.get((row, column), ".") for column in lines) for row in lines)


def svg_sheet(numbered: list[tuple[int, Solution]]) -> str:
    """Return one SVG picture of all the (solution number, board) pairs, four boards across, each under its number."""
    pitch = 1 + max((len(board) for _, board in numbered), default=0)
    width, height = pitch * min(len(numbered), _SVG_PER_ROW) + 1, pitch * -(-len(numbered) // _SVG_PER_ROW) + 1
    boards = (
        f'<g transform="translate({1 + pitch * (place % _SVG_PER_ROW)} {1 + pitch * (place // _SVG_PER_ROW)})">'
        f'<text y="-.2" font-size=".55" font-family="sans-serif">Solution {number}</text>'
        f"{svg_group(position_of(board))}</g>\n"
        for place, (number, board) in enumerate(numbered)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width * SVG_SQUARE}" '
        f'height="{height * SVG_SQUARE}">\n<rect width="{width}" height="{height}" fill="#fff"/>\n'
        f"{''.join(boards)}</svg>"
    )
