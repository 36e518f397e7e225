"""The symmetries of a problem, and the keys and weights by which the colour split skips symmetric work."""

from dataclasses import dataclass
from functools import cache, lru_cache

from queens_core.problem import EVEN, ODD, Masks
from queens_core.symmetry.one_board import (
    ANTI_TRANSPOSE,
    FLIP_COLUMNS,
    FLIP_ROWS,
    HALF_TURN,
    TRANSPOSE,
    kept_symmetries,
)

NEVER_CUT = 1 << 16  # a key above every real key, for a half that must never fall below a threshold


@dataclass(frozen=True)
class Split:
    """A problem's open squares and their symmetries. docs/algorithms.md derives the keys and the weights."""

    masks: Masks
    upends: bool  # the top-bottom reflection or the 180-degree rotation is a symmetry; both reverse the rows
    mirrors: bool  # the left-right reflection is a symmetry
    transposes: bool  # some symmetry swaps rows and columns
    only_anti_transposes: bool  # the only symmetry is the reflection in the diagonal from top right to bottom left

    @property
    def n(self) -> int:
        return len(self.masks)

    def width(self, parity: int) -> int:
        """Return the number of rows of this parity, which is also the number of such columns."""
        return (self.n + 1 - parity) // 2

    def squares(self, row: int, column_parity: int) -> int:
        """Return the row's open squares in the columns of this parity, as a half."""
        return half_of(self.masks[row], column_parity)

    @property
    def swaps_halves(self) -> bool:
        """Whether a symmetry swaps a row set's halves. If so, it is skipped if its even half has the smaller key."""
        return self.upends and self.n % 2 == 0

    def row_key(self, parity: int, half: int) -> int:
        """Return the key of the even or the odd half of white's rows.

        The key of a whole row set is the smaller of the keys of its two halves. Reflecting the board from top to bottom
        or from left to right, where that is a symmetry, does not change the key of the row set.
        """
        width = self.n // 2
        if self.swaps_halves:
            half = reverse(half, width) if parity == ODD else half
            return min(half, half ^ (1 << width) - 1)
        if parity == EVEN:
            return NEVER_CUT
        return min(half, reverse(half, width)) if self.n % 2 else half

    def column_key(self, parity: int, half: int) -> int:
        """Return the key of a half of white's columns: that of the rows to which a transposing symmetry maps them."""
        if not self.transposes:
            return 0
        if self.only_anti_transposes and self.n % 2 == 0:
            return self.row_key(1 - parity, reverse(half, self.n // 2))
        return self.row_key(parity, half)

    def threshold(self, odd_rows: int) -> int:
        """Return the key against which sets of columns are compared, for a row set with this odd half.

        A set of columns counts twice if its key is above the threshold, once if it is equal, and not at all if it is
        below. If no symmetry swaps rows and columns, the threshold and all column keys are 0, so every set counts once.
        """
        return self.row_key(ODD, odd_rows) if self.transposes else 0

    def odd_rows_weight(self, half: int) -> int:
        if self.n % 2:
            return _stands_for(reverse(half, self.n // 2), half) if self.upends else 1
        if self.mirrors:
            return 0 if half & 1 else 2
        return 1

    def odd_columns_weight(self, half: int) -> int:
        """Return the weight of an odd half. For odd n, the left-right reflection reverses it and keeps the row set."""
        return _stands_for(reverse(half, self.n // 2), half) if self.n % 2 and self.mirrors else 1


@lru_cache(8)
def split_of(masks: Masks) -> Split:
    kept = set(kept_symmetries(masks))
    return Split(
        masks,
        upends=bool(kept & {FLIP_ROWS, HALF_TURN}),
        mirrors=FLIP_COLUMNS in kept,
        transposes=max(kept) >= TRANSPOSE,
        only_anti_transposes=kept == {0, ANTI_TRANSPOSE},
    )


def empty_board(n: int) -> Split:
    return split_of(((1 << n) - 1,) * n)


def _stands_for(own: int, twin: int) -> int:
    """Return 2, 1 or 0 as `own` is greater than, equal to or less than `twin`: the greater stands for both."""
    if own == twin:
        return 1
    return 2 if own > twin else 0


@cache
def reverse(half: int, width: int) -> int:
    return int(f"{half:0{width}b}"[::-1], 2)


def half_of(lines: int, parity: int) -> int:
    """Return the even or the odd half of a mask of rows or columns. For example, the odd half of 0b100110 is 0b101."""
    return sum((lines >> line & 1) << line // 2 for line in range(parity, lines.bit_length(), 2))


@cache
def lines_of(half: int, parity: int) -> int:
    """Return the mask of the rows or columns in an even or odd half. This undoes `half_of`."""
    return sum((half >> bit & 1) << 2 * bit + parity for bit in range(half.bit_length()))
