"""`puzzles` and `score`: make data sets of completion puzzles for machine learning, and score answers to them."""

from __future__ import annotations

from contextlib import closing
from numbers import Real
from typing import TYPE_CHECKING, Any, BinaryIO

from queens_core.problem import MAX_N, InputError, whole_number
from queens_jobs.api.sampling import chosen_seed
from queens_jobs.model.options import MAX_PUZZLES, Location, require_file_for_format
from queens_jobs.model.results import Score
from queens_jobs.running.spec import Spec
from queens_jobs.storage.input_files import refuse_to_replace

if TYPE_CHECKING:
    import pyarrow as pa
    from distributed import Client


def puzzles(
    n: int,
    k: int = 1,
    seed: int | None = None,
    client: Client | None = None,
    *,
    cluster: Location | None = None,
    givens: int | None = None,
    test_share: float = 0,
    prompt: bool = False,
    to: Location | BinaryIO | None = None,
    format: str | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> pa.Table | None:
    """Make k different completion puzzles. Return them as a pyarrow table, or write them to `to` and return None.

    A puzzle is a board with some queens already placed, which a solver must complete. The table has the columns `id`,
    `puzzle`, `solution`, `completions`, `effort` and `split`. `puzzle` lists the column of each board row's queen, with
    -1 for an empty row, and `solution` is the solution that it was made from. `completions` is the number of solutions
    that keep the puzzle's queens, and `effort` is the number of queens that a plain search places to find them all.

    Raise InputError if k different puzzles cannot be found, or if counting their completions would take too long.

    Parameters
    ----------
    n
        The size of the board, from 1 to 32.
    k
        The number of puzzles, up to 20,000,000. With the same seed, a larger set begins with the smaller set.
    seed
        The same seed gives the same result, wherever the work runs. By default a new seed is chosen and logged.
    client
        A Dask `Client` to do the work, which is left open. By default this machine does the work.
    cluster
        The path of a cluster file, which describes where to do the work instead.
    workers
        The number of local cores, by default all, or of a batch cluster's jobs. It cannot be combined with `client`.
    givens
        The number of queens placed in each puzzle, which may then have any number of completions. By default each
        puzzle has exactly one completion, and would have more if any queen were removed.
    test_share
        The approximate fraction of the puzzles, from 0 to 1, whose `split` is "test" instead of "train". No rotation or
        reflection of a test puzzle, or of its solution, appears in the training data.
    prompt
        Whether to add the column `prompt`, which asks a language model to solve the puzzle.
    to
        A path, or a file opened in binary mode, to stream the table to.
    format
        The format for `to`: "parquet", "jsonl", "json" or "csv". By default the path's extension decides, or else the
        format is "csv".
    progress
        Whether to show progress on stderr.
    """
    refuse_to_replace(to, cluster)
    spec = Spec.of(client, cluster, workers, progress)
    return puzzle_table(n, k, seed, givens, test_share, prompt, to, format, spec)


def puzzle_table(
    n: int,
    k: int,
    seed: int | None,
    givens: int | None,
    test_share: float,
    prompt: bool,
    to: Location | BinaryIO | None,
    format: str | None,
    spec: Spec,
) -> pa.Table | None:
    import pyarrow as pa

    from queens_jobs.puzzle_sets.files import write_table
    from queens_jobs.puzzle_sets.making import Recipe, make_puzzles
    from queens_jobs.storage.output_files import destination

    n, k = whole_number("N", n, 1, MAX_N), whole_number("k", k, 0, MAX_PUZZLES)
    givens = None if givens is None else whole_number("givens", givens, 0, n)
    if not (isinstance(test_share, Real) and 0 <= float(test_share) <= 1):
        raise InputError(f"the test share must be a number from 0 to 1, not {test_share!r}")
    require_file_for_format(to, format)
    recipe = Recipe(n, chosen_seed(seed), givens, float(test_share), bool(prompt))
    with closing(make_puzzles(recipe, k, spec)) as batches:
        if to is None:
            return pa.Table.from_batches(batches, recipe.schema)
        with destination(to, format) as (sink, form):
            write_table(recipe.schema, batches, sink, form)
    return None


def score(puzzles: Any, answers: Any) -> Score:
    """Score a solver's answers to a set of puzzles.

    The result's `accuracy` is the fraction of the answered puzzles whose first answer is right. Its `coverage` is the
    mean fraction of an answered puzzle's completions that its answers found. Its `details` is a pyarrow table with a
    row for each answer: the `id`, the `board` that was read, the `verdict` ("right" or the name of the error), and
    `found_by`, which says how the board was found in the answer.

    Parameters
    ----------
    puzzles
        The data set that `puzzles` made, as a path, a file opened in binary mode, or a pyarrow or pandas table.
    answers
        A table with the columns `id` and `answer`, in any of the same forms. An answer is a list of columns, a list of
        n² cells, or text such as a language model's reply.
    """
    from queens_jobs.puzzle_sets.scoring import score_answers

    return score_answers(puzzles, answers)


def score_with_details(puzzles: Any, answers: Any, to: Location) -> Score:
    """Score answers, and write the details to `to`. The file is opened first, so that a bad name costs no work."""
    from queens_jobs.puzzle_sets.files import without_formulas, write_table
    from queens_jobs.storage.output_files import destination

    with destination(to, None) as (sink, form):
        result = score(puzzles, answers)
        details = result.details
        if form == "csv":
            details = details.set_column(0, "id", without_formulas(details["id"]))
        write_table(details.schema, details.to_batches(), sink, form)
    return result
