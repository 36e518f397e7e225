"""Name the shards of a job, and deal a plan's tasks evenly among them."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from queens_core.problem import InputError, whole_number

MAX_SHARDS = 1_000_000


class Shard(NamedTuple):
    """Which shard of a job a run is. `Shard(2, 8)` is the second of eight shards, and is printed as "2/8".

    Attributes
    ----------
    number
        The number of this shard, counted from 1.
    of
        The number of shards that the job is divided into.
    """

    number: int
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


def checked_shard(shard: Sequence[int] | None) -> Shard | None:
    if shard is None:
        return None
    if not isinstance(shard, tuple | list) or len(shard) != 2:
        raise InputError(f"shard must be a pair such as (1, 8), not {shard!r}")
    of = whole_number("the number of shards", shard[1], 1, MAX_SHARDS)
    return Shard(whole_number("the shard's number", shard[0], 1, of), of)


def deal(costs: Sequence[int], shards: int) -> list[int]:
    """Return the shard number (from 1) of each task, giving each in turn to the shard with the lowest cost so far.

    Neighbouring tasks tend to have the same error in their estimated costs, and this rule spreads them over the shards.
    """
    loads = [(0, number) for number in range(1, min(shards, len(costs)) + 1)]
    owners = []
    for cost in costs:
        load, number = loads[0]
        heapq.heapreplace(loads, (load + cost, number))
        owners.append(number)
    return owners
