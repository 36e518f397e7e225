"""Draw lists of solutions in the styles of `queens show`, and draw problems."""

from collections.abc import Iterable, Iterator
from functools import cache

from queens_core.drawing import GRID_MARKS, SVG_SQUARE, as_text, fen, position_of, square_names, svg_group
from queens_core.problem import Problem, Solution

MAX_SVG_BOARDS = 1000
_SVG_PER_ROW = 4


def draw_all(numbered: Iterable[tuple[int, Solution]], style: str, base: int = 0) -> Iterator[str]:
    """Yield the text of each board in `numbered`, a series of (solution number, board) pairs, in the given `style`.

    The styles "stars", "matrix" and "unicode" draw a grid under the heading "Solution <number>". The styles "fen",
    "squares" (chess names) and "columns" give one line for each board, with no number. Only "columns" uses `base`, the
    number of the first column. The style "svg" yields a single picture of all the boards. Each text ends with a
    newline.
    """
    if style == "svg":
        yield svg_sheet(list(numbered)) + "\n"
        return
    for number, board in numbered:
        if style in GRID_MARKS:
            yield f"Solution {number}\n{''.join(map(_grid_lines(len(board), style).__getitem__, board))}\n"
        elif style == "fen":
            yield fen(board) + "\n"
        elif style == "squares":
            yield square_names(position_of(board)) + "\n"
        else:
            yield " ".join(map(str, [column + base for column in board] if base else board)) + "\n"


@cache
def _grid_lines(n: int, style: str) -> list[str]:
    """Return the n ways to draw one board row in a grid style, with newlines. Item c has its queen in column c."""
    return f"{as_text(position_of(tuple(range(n))), style)}\n".splitlines(keepends=True)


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
