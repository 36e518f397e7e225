"""Connect, check the workers, run calls and show progress: the one path that every command's work takes."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import TYPE_CHECKING, Generic, TypeVar

from queens_jobs.model.records import Progress
from queens_jobs.running.health import check_cluster, check_memory
from queens_jobs.running.progress import progress_display
from queens_jobs.running.submitting import run_calls
from queens_jobs.running.worker import Marker

if TYPE_CHECKING:
    from queens_jobs.clusters.interface import Cluster, Connection

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Executor:
    connection: Connection | None  # None: calls run one after another in this process
    marker: Marker | None
    shows_progress: bool

    def run(
        self, function: Callable[[Item], Result], items: Iterable[Item], receive: Callable[[list[Result]], Progress]
    ) -> None:
        """Call `function` on each item. `receive` gets the results in any order, and is often called with none."""
        with (
            closing(self._arrivals(function, items)) as arrivals,
            progress_display(self.shows_progress, receive([])) as show,
        ):
            for results in arrivals:
                show(receive(results))

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """All the results, in the order of the items."""
        results: dict[int, Result] = {}

        def receive(arrived: list[tuple[int, Result]]) -> Progress:
            results.update(arrived)
            return Progress(len(results) / max(1, len(items)))

        self.run(partial(_with_place, function), starmap(_Placed, enumerate(items)), receive)
        return [results[place] for place in range(len(items))]

    def _arrivals(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[list[Result]]:
        if self.connection is None:
            return ([function(item)] for item in items)
        return run_calls(self.connection, function, items, self.marker)


@dataclass(frozen=True)
class _Placed(Generic[Item]):
    place: int
    item: Item

    def __str__(self) -> str:
        return f"task {self.place}"


def _with_place(function: Callable[[Item], Result], placed: _Placed[Item]) -> tuple[int, Result]:
    return placed.place, function(placed.item)


@contextmanager
def connect(cluster: Cluster | None, marker: Marker | None, progress: bool, memory: int = 0) -> Iterator[Executor]:
    """An executor whose workers have this release, see the marker, and have `memory` bytes for each thread."""
    if cluster is None:
        yield Executor(None, marker, shows_progress=False)
        return
    with cluster.connect() as connection:
        check_memory(memory, cluster.capacities(connection.client))
        check_cluster(connection.client, marker)
        yield Executor(connection, marker, progress)
