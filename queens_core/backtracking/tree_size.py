"""Estimating the size of a search tree without searching it, by stochastic enumeration.

A fixed-size population of partial boards moves down the tree, one row at a time. When the boards have more children
than the population has room for, evenly spaced children are kept to represent them all. So each level of the tree gets
an even sample, in lexicographic order, and a small tree is measured exactly. The choices use a fixed seed and integer
arithmetic, so they are the same on every machine.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from queens_core.backtracking.regions import turned
from queens_core.problem import Masks
from queens_core.symmetry.one_board import orbit_size_if_least
from queens_core.util.lazy import np

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SEED = 1848
_TIE_SAMPLE = 2000  # the most solutions that are tested for being the smallest of their class


@dataclass(frozen=True)
class Level:
    nodes: float  # the estimated number of partial boards with this many rows
    prefixes: NDArray[np.int8]  # the sample: prefixes[i, row] is the column of that row's queen on partial board i

    @property
    def exact(self) -> bool:
        """Whether the sample holds every partial board of the level."""
        return self.nodes == len(self.prefixes)


def sample_levels(n: int, regions: Sequence[Masks], population: int) -> Iterator[Level]:
    """Yield a `Level` for each depth of the tree, from 1 row to n rows, with at most `population` sampled boards.

    A partial board that lies in several regions is counted once for each region.
    """
    draw = random.Random(_SEED)
    allowed = np.array(regions, np.uint32).reshape(-1, n)
    region = np.arange(len(regions), dtype=np.int16)
    columns: NDArray[Any] = np.zeros(len(regions), np.uint32)
    left = right = columns
    prefixes = np.zeros((len(regions), 0), np.int8)
    weight = 1.0
    for row in range(n):
        free = allowed[region, row] & ~(columns | left | right)
        counts = np.bitwise_count(free).astype(np.int64)
        ends, children = np.cumsum(counts), int(counts.sum())
        chosen = np.arange(min(children, population))
        if children > population:
            chosen = (chosen * children + draw.randrange(children)) // population
            weight *= children / population
        parent = np.searchsorted(ends, chosen, side="right")
        queen = _nth_bit(free[parent], chosen - (ends - counts)[parent])
        region, columns = region[parent], columns[parent] | queen
        left, right = (left[parent] | queen) << 1, (right[parent] | queen) >> 1
        prefixes = np.column_stack([prefixes[parent], np.bitwise_count(queen - 1).astype(np.int8)])
        yield Level(weight * len(chosen), prefixes)


def _nth_bit(masks: NDArray[np.uint32], ranks: NDArray[np.int64]) -> NDArray[np.uint32]:
    """Return the set bit of each masks[i] that has ranks[i] set bits below it, as a mask. This modifies `masks`."""
    pending, skipped = np.flatnonzero(ranks), 0
    while len(pending):
        masks[pending] &= masks[pending] - 1
        skipped += 1
        pending = pending[ranks[pending] > skipped]
    return masks & ~(masks - 1)


@dataclass(frozen=True)
class TreeSize:
    nodes: tuple[float, ...]  # the estimated number of partial boards at each depth, from 1 row to n rows
    solutions: float  # the estimated number of solutions, or of symmetry classes if `unique` was set


def estimate_tree(n: int, regions: Sequence[Masks], unique: bool, population: int) -> TreeSize:
    """Estimate the regions' search tree from at most `population` boards a level. `unique` affects only `solutions`."""
    nodes = []
    for level in sample_levels(n, regions, population):
        nodes.append(level.nodes)
    share = 1.0
    if unique and level.nodes:
        boards = level.prefixes[:: -(-len(level.prefixes) // _TIE_SAMPLE)].tolist()
        share = sum(orbit_size_if_least(tuple(board)) > 0 for board in boards) / len(boards)
    return TreeSize(tuple(nodes), nodes[-1] * share)


def cheapest_side(region: Masks) -> int:
    """Return the side from which a search of the region has the smallest estimated tree."""
    return min(range(4), key=lambda side: sum(estimate_tree(len(region), [turned(region, side)], False, 4000).nodes))
