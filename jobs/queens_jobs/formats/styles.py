"""Draw boards."""

from collections.abc import Iterable, Iterator

from queens_core.puzzle import Puzzle, Solution
from queens_jobs.formats.fen import write_fen

_MARKS = {"stars": ("@", "*"), "matrix": ("1", "0"), "unicode": ("♛", "·")}
STYLES = (*_MARKS, "columns", "fen", "svg")
MAX_SVG_BOARDS = 1000
_SVG_PER_ROW, _SVG_SQUARE = 4, 24
_CROWN = "M.14 .9l-.1-.66 .26 .24 .2-.42 .2 .42 .26-.24-.1 .66z"  # in a unit square; needs no font


def draw(numbered: Iterable[tuple[int, Solution]], style: str) -> Iterator[str]:
    """Text to print, a board at a time."""
    if style == "svg":
        yield svg_sheet(list(numbered)) + "\n"
        return
    for number, board in numbered:
        if style == "columns":
            yield " ".join(map(str, board)) + "\n"
        elif style == "fen":
            yield write_fen(board) + "\n"
        else:
            queen, empty = _MARKS[style]
            rows = (" ".join([empty] * column + [queen] + [empty] * (len(board) - 1 - column)) for column in board)
            yield f"Solution {number}\n" + "\n".join(rows) + "\n\n"


def draw_puzzle(puzzle: Puzzle) -> str:
    """A grid that `--board` reads back."""
    marks = dict.fromkeys(puzzle.blocks, "x") | dict.fromkeys(puzzle.queens, "Q")
    lines = range(puzzle.n)
    return "\n".join(" ".join(marks.get((row, column), ".") for column in lines) for row in lines)


def svg_board(board: Solution) -> str:
    """An SVG group, one unit to a square."""
    n = len(board)
    dark = "".join(f"M{column} {row}h1v1h-1z" for row in range(n) for column in range(1 - row % 2, n, 2))
    queens = "".join(f'<path transform="translate({column} {row})" d="{_CROWN}"/>' for row, column in enumerate(board))
    return (
        f'<g data-columns="{" ".join(map(str, board))}"><rect width="{n}" height="{n}" fill="#f3ecdf"/>'
        f'<path d="{dark}" fill="#d3bf9f"/><g fill="#1d2433">{queens}</g></g>'
    )


def svg_sheet(numbered: list[tuple[int, Solution]]) -> str:
    """One picture of all the boards."""
    pitch = 1 + max((len(board) for _, board in numbered), default=0)
    width, height = pitch * min(len(numbered), _SVG_PER_ROW) + 1, pitch * -(-len(numbered) // _SVG_PER_ROW) + 1
    boards = (
        f'<g transform="translate({1 + pitch * (place % _SVG_PER_ROW)} {1 + pitch * (place // _SVG_PER_ROW)})">'
        f'<text y="-.2" font-size=".55" font-family="sans-serif">Solution {number}</text>{svg_board(board)}</g>\n'
        for place, (number, board) in enumerate(numbered)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width * _SVG_SQUARE}" '
        f'height="{height * _SVG_SQUARE}">\n<rect width="{width}" height="{height}" fill="#fff"/>\n'
        f"{''.join(boards)}</svg>"
    )
