"""What a run has found."""

from dataclasses import dataclass, fields
from typing import Any

from queens_core.problem import Square
from queens_jobs.model import oeis
from queens_jobs.model.shards import Shard


@dataclass(frozen=True)
class Summary:
    n: int
    total: int
    unique: int | None  # symmetry classes; None where symmetry is not used
    orbits: dict[int, int] | None  # classes by size
    complete: bool  # never true of a shard
    seconds: float  # wall time, added up over resumptions
    rows: int | None  # stored solutions; None for a count
    bytes: int | None  # size of the parts; None when nothing is stored
    queens: tuple[Square, ...]
    blocks: tuple[Square, ...]
    shard: Shard | None

    @property
    def agrees_with_oeis(self) -> bool | None:
        """None where there is nothing to compare with."""
        differences = oeis_differences(self)
        return None if differences is None else not differences


def summary_fields(summary: Summary) -> dict[str, Any]:
    """To build another kind of summary with."""
    return {field.name: getattr(summary, field.name) for field in fields(Summary)}


def oeis_differences(summary: Summary) -> list[str] | None:
    comparable = summary.complete and not summary.queens and not summary.blocks
    return oeis.disagreements(summary.n, summary.total, summary.orbits) if comparable else None


def decimal(count: int | None) -> str | None:
    """Counts pass 2^53, where JSON readers begin to round numbers."""
    return None if count is None else str(count)


def summary_json(summary: Summary) -> dict[str, Any]:
    orbits = summary.orbits
    return {
        "n": summary.n,
        "total": str(summary.total),
        "unique": decimal(summary.unique),
        "orbits": None if orbits is None else {str(size): str(classes) for size, classes in orbits.items()},
        "complete": summary.complete,
        "seconds": round(summary.seconds, 3),
        "rows": decimal(summary.rows),
        "bytes": decimal(summary.bytes),
        "agrees_with_oeis": summary.agrees_with_oeis,
        "shard": summary.shard,
    }
