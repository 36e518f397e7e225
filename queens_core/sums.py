"""Counts are sums, kept by name: "total", "orbit_8" and so on, "half_turn" and "quarter_turn"."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

CLASS_SIZES = (8, 4, 2, 1)
Counts = Mapping[str, int]


class Term(NamedTuple):
    """One addend of a count."""

    name: str  # the sum that it belongs to
    piece: int  # which piece of the work gave it: white's rows as a bit mask, an opening, or a task
    value: int


def add_up(terms: Iterable[Term]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for term in terms:
        counts[term.name] += term.value
    return dict(counts)


def counts_of_classes(classes: Mapping[int, int]) -> dict[str, int]:
    """From the number of classes of each size."""
    by_size = {f"orbit_{size}": found for size, found in classes.items() if found}
    return {"total": sum(size * found for size, found in classes.items()), **by_size}


def classes_in(counts: Counts) -> dict[int, int]:
    """The number of classes of each size that has any, largest size first."""
    return {size: found for size in CLASS_SIZES if (found := counts.get(f"orbit_{size}"))}
