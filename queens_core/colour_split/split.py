"""A board as the colour split sees it: which lines can be white, and which reductions its symmetries allow."""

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

NEVER_CUT = 1 << 16  # above every key


@dataclass(frozen=True)
class Split:
    """Get one from `split_of`. docs/algorithms.md derives the keys and the weights."""

    masks: Masks
    upends: bool  # a mirror or the half turn reverses the order of the rows
    mirrors: bool  # the left-right mirror is a symmetry
    transposes: bool  # some symmetry swaps rows and columns
    only_anti_transposes: bool

    @property
    def n(self) -> int:
        return len(self.masks)

    def width(self, parity: int) -> int:
        """The number of lines of this parity."""
        return (self.n + 1 - parity) // 2

    def squares(self, row: int, column_parity: int) -> int:
        """The row's open squares in columns of this parity, as a half."""
        return half_of(self.masks[row], column_parity)

    @property
    def swaps_halves(self) -> bool:
        """Whether a symmetry swaps the keys of a row set's two halves. Then the even key is the greater."""
        return self.upends and self.n % 2 == 0

    def row_key(self, parity: int, half: int) -> int:
        """The smaller key of a set's two halves is the same for all its mirror images."""
        width = self.n // 2
        if self.swaps_halves:
            half = reverse(half, width) if parity == ODD else half
            return min(half, half ^ (1 << width) - 1)
        if parity == EVEN:
            return NEVER_CUT
        return min(half, reverse(half, width)) if self.n % 2 else half

    def column_key(self, parity: int, half: int) -> int:
        """That of the rows which the transposing symmetry turns these columns into."""
        if not self.transposes:
            return 0
        if self.only_anti_transposes and self.n % 2 == 0:
            return self.row_key(1 - parity, reverse(half, self.n // 2))
        return self.row_key(parity, half)

    def threshold(self, odd_rows: int) -> int:
        """Columns with a key above this count twice, those at it once, and the others not at all."""
        return self.row_key(ODD, odd_rows) if self.transposes else 0

    def odd_rows_weight(self, half: int) -> int:
        """How many odd halves of rows this one stands for: 2, 1, or 0 if another stands for it."""
        if self.n % 2:
            return _stands_for(reverse(half, self.n // 2), half) if self.upends else 1
        if self.mirrors:
            return 0 if half & 1 else 2
        return 1

    def odd_columns_weight(self, half: int) -> int:
        """For odd n the left-right mirror keeps a row set as it is, so it halves the columns instead."""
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
    """Of two that a symmetry swaps, the greater stands for both."""
    if own == twin:
        return 1
    return 2 if own > twin else 0


@cache
def reverse(half: int, width: int) -> int:
    return int(f"{half:0{width}b}"[::-1], 2)


def half_of(lines: int, parity: int) -> int:
    return sum((lines >> line & 1) << line // 2 for line in range(parity, lines.bit_length(), 2))


@cache
def lines_of(half: int, parity: int) -> int:
    return sum((half >> bit & 1) << 2 * bit + parity for bit in range(half.bit_length()))
