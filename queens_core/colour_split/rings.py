"""The rings of an empty board of even size, and their numbers as units of work. docs/algorithms.md derives them.

A ring is a row set and all its turns. A band holds the rings with one key, which keep the same cells.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from queens_core.colour_split import cost_model
from queens_core.colour_split.halves import Halves
from queens_core.colour_split.split import Split
from queens_core.colour_split.units import BaseNumbering
from queens_core.problem import EVEN, ODD

Words = NDArray[np.uint32]  # sets of lines, or halves


@dataclass(frozen=True, eq=False)
class RingBand:
    k: int  # of the larger team
    key: int
    units: range
    first_rows: Words  # by unit: the larger team's rows, before any turn
    weights: NDArray[np.int8]  # by unit: how many rings it stands for
    row_sets: int


@dataclass(frozen=True)
class RingNumbering(BaseNumbering[RingBand]):
    """Stored plans rely on the order of the units: a change to it needs a new `ORDER`."""

    ORDER = 1

    @property
    def bands(self) -> tuple[RingBand, ...]:
        return _bands(self.split.n)

    @property
    def row_sets(self) -> int:
        return sum(band.row_sets for band in self.bands)

    def band_seconds(self, squares: bool) -> list[float]:
        return [band.row_sets * step_seconds(self.split, band) for band in self.bands]


def step_seconds(split: Split, band: RingBand) -> float:
    """The cost of one of the band's row sets, by the model."""
    columns = keyed_halves(split.n // 2, band.k)
    return cost_model.ring_step_seconds(split, band.k, columns.reaching(band.key) / len(columns.members))


def turns(rows: int, n: int) -> list[int]:
    """The different row sets of a ring, each one row further down than the one before."""
    return list(dict.fromkeys((rows << turn | rows >> n - turn) & (1 << n) - 1 for turn in range(n)))


@lru_cache(32)
def keyed_halves(width: int, lines: int) -> Halves:
    """All halves with this many lines."""
    halves, keys = _halves(width, lines), _keys(width)
    halves = halves[np.argsort(~keys[halves], kind="stable")]
    return Halves(tuple(halves.tolist()), tuple(keys[halves].tolist()))


def _halves(width: int, lines: int) -> Words:
    every = np.arange(1 << width, dtype=np.uint32)
    return every[np.bitwise_count(every) == lines]


@cache
def _keys(width: int) -> Words:
    """By half."""
    return _necklaces(np.arange(1 << width, dtype=np.uint32), width).min(axis=0)


def _necklaces(words: Words, width: int) -> Words:
    """The least rotation of each word; of its reverse; of its complement; and of the reverse of that."""
    full, backwards = np.uint32((1 << width) - 1), np.zeros_like(words)
    for bit in range(width):
        backwards |= (words >> bit & 1) << width - 1 - bit
    least = turned = np.array([words, backwards, words ^ full, backwards ^ full])
    for _ in range(width - 1):
        turned = (turned << 1 | turned >> width - 1) & full
        least = np.minimum(least, turned)
    return least


def _lines(halves: Words, parity: int) -> Words:
    return np.bitwise_or.reduce([(halves >> bit & 1) << 2 * bit + parity for bit in range(16)])


@lru_cache(4)
def _bands(n: int) -> tuple[RingBand, ...]:
    found, start = [], 0
    for k in range((n + 2) // 4, n // 2 + 1):
        for key, rows, weights in _rings_by_key(n, k):
            found.append(RingBand(k, key, range(start, start + len(rows)), rows, weights, _row_sets(rows, n)))
            start += len(rows)
    return tuple(found)


def _rings_by_key(n: int, k: int) -> Iterator[tuple[int, Words, NDArray[np.int8]]]:
    """Some image of every ring has, for its odd half, the first half that has the ring's key."""
    width = n // 2
    halves = _halves(width, k)
    halves = halves[np.argsort(_necklaces(halves, width)[0], kind="stable")]  # rotations share lists, so are neighbours
    keys, even_rows = _keys(width)[halves], _lines(halves, EVEN)
    for key, first in zip(*np.unique(keys, return_index=True), strict=True):
        rows = even_rows[keys >= key] | _lines(halves[first : first + 1], ODD)
        images = np.sort(_necklaces(rows, n), axis=0)
        different = np.sort(np.unique(images[0], return_index=True)[1])
        weights = 1 + np.count_nonzero(np.diff(images[:, different], axis=0), axis=0)
        yield int(key), rows[different], weights.astype(np.int8)


def _row_sets(rows: Words, n: int) -> int:
    """In all these rings. One that comes round early has fewer than n."""
    lengths, full = np.full(len(rows), n), np.uint32((1 << n) - 1)
    for turn in reversed(range(1, n)):
        if n % turn == 0:
            lengths[(rows << turn | rows >> n - turn) & full == rows] = turn
    return int(lengths.sum())
