"""`Summary`, the basic result of a job, and its conversion to JSON."""

from dataclasses import dataclass, fields
from typing import Any

from queens_core.problem import Square
from queens_jobs.model import oeis
from queens_jobs.model.shards import Shard


@dataclass(frozen=True)
class Summary:
    """The counts that a job has found. `count` and `enumerate_solutions` return a summary.

    Attributes
    ----------
    n
        The size of the board.
    total
        The number of solutions. If `complete` is false, it covers only the tasks that are done.
    unique
        The number of symmetry classes, that is, of solutions up to rotation and reflection. It is None if the job does
        not use symmetry, as with `all_solutions`, placed queens or blocked squares. A count by colour split or by rings
        also gives None until it is complete. Statistics of stored boards have the number even with `all_solutions`.
    orbits
        The number of symmetry classes of each size, such as `{8: 11, 4: 1}` for n=8. It is None when `unique` is None.
    complete
        Whether the counts cover the whole job. This is never true for a single shard.
    seconds
        The wall time from the start of the first task's work to the end of the last task, added up over all the times
        that the run was resumed. It does not include starting up or loading the kernels.
    rows
        The number of boards that are stored, or None for a count.
    bytes
        The total size of the run's Parquet files, or None if nothing is stored.
    queens
        The placed queens, as (row, column) pairs counted from 0.
    blocks
        The blocked squares, as (row, column) pairs counted from 0.
    shard
        The pair `(i, k)` if the run is shard i of k, and otherwise None.
    agrees_with_oeis
        Whether the counts match the published counts, which go on past the OEIS to n=29. It is None if there is nothing
        to compare: the result is incomplete, the board has placed queens or blocked squares, or no total is published
        for n.
    """

    n: int
    total: int
    unique: int | None
    orbits: dict[int, int] | None
    complete: bool
    seconds: float
    rows: int | None
    bytes: int | None
    queens: tuple[Square, ...]
    blocks: tuple[Square, ...]
    shard: Shard | None

    @property
    def agrees_with_oeis(self) -> bool | None:
        """Whether the counts match the published counts, or None if there is nothing to compare them with."""
        differences = oeis_differences(self)
        return None if differences is None else not differences


def summary_fields(summary: Summary) -> dict[str, Any]:
    """Return the fields of `Summary` as keyword arguments, for constructing a subclass such as `Status`."""
    return {field.name: getattr(summary, field.name) for field in fields(Summary)}


def oeis_differences(summary: Summary) -> list[str] | None:
    """Return a message for each count that differs from the published one, or None if no comparison is possible."""
    comparable = summary.complete and not summary.queens and not summary.blocks
    return oeis.disagreements(summary.n, summary.total, summary.orbits) if comparable else None


def decimal(count: int | None) -> str | None:
    """Return a count as a decimal string for JSON, because readers of JSON may round numbers above 2^53."""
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
