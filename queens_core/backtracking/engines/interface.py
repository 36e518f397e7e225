"""What an engine answers, and the whole engine for a search that finds one board at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from queens_core._util.lazy import np
from queens_core.board_arrays import BoardArray
from queens_core.problem import Masks, Solution
from queens_core.sums import Counts, counts_of_classes
from queens_core.symmetry.one_board import orbit_size_if_least

_PLAIN_ARRAY_BOARDS = 16  # plain Python is slow, and a caller can only stop between arrays


class Engine(Protocol):
    """Three views of the solutions of some regions, in lexicographic order: with `unique`, the least of each class."""

    @property
    def quick_up_to(self) -> int:
        """Up to this n, a whole search ends before a cluster would have started."""

    def solutions(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Solution]: ...

    def arrays(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[BoardArray]:
        """An array may be empty, and is valid until the next is asked for."""

    def counts(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Counts]:
        """To be added up by name."""


@dataclass(frozen=True)
class PlainEngine:
    """Only `arrays` loads NumPy."""

    solve: Callable[[int, Masks], Iterator[Solution]]  # in lexicographic order
    quick_up_to: int = 10

    def _rows(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[tuple[int, ...]]:
        """Each board, followed by its orbit if `unique`."""
        for region in regions:
            for board in self.solve(n, region):
                if not unique:
                    yield board
                elif size := orbit_size_if_least(board):
                    yield (*board, size)

    def solutions(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Solution]:
        return (row[:n] for row in self._rows(n, regions, unique))

    def arrays(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[BoardArray]:
        rows = self._rows(n, regions, unique)
        while some := list(islice(rows, _PLAIN_ARRAY_BOARDS)):
            yield np.array(some, np.int8).T

    def counts(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Counts]:
        for row in self._rows(n, regions, unique):
            yield counts_of_classes({row[n]: 1}) if unique else {"total": 1}
