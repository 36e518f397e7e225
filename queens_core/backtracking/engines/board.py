"""The `board` engine: the textbook solver, which fills a grid of 0 and 1 row by row."""

from collections.abc import Iterator

from queens_core.backtracking.engines.interface import Engine, PlainEngine
from queens_core.board import Board
from queens_core.problem import Masks, Solution


def solve(n: int, allowed: Masks) -> Iterator[Solution]:
    board = Board(n)

    def fill(placed: Solution) -> Iterator[Solution]:
        row = len(placed)
        if row == n:
            yield placed
            return
        for column in range(n):
            if allowed[row] >> column & 1 and board.can_place(row, column):
                board.place(row, column)
                yield from fill((*placed, column))
                board.clear_from(row)

    return fill(())


ENGINE: Engine = PlainEngine(solve, slowness=30_000)
