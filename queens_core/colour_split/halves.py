"""The sets of lines that white can hold, in the order that the symmetry reductions need."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cache
from itertools import combinations

NEVER_CUT = 1 << 16  # above every key


@dataclass(frozen=True)
class Halves:
    """Sets of even lines, or of odd lines, by falling key: those that a threshold keeps come first."""

    width: int
    members: tuple[int, ...]
    keys: tuple[int, ...]

    def reaching(self, threshold: int) -> int:
        return bisect_right(self.keys, -threshold, key=int.__neg__)

    def above(self, threshold: int) -> int:
        return bisect_left(self.keys, -threshold, key=int.__neg__)


def reverse(half: int, width: int) -> int:
    return sum(1 << width - 1 - line for line in range(width) if half >> line & 1)


@cache
def odd_key(n: int, half: int) -> int:
    """With `even_key`: the smaller key of a set's two halves is the same for all its mirror images."""
    mirrored = reverse(half, n // 2)
    return min(half, mirrored) if n % 2 else even_key(n, mirrored)


def even_key(n: int, half: int) -> int:
    return NEVER_CUT if n % 2 else min(half, half ^ (1 << n // 2) - 1)


def _stands_for(own: int, twin: int) -> int:
    """Of two that a symmetry swaps, the greater stands for both."""
    if own == twin:
        return 1
    return 2 if own > twin else 0


@cache
def mirror_weight(n: int, odd_half: int) -> int:
    """How many odd halves this one stands for under a mirror: 2, 1, or 0 if another stands for it."""
    mirrored = reverse(odd_half, n // 2)
    if n % 2:
        return _stands_for(mirrored, odd_half)
    return 2 if mirrored == odd_key(n, odd_half) else 0


def _ordered(width: int, keys: dict[int, int]) -> Halves:
    members = sorted(keys, key=lambda half: (-keys[half], half))
    return Halves(width, tuple(members), tuple(keys[half] for half in members))


def _subsets(width: int, size: int) -> list[int]:
    return [sum(1 << line for line in lines) for lines in combinations(range(width), size)]


@cache
def even_halves(n: int, k: int) -> Halves:
    """White's possible even rows, and likewise its even columns. The parity law fixes how many it holds."""
    width = n - n // 2
    return _ordered(width, {half: even_key(n, half) for half in _subsets(width, k + n % 2)})


@cache
def odd_halves(n: int, k: int, mirrored: bool) -> Halves:
    """White's possible odd rows or columns. With `mirrored`, only those that stand for their mirror images."""
    halves = [half for half in _subsets(n // 2, k) if not mirrored or mirror_weight(n, half)]
    return _ordered(n // 2, {half: odd_key(n, half) for half in halves})


def odd_columns(n: int, k: int) -> Halves:
    """For odd n the left-right mirror keeps a row set as it is, so it halves the columns instead."""
    return odd_halves(n, k, mirrored=n % 2 == 1)


def row_weight(n: int, even_rows: int, odd_rows: int) -> int:
    """How many row sets this one stands for under the mirrors."""
    if n % 2:
        return mirror_weight(n, odd_rows)
    even, odd = even_key(n, even_rows), odd_key(n, odd_rows)  # the half turn swaps these
    return mirror_weight(n, odd_rows) * _stands_for(even, odd)


def lines(half: int, parity: int) -> list[int]:
    return [2 * bit + parity for bit in range(half.bit_length()) if half >> bit & 1]
