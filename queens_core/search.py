"""Solutions one at a time, from any engine. Nothing here loads NumPy unless the engine does."""

from collections.abc import Iterable, Iterator

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.regions import search_regions
from queens_core.puzzle import Solution, SquareLike, make_puzzle


def solutions(
    n: int,
    unique: bool = False,
    *,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    engine: str | None = None,
) -> Iterator[Solution]:
    """Lazily yield the solutions in lexicographic order, each as the column of every row's queen.

    With `unique`, only the least of each symmetry class. `queens` and `blocks` are squares that must hold a
    queen or stay empty, as chess names or (row, column) pairs. `engine` is "board", "flags" or "lanes".
    """
    puzzle = make_puzzle(n, queens, blocks)
    regions = filter(all, search_regions(puzzle, unique))  # one with a closed row is not worth loading a kernel for
    return choose_engine(engine, puzzle.n).solutions(puzzle.n, regions, unique)
