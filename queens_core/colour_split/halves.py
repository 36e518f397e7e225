"""List the halves that white's rows and columns can have, sorted by key as the symmetry reductions need them."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from queens_core.colour_split.split import Split, half_of
from queens_core.problem import BLACK, EVEN, ODD, WHITE, Masks
from queens_core.symmetry.one_board import transposed


@dataclass(frozen=True)
class Halves:
    """Halves of one parity and their keys, by descending key, so that the halves that a threshold keeps come first."""

    members: tuple[int, ...]
    keys: tuple[int, ...]

    def reaching(self, threshold: int) -> int:
        """Return how many halves have a key at or above the threshold."""
        return bisect_right(self.keys, -threshold, key=int.__neg__)

    def above(self, threshold: int) -> int:
        return bisect_left(self.keys, -threshold, key=int.__neg__)


@lru_cache(128)
def row_halves(split: Split, k: int, parity: int) -> Halves:
    """Return the even or odd halves that white's rows can have for this k, except those of weight 0."""
    halves = _possible(split.masks, k, parity)
    return _ordered({h: split.row_key(parity, h) for h in halves if parity == EVEN or split.odd_rows_weight(h)})


@lru_cache(128)
def column_halves(split: Split, k: int, parity: int) -> Halves:
    """Return the even or odd halves that white's columns can have for this k, except those of weight 0."""
    halves = _possible(_by_column(split.masks), k, parity)
    return _ordered({h: split.column_key(parity, h) for h in halves if parity == EVEN or split.odd_columns_weight(h)})


def possible_k(split: Split) -> list[int]:
    return [
        k
        for k in range(split.n // 2 + 1)
        if all(halves(split, k, parity).members for halves in (row_halves, column_halves) for parity in (EVEN, ODD))
    ]


def white_lines(n: int, k: int, parity: int) -> int:
    """Return how many rows, or columns, of this parity hold a white queen, by the parity law of docs/algorithms.md."""
    return k if parity == ODD else k + n % 2


@lru_cache(8)
def _by_column(masks: Masks) -> Masks:
    return transposed(masks)


def _possible(masks: Masks, k: int, parity: int) -> list[int]:
    """Return every even or odd half that white's rows can have for this k. For columns, pass the transposed masks.

    A row with no open black square must hold a white queen, and a row with no open white square cannot hold one.
    """
    forced, free = 0, []
    for bit, squares in enumerate(masks[parity::2]):
        if not half_of(squares, parity ^ BLACK):
            forced |= 1 << bit
        elif half_of(squares, parity ^ WHITE):
            free.append(1 << bit)
    more = white_lines(len(masks), k, parity) - forced.bit_count()
    return [forced + sum(lines) for lines in combinations(free, more)] if more >= 0 and all(masks) else []


def _ordered(keys: dict[int, int]) -> Halves:
    members = sorted(keys, key=lambda half: (-keys[half], half))
    return Halves(tuple(members), tuple(keys[half] for half in members))
