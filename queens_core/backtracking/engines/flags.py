"""The `flags` engine: backtracking with one flag for each column and each diagonal that a queen holds."""

from collections.abc import Iterator

from queens_core.backtracking.engines.interface import Engine, PlainEngine
from queens_core.problem import Masks, Solution


def solve(n: int, allowed: Masks) -> Iterator[Solution]:
    column_taken = [False] * n
    falling_taken = [False] * (2 * n - 1)  # row - column is constant along these diagonals
    rising_taken = [False] * (2 * n - 1)  # row + column is constant along these diagonals

    def fill(placed: Solution) -> Iterator[Solution]:
        row = len(placed)
        if row == n:
            yield placed
            return
        for column in range(n):
            falling, rising = row - column + n - 1, row + column
            if column_taken[column] or falling_taken[falling] or rising_taken[rising]:
                continue
            if allowed[row] >> column & 1:
                column_taken[column] = falling_taken[falling] = rising_taken[rising] = True
                yield from fill((*placed, column))
                column_taken[column] = falling_taken[falling] = rising_taken[rising] = False

    return fill(())


ENGINE: Engine = PlainEngine(solve)
