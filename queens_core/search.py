"""Solutions one at a time, from any engine. Nothing here loads NumPy unless the engine does."""

from collections.abc import Iterable, Iterator

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.regions import search_regions
from queens_core.problem import Solution, SquareLike, make_problem


def solutions(
    n: int,
    unique: bool = False,
    *,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    engine: str | None = None,
) -> Iterator[Solution]:
    """Lazily yield the solutions in lexicographic order, each as the column of every row's queen.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32.
    unique
        Yield only the least solution of each symmetry class.
    queens, blocks
        Squares that must hold a queen, or stay empty: each a name such as "b4", or a (row, column) pair from 0.
    engine
        "board", "flags" or "lanes"; by default the fastest.
    """
    problem = make_problem(n, queens, blocks)
    regions = filter(all, search_regions(problem, unique))  # one with a closed row is not worth loading a kernel for
    return choose_engine(engine, problem.n).solutions(problem.n, regions, unique)
