"""Measuring a search tree without walking it, by stochastic enumeration.

A population of partial boards goes down the tree a row at a time. When its children outnumber it, evenly
spaced ones stand for them all. So each level is an even sample, in lexicographic order, and a small tree is
measured exactly. The choices are seeded and in integers, so they are the same on every machine.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from queens_core._util.lazy import np
from queens_core.backtracking.regions import turned
from queens_core.problem import Masks
from queens_core.symmetry.one_board import orbit_size_if_least

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SEED = 1848
_TIE_SAMPLE = 2000


@dataclass(frozen=True)
class Level:
    nodes: float  # the estimated number of partial boards with this many rows
    prefixes: NDArray[np.int8]  # a sample of them, one a row

    @property
    def exact(self) -> bool:
        return self.nodes == len(self.prefixes)


def sample_levels(n: int, regions: Sequence[Masks], population: int) -> Iterator[Level]:
    """Yield the levels with 1 to n rows. Regions that share leading rows each have their own copy of them."""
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
    pending, skipped = np.flatnonzero(ranks), 0
    while len(pending):
        masks[pending] &= masks[pending] - 1
        skipped += 1
        pending = pending[ranks[pending] > skipped]
    return masks & ~(masks - 1)


@dataclass(frozen=True)
class TreeSize:
    nodes: tuple[float, ...]  # by level, from one row to n
    solutions: float  # with symmetry, classes


def estimate_tree(n: int, regions: Sequence[Masks], unique: bool, population: int) -> TreeSize:
    nodes = []
    for level in sample_levels(n, regions, population):
        nodes.append(level.nodes)
    share = 1.0
    if unique and level.nodes:
        boards = level.prefixes[:: -(-len(level.prefixes) // _TIE_SAMPLE)].tolist()
        share = sum(orbit_size_if_least(tuple(board)) > 0 for board in boards) / len(boards)
    return TreeSize(tuple(nodes), nodes[-1] * share)


def cheapest_side(region: Masks) -> int:
    """The side of the board from which the region's tree is smallest; see `regions.turned`."""
    return min(range(4), key=lambda side: sum(estimate_tree(len(region), [turned(region, side)], False, 4000).nodes))
