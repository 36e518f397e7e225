"""Connect, check the workers, run calls and show progress: the one path that every command's work takes."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, starmap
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
    cleanup: ExitStack  # cancels the calls of a loop that ends early

    def arrivals(
        self, function: Callable[[Item], Result], items: Iterable[Item], progress: int | Callable[[], Progress]
    ) -> Iterator[list[Result]]:
        """Call `function` on each item, and yield the results in any order: many times a second, so often none.

        `progress` is the number of items, or else tells how far the work is.
        """
        return self.cleanup.enter_context(closing(self._arrivals(function, items, progress)))

    def results(self, function: Callable[[Item], Result], items: Iterable[Item], count: int) -> Iterator[Result]:
        """One for each of the `count` items, in any order."""
        return chain.from_iterable(self.arrivals(function, items, count))

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """All the results, in the order of the items."""
        return list(self.in_order(function, items, len(items)))

    def in_order(self, function: Callable[[Item], Result], items: Iterable[Item], count: int = 0) -> Iterator[Result]:
        """The results in the order of the items, each as soon as it can be given. `count` is for the progress."""
        early, due = {}, 0
        for index, result in self.results(partial(_with_index, function), starmap(_Indexed, enumerate(items)), count):
            early[index] = result
            while due in early:
                yield early.pop(due)
                due += 1

    def _arrivals(
        self, function: Callable[[Item], Result], items: Iterable[Item], progress: int | Callable[[], Progress]
    ) -> Generator[list[Result]]:
        if self.connection is None:
            yield from ([function(item)] for item in items)
            return
        done = 0
        measure = progress if callable(progress) else lambda: Progress(done / max(1, progress))
        with (
            closing(run_calls(self.connection, function, items, self.marker)) as arrivals,
            progress_display(self.shows_progress, measure()) as show,
        ):
            for results in arrivals:
                yield results
                done += len(results)
                show(measure())


@dataclass(frozen=True)
class _Indexed(Generic[Item]):
    index: int
    item: Item

    def __str__(self) -> str:
        return f"call {self.index} ({self.item})"


def _with_index(function: Callable[[Item], Result], indexed: _Indexed[Item]) -> tuple[int, Result]:
    return indexed.index, function(indexed.item)


@contextmanager
def connect(cluster: Cluster | None, marker: Marker | None, progress: bool, memory: int = 0) -> Iterator[Executor]:
    """An executor whose workers have this release, see the marker, and have `memory` bytes for each thread."""
    if cluster is None:
        yield Executor(None, marker, False, ExitStack())
        return
    with cluster.connect() as connection, ExitStack() as cleanup:
        check_memory(memory, cluster.capacities(connection.client))
        check_cluster(connection.client, marker)
        yield Executor(connection, marker, progress, cleanup)
