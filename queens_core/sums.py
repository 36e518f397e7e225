"""The named sums that make up a count, and the terms that are added to get them.

"total" is the number of solutions. "orbit_8" is the number of symmetry classes of size 8, and likewise for the other
sizes. "half_turn" and "quarter_turn" are the numbers of solutions that a rotation by 180 or 90 degrees leaves
unchanged. Names such as "square_0_3" belong to the counts for each square, which `squares.py` explains.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

CLASS_SIZES = (8, 4, 2, 1)
Counts = Mapping[str, int]


class Term(NamedTuple):
    """A value that one piece of the work adds to one of the named sums."""

    name: str  # the sum that it belongs to
    # Identifies the piece of work. It is a row set as a bit mask, the number of an opening (the first two queens of the
    # search for symmetric solutions), or the number of a task.
    piece: int
    value: int


def add_up(terms: Iterable[Term]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for term in terms:
        counts[term.name] += term.value
    return dict(counts)


def counts_of_classes(classes: Mapping[int, int]) -> dict[str, int]:
    """Convert classes by size to named sums: {8: 11, 4: 1} gives {"total": 92, "orbit_8": 11, "orbit_4": 1}."""
    by_size = {f"orbit_{size}": found for size, found in classes.items() if found}
    return {"total": sum(size * found for size, found in classes.items()), **by_size}


def classes_in(counts: Counts) -> dict[int, int]:
    """Return the number of symmetry classes of each size that occurs, largest size first, such as {8: 11, 4: 1}."""
    return {size: found for size in CLASS_SIZES if (found := counts.get(f"orbit_{size}"))}
