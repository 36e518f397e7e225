"""List the rings of an empty board of even size, and number them as units of work. docs/algorithms.md derives them.

To shift (or "turn") a row set is to move every row down by one, and the last row to row 0. A ring is a row set together
with all its shifts, and each ring is one unit. A band holds the rings that have the same k and the same key, and so
need the same cells of the tables. A ring's key is the smaller of the keys of its even half and its odd half.

A shift swaps the colours of the teams, so a row set is given here as the rows of the larger team, whichever colour that
is. If the teams are of equal size, the one that is white before any shift is called the larger.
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

Words = NDArray[np.uint32]  # masks of rows, or halves


@dataclass(frozen=True, eq=False)
class RingBand:
    k: int  # the number of the larger team's queens in odd rows
    key: int
    units: range
    first_rows: Words  # for each unit, the larger team's rows before any shift
    weights: NDArray[np.int8]  # for each unit, how many rings it stands for by symmetry
    row_sets: int  # the number of row sets in all the band's rings


@dataclass(frozen=True)
class RingNumbering(BaseNumbering[RingBand]):
    """Stored plans rely on the order of these units, so a change to the order needs a new value of `ORDER`."""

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
    columns = keyed_halves(split.n // 2, band.k)
    return cost_model.ring_step_seconds(split, band.k, columns.reaching(band.key) / len(columns.members))


def turns(rows: int, n: int) -> list[int]:
    """Return the distinct cyclic shifts of a mask of n rows, from `rows` on, each one row lower than the one before."""
    return list(dict.fromkeys((rows << turn | rows >> n - turn) & (1 << n) - 1 for turn in range(n)))


@lru_cache(32)
def keyed_halves(width: int, lines: int) -> Halves:
    """Return all halves of `width` bits that have `lines` bits set, with the keys that `_keys` gives them."""
    halves, keys = _halves(width, lines), _keys(width)
    halves = halves[np.argsort(~keys[halves], kind="stable")]
    return Halves(tuple(halves.tolist()), tuple(keys[halves].tolist()))


def _halves(width: int, lines: int) -> Words:
    every = np.arange(1 << width, dtype=np.uint32)
    return every[np.bitwise_count(every) == lines]


@cache
def _keys(width: int) -> Words:
    """Return the key of every half, indexed by the half: its least value under shifts, reversal and complement."""
    return _necklaces(np.arange(1 << width, dtype=np.uint32), width).min(axis=0)


def _necklaces(words: Words, width: int) -> Words:
    """Return the least cyclic shifts of the words, their reverses, their complements and their reversed complements."""
    full, backwards = np.uint32((1 << width) - 1), np.zeros_like(words)
    for bit in range(width):
        backwards |= (words >> bit & 1) << width - 1 - bit
    least = turned = np.array([words, backwards, words ^ full, backwards ^ full])
    for _ in range(width - 1):
        turned = (turned << 1 | turned >> width - 1) & full
        least = np.minimum(least, turned)
    return least


def _lines(halves: Words, parity: int) -> Words:
    """Do what `split.lines_of` does, for an array of halves."""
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
    """Yield (key, first row sets, weights) by ascending key. The arrays have one element for each ring of that key.

    One ring is counted for itself, its reverse, its complement and the reverse of its complement. One of those four
    always has a row set whose odd half is the first half with the ring's key. So only that odd half is tried, with
    every even half whose key is at least as large. A ring's weight is how many of the four are different rings.
    """
    width = n // 2
    halves = _halves(width, k)
    # Halves that are cyclic shifts of each other need the same lists of placements, so they are made neighbours.
    halves = halves[np.argsort(_necklaces(halves, width)[0], kind="stable")]
    keys, even_rows = _keys(width)[halves], _lines(halves, EVEN)
    for key, first in zip(*np.unique(keys, return_index=True), strict=True):
        rows = even_rows[keys >= key] | _lines(halves[first : first + 1], ODD)
        images = np.sort(_necklaces(rows, n), axis=0)
        different = np.sort(np.unique(images[0], return_index=True)[1])
        weights = 1 + np.count_nonzero(np.diff(images[:, different], axis=0), axis=0)
        yield int(key), rows[different], weights.astype(np.int8)


def _row_sets(rows: Words, n: int) -> int:
    """Return the number of row sets in the rings that begin with these masks. A periodic ring has fewer than n."""
    lengths, full = np.full(len(rows), n), np.uint32((1 << n) - 1)
    for turn in reversed(range(1, n)):
        if n % turn == 0:
            lengths[(rows << turn | rows >> n - turn) & full == rows] = turn
    return int(lengths.sum())
