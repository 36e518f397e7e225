"""The interface that every engine implements, and `PlainEngine`, which makes an engine from a simple generator.

A *region* is a mask for each row. Its solutions are the solutions whose queens all stand on squares that it allows. The
regions that are given to an engine must be in order: every board of one region sorts before every board of the next.
"""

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
    """A search that gives the solutions of some regions in three forms: as stretches, as arrays or as counts.

    Solutions come in lexicographic order. With `unique`, an engine gives only the smallest solution of each symmetry
    class.
    """

    @property
    def instant_up_to(self) -> int:
        """The largest n for which a whole search is too short to be worth estimating."""

    @property
    def slowness(self) -> float:
        """About how many times as long as the fastest engine this one takes."""

    def stretches(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Stretch]:
        """Yield the solutions, without orbits, as promptly as possible. A stretch is valid only until the next."""

    def arrays(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[BoardArray]:
        """Yield the solutions in arrays, in which `array[row, i]` is the column of that row's queen in solution i.

        With `unique`, `array[n, i]` is the size of the solution's symmetry class. An array may be empty. It is valid
        only until the caller asks for the next array.
        """

    def counts(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[Counts]:
        """Yield partial counts, such as {"total": 3}, which the caller adds up by name.

        With `unique`, "total" still counts all solutions of each class, and names such as "orbit_8" count the classes
        of each size.
        """


@dataclass(frozen=True)
class PlainEngine:
    """An engine built from a function that yields one solution at a time. Only the `arrays` method loads NumPy."""

    solve: Callable[[int, Masks], Iterator[Solution]]  # given n and a region, yields in lexicographic order
    slowness: float = 2000
    instant_up_to: int = 10

    def _rows(self, n: int, regions: Iterable[Masks], unique: bool) -> Iterator[tuple[int, ...]]:
        """Yield each solution of the regions as a tuple of its queens' n columns.

        With `unique`, yield only the smallest solution of each symmetry class, with the class size appended.
        """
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
