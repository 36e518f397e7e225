"""The interface that every engine implements, and `PlainEngine`, which makes an engine from a simple generator."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from queens_core.board_arrays import BoardArray, Stretch
from queens_core.problem import Masks, Solution
from queens_core.sums import Counts, counts_of_classes
from queens_core.symmetry.one_board import orbit_size_if_least
from queens_core.util.lazy import np

_PLAIN_ARRAY_BOARDS = 16  # Arrays are small because plain Python is slow, and a caller can only stop between arrays.


class Engine(Protocol):
    """A search that gives the solutions of some regions, in lexicographic order, as stretches, arrays or counts."""

    @property
    def instant_up_to(self) -> int:
        """The largest n for which a whole search is too short to be worth estimating."""

    @property
    def slowness(self) -> float:
        """About how many times as long as the fastest engine this one takes."""

    def stretches(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Stretch]:
        """Yield the solutions, without orbits, as promptly as possible. A stretch is valid only until the next."""

    def arrays(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[BoardArray]:
        """Yield the solutions, with orbits if `unique`. An array may be empty, and is valid only until the next."""

    def counts(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Counts]:
        """Yield partial counts, which the caller adds up by name. With `unique`, "total" still counts all solutions."""


@dataclass(frozen=True)
class PlainEngine:
    """An engine built from a function that yields one solution at a time. Only the `arrays` method loads NumPy."""

    solve: Callable[[int, Masks], Iterator[Solution]]  # given n and a region, yields in lexicographic order
    slowness: float = 2000
    instant_up_to: int = 10

    def _rows(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[tuple[int, ...]]:
        """Yield each solution as a tuple of its queens' columns, followed by its orbit if `unique` is set."""
        for region in regions:
            for board in self.solve(n, region):
                if not unique:
                    yield board
                elif size := orbit_size_if_least(board):
                    yield (*board, size)

    def stretches(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Stretch]:
        return ([row[:n]] for row in self._rows(n, regions, unique))

    def arrays(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[BoardArray]:
        rows = self._rows(n, regions, unique)
        while some := list(islice(rows, _PLAIN_ARRAY_BOARDS)):
            yield np.array(some, np.int8).T

    def counts(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Counts]:
        for row in self._rows(n, regions, unique):
            yield counts_of_classes({row[n]: 1}) if unique else {"total": 1}
