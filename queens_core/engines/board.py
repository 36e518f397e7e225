"""The textbook solver: a grid of 0 and 1, filled row by row."""

from collections.abc import Iterator

from queens_core.puzzle import MAX_N, Masks, Solution, parse_square, whole_number


class Board:
    """An n x n grid in which 1 is a queen and 0 an empty square. Rows and columns count from 0 at the top left."""

    def __init__(self, n: int) -> None:
        n = whole_number("n", n, 1, MAX_N)
        self._grid = [[0] * n for _ in range(n)]

    @property
    def size(self) -> int:
        return len(self._grid)

    def can_place(self, row: int, column: int) -> bool:
        """Whether no queen stands in this square's row, in its column, or along its four diagonal directions."""
        n = self.size
        parse_square((row, column), n)
        if any(self._grid[row]) or any(line[column] for line in self._grid):
            return False
        for down, across in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
            r, c = row + down, column + across
            while 0 <= r < n and 0 <= c < n:
                if self._grid[r][c]:
                    return False
                r, c = r + down, c + across
        return True

    def place(self, row: int, column: int) -> None:
        """Put a queen on the square, attacked or not."""
        parse_square((row, column), self.size)
        self._grid[row][column] = 1

    def clear(self) -> None:
        """Remove every queen."""
        self.clear_from(0)

    def clear_from(self, row: int) -> None:
        """Remove the queens from this row and from all rows below it."""
        for line in self._grid[whole_number("row", row, 0, self.size) :]:
            line[:] = [0] * self.size

    def __str__(self) -> str:
        return "\n".join(" ".join(map(str, line)) for line in self._grid)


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
