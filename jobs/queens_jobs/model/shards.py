"""A shard is an even share of a plan's tasks, run into a folder of its own."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from queens_core.problem import InputError, whole_number

MAX_SHARDS = 1_000_000


class Shard(NamedTuple):
    number: int  # from 1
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
    """The shard of each task. Each in turn goes to the shard that has least so far.

    Neighbouring tasks share the error of their estimates, and this spreads them over the shards.
    """
    loads = [(0, number) for number in range(1, min(shards, len(costs)) + 1)]
    owners = []
    for cost in costs:
        load, number = loads[0]
        heapq.heapreplace(loads, (load + cost, number))
        owners.append(number)
    return owners
