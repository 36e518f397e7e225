"""Count the solutions that a half turn (a 180-degree rotation) leaves unchanged.

In such a solution, each queen above the middle has a twin on the opposite square below the middle. So the search
chooses only the queens of the upper rows.
"""

import numpy as np

from queens_core.colour_split.kernels.tables import PURPOSE
from queens_core.problem import MAX_N
from queens_core.simd.compiling import kernel
from queens_core.simd.vectors import Array, ones

_COLUMNS, _RISING, _FALLING, _UNTRIED = range(4)


def new_scratch() -> tuple[Array, Array]:
    return np.zeros((MAX_N // 2 + 1, 4), np.int64), np.zeros(MAX_N, np.int64)


@kernel(PURPOSE)
def count_symmetric(n: int, prefix: Array, walk: Array, board: Array) -> tuple[int, int]:
    """Count the solutions that begin with `prefix` and that a rotation by 180, and by 90, degrees leaves unchanged.

    Any queens of `prefix` beyond the first n // 2 are ignored. `walk` and `board` come from `new_scratch`.
    """
    last, half = n - 1, n // 2
    # The two main diagonals start as taken, because a queen there would attack its twin. For odd n the middle column
    # does too, because the centre square holds the only queen that has no twin.
    columns, rising, falling = (n & 1) << half, 1 << last, 1 << last
    board[half] = half
    half_turn = quarter_turn = row = 0
    while True:
        if row == half:
            half_turn += 1
            matched = 0
            while matched < half and board[board[matched]] == last - matched:
                matched += 1
            if matched == half:
                quarter_turn += 1
            untried = 0
        else:
            squares = 1 << prefix[row] if row < len(prefix) else (1 << n) - 1
            untried = squares & ~(columns | rising >> row | falling >> last - row)
        while untried == 0:
            row -= 1
            if row < 0:
                return half_turn, quarter_turn
            columns, rising, falling = walk[row, _COLUMNS], walk[row, _RISING], walk[row, _FALLING]
            untried = walk[row, _UNTRIED]
        walk[row, _COLUMNS], walk[row, _RISING], walk[row, _FALLING] = columns, rising, falling
        walk[row, _UNTRIED] = untried & (untried - 1)
        column = ones((untried & -untried) - 1)
        board[row], board[last - row] = column, last - column
        columns |= 1 << column | 1 << last - column
        rising |= 1 << row + column | 1 << 2 * last - row - column
        falling |= 1 << last + column - row | 1 << last - column + row
        row += 1
