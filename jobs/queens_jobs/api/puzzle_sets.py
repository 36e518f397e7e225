"""`puzzles` and `score`: data sets for solvers that learn."""

from __future__ import annotations

from contextlib import closing
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, BinaryIO

from queens_core.problem import MAX_N, InputError, whole_number
from queens_jobs.api.cluster_args import ClientOrFlags, checked_workers, cluster_unless_quick
from queens_jobs.api.sampling import chosen_seed
from queens_jobs.model.options import MAX_PUZZLES, Location
from queens_jobs.model.results import Score

if TYPE_CHECKING:
    import pyarrow as pa


def puzzles(
    n: int,
    k: int = 1,
    seed: int | None = None,
    client: ClientOrFlags = None,
    *,
    givens: int | None = None,
    test_share: float = 0,
    prompt: bool = False,
    to: Location | BinaryIO | None = None,
    format: str | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> pa.Table | None:
    """Make different completion puzzles, as a table of id, puzzle, solution, completions, effort and split.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32.
    k
        How many, up to 20 million. A larger set begins with the smaller one.
    seed
        The same seed gives the same result, wherever the work runs. By default a new one is logged.
    client, workers
        A Dask `Client`, which is left open; or else the number of local cores, by default all.
    givens
        The queens in each puzzle. By default it has one completion, and no queen to spare.
    test_share
        About this share, from 0 to 1, is marked "test". No rotation or reflection of a test row's puzzle or
        solution is in a row that is marked "train".
    prompt
        Add the column prompt, which asks a language model to solve the puzzle.
    to, format
        Stream the table to a path or a file open for bytes, as "parquet", "jsonl", "json" or "csv", and return None.
    progress
        Show progress on stderr.
    """
    import pyarrow as pa

    from queens_jobs.puzzle_sets.files import write_table
    from queens_jobs.puzzle_sets.making import Recipe, make_puzzles
    from queens_jobs.sampling.trials import ClusterChoice
    from queens_jobs.storage.output_files import destination

    n, k = whole_number("N", n, 1, MAX_N), whole_number("k", k, 0, MAX_PUZZLES)
    givens = None if givens is None else whole_number("givens", givens, 0, n)
    if not (isinstance(test_share, Real) and 0 <= float(test_share) <= 1):
        raise InputError(f"the test share must be a number from 0 to 1, not {test_share!r}")
    if to is None and format is not None:
        raise InputError("format is that of a file, so it goes with to")
    choice = ClusterChoice(partial(cluster_unless_quick, client, checked_workers(workers)), progress)
    recipe = Recipe(n, chosen_seed(seed), givens, float(test_share), bool(prompt))
    with closing(make_puzzles(recipe, k, choice)) as batches:
        if to is None:
            return pa.Table.from_batches(batches, recipe.schema)
        with destination(to, format) as (sink, form):
            write_table(recipe.schema, batches, sink, form)
    return None


def score(puzzles: Any, answers: Any) -> Score:
    """Score answers to puzzles. The result has `accuracy` and `coverage`, each from 0 to 1.

    Its `details` is a pyarrow table with a row for each answer, and the columns id, board, verdict and found_by.

    Parameters
    ----------
    puzzles
        What `puzzles` made: a path, a file open for bytes, or a table of pyarrow or pandas.
    answers
        The same, with the columns id and answer. An answer is a list of columns, n² cells, or a text.
    """
    from queens_jobs.puzzle_sets.scoring import score_answers

    return score_answers(puzzles, answers)


def score_with_details(puzzles: Any, answers: Any, to: Location) -> Score:
    """Score answers, and write the details to a file. The file is opened first, so that a bad name costs no work."""
    from queens_jobs.puzzle_sets.files import without_formulas, write_table
    from queens_jobs.storage.output_files import destination

    with destination(to, None) as (sink, form):
        result = score(puzzles, answers)
        details = result.details
        if form == "csv":
            details = details.set_column(0, "id", without_formulas(details["id"]))
        write_table(details.schema, details.to_batches(), sink, form)
    return result
