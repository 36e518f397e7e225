"""`solutions`, which yields solutions one at a time from any engine. It loads NumPy only if the engine does."""

from collections.abc import Iterable, Iterator

from queens_core.backtracking.engines import choose_engine
from queens_core.backtracking.regions import clip, search_regions
from queens_core.board_arrays import Stretch, tuples_of
from queens_core.problem import Prefix, Problem, Solution, SquareLike, make_problem


def solutions(
    n: int,
    unique: bool = False,
    *,
    queens: Iterable[SquareLike] = (),
    blocks: Iterable[SquareLike] = (),
    engine: str | None = None,
) -> Iterator[Solution]:
    """Return a lazy iterator over the solutions, in lexicographic order.

    Each solution is a tuple that gives the column of the queen in each row, counted from 0. For example, `solutions(4)`
    yields `(1, 3, 0, 2)` and then `(2, 0, 3, 1)`.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32.
    unique
        If true, yield only the lexicographically smallest solution of each symmetry class, that is, of each set of
        solutions that are rotations or reflections of each other. This cannot be combined with `queens` or `blocks`.
    queens
        Squares that must hold a queen. A square is a chess name such as "b4", or a (row, column) pair counted from 0 at
        the top left.
    blocks
        Squares that must stay empty, written in the same way.
    engine
        The search to use: "board", "flags" or "lanes". The default is "flags" for n up to 10, and "lanes" above that.
    """
    return tuples_of(stretches_from(make_problem(n, queens, blocks), unique, (), engine))


def stretches_from(problem: Problem, unique: bool, prefix: Prefix, engine: str | None) -> Iterator[Stretch]:
    """Return the solutions in order, from the first that starts with `prefix` to the very last."""
    # Skip a region in which some row has no open square, so that no kernel is loaded just to find nothing.
    regions = clip(filter(all, search_regions(problem, unique)), prefix, None)
    return choose_engine(engine, problem.n).stretches(problem.n, regions, unique)
