"""The published counts: the OEIS sequences, and the totals for larger n that others have published since.

They are only compared with computed results, and are never used as an answer.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

_BY_CLASS_SIZE = {8: "A260320", 4: "A260319", 2: "A260318"}


@cache
def _sequences() -> dict[str, Any]:
    return json.loads(Path(__file__).with_name("oeis.json").read_text(encoding="utf-8"))


def _later_total(n: int) -> dict[str, Any] | None:
    return _sequences()["later totals"].get(str(n))


def publisher(n: int) -> str:
    later = _later_total(n)
    return " and ".join(later["sources"]) if later else "OEIS"


def published(sequence: str, n: int) -> int | None:
    """Return the value for n in an OEIS sequence such as "A000170", or None if the sequence ends before n."""
    entry = _sequences()[sequence]
    index = n - entry["first_n"]
    return int(entry["terms"][index]) if index < len(entry["terms"]) else None


def disagreements(n: int, total: int, orbits: Mapping[int, int] | None) -> list[str] | None:
    """Compare counts for the empty n x n board with the published counts, and return a message for each difference.

    `orbits` is the number of symmetry classes of each size, if known. An empty list means that all counts agree. None
    means that no total has been published for this n.
    """
    later = _later_total(n)
    if later is None and published("A000170", n) is None:
        return None
    found = {"A000170": total}
    if orbits is not None:
        found["A002562"] = sum(orbits.values())
        # The OEIS lists the single solution for n=1 among the classes of size 2.
        found |= {name: orbits.get(1 if n == 1 and size == 2 else size, 0) for size, name in _BY_CLASS_SIZE.items()}
    differences = [
        f"{name} has {known:,}, not {value:,}"
        for name, value in found.items()
        if (known := published(name, n)) not in (None, value)
    ]
    if later and total != int(later["total"]):
        differences.append(f"that total is {int(later['total']):,}, not {total:,}")
    return differences
