"""Counting by backtracking, with any engine."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from queens_core.engines import solver
from queens_core.puzzle import Masks
from queens_core.symmetry import orbit_size_if_least

if TYPE_CHECKING:
    from queens_core.blocks import Block


class Term(NamedTuple):
    """One addend of a count."""

    name: str  # the sum that it belongs to: "total", "orbit_8" and so on, "half_turn" or "quarter_turn"
    piece: int  # which piece of the work gave it: white's rows as a bit mask, an opening, or a task
    value: int


def _class_counts(size: int, classes: int) -> dict[str, int]:
    return {"total": size * classes, f"orbit_{size}": classes} if size and classes else {}


def block_counts(block: "Block", unique: bool) -> dict[str, int]:
    if not unique:
        return {"total": block.shape[1]}
    symmetric = block[-1][(block[-1] != 8).nonzero()].tolist()  # rare, in any block large enough to matter
    counts = _class_counts(8, block.shape[1] - len(symmetric))
    for size in set(symmetric):
        counts[f"orbit_{size}"] = symmetric.count(size)
    counts["total"] = 8 * (block.shape[1] - len(symmetric)) + sum(symmetric)
    return counts


def running_counts(n: int, regions: Iterable[Masks], unique: bool, engine: str) -> Iterator[dict[str, int]]:
    """Yield counts to be added up by name. The plain engines do this without NumPy."""
    if engine == "lanes":
        from queens_core.engines.lanes import blocks

        yield from (block_counts(block, unique) for block in blocks(n, regions, unique))
        return
    for region in regions:
        for board in solver(engine)(n, region):
            yield _class_counts(orbit_size_if_least(board), 1) if unique else {"total": 1}
