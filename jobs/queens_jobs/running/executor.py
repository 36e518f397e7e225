"""Run calls on a connected cluster, and show their progress. Without a cluster, the calls run in this process."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, starmap
from typing import TYPE_CHECKING, Generic, TypeVar

from queens_jobs.model.records import Progress
from queens_jobs.running.progress import progress_display
from queens_jobs.running.submitting import run_calls
from queens_jobs.running.worker import Marker

if TYPE_CHECKING:
    from queens_jobs.clusters.interface import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Executor:
    """Calls a function on many items, either on a Dask cluster or in this process. `Spec.connect` makes one."""

    connection: Connection | None  # if None, the calls run one after another in this process
    marker: Marker | None  # a file that a worker must be able to see before it makes a call
    shows_progress: bool
    cleanup: ExitStack  # cancels any unfinished calls when the `with` block of `connect` ends

    def arrivals(
        self, function: Callable[[Item], Result], items: Iterable[Item], progress: int | Callable[[], Progress]
    ) -> Iterator[list[Result]]:
        """Call `function` on each item, and yield lists of the results as they arrive, in any order.

        On a cluster, a list is yielded several times a second, so it is often empty. `progress` is either the number of
        items, or a function that returns the current progress.
        """
        return self.cleanup.enter_context(closing(self._arrivals(function, items, progress)))

    def results(self, function: Callable[[Item], Result], items: Iterable[Item], count: int) -> Iterator[Result]:
        """Yield the results one by one, in any order. `count`, the number of items, is used only to show progress."""
        return chain.from_iterable(self.arrivals(function, items, count))

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return list(self.in_order(function, items, len(items)))

    def in_order(self, function: Callable[[Item], Result], items: Iterable[Item], count: int = 0) -> Iterator[Result]:
        """Like `results`, but in the order of the items. A result is yielded as soon as all earlier ones have come."""
        early, next_index = {}, 0
        for index, result in self.results(partial(_with_index, function), starmap(_Indexed, enumerate(items)), count):
            early[index] = result
            while next_index in early:
                yield early.pop(next_index)
                next_index += 1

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
            for results, stall in arrivals:
                yield results
                done += len(results)
                show(measure()._replace(stall=stall))


@dataclass(frozen=True)
class _Indexed(Generic[Item]):
    """An item with its position in the input. Its `str` names the call in an error message."""

    index: int
    item: Item

    def __str__(self) -> str:
        return f"call {self.index} ({self.item})"


def _with_index(function: Callable[[Item], Result], indexed: _Indexed[Item]) -> tuple[int, Result]:
    return indexed.index, function(indexed.item)
