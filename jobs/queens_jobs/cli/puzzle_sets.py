"""`queens puzzles` and `queens score`: make data sets of completion puzzles, and score answers to them."""

import sys
from typing import Any

import click

from queens_core.problem import InputError
from queens_jobs.api import puzzle_sets
from queens_jobs.cli import options
from queens_jobs.cli.help_pages import Command
from queens_jobs.cli.streams import sink_for, until_unread
from queens_jobs.formats.quantities import counted
from queens_jobs.formats.summaries import table
from queens_jobs.model.options import TABLE_FORMATS
from queens_jobs.model.summary import decimal
from queens_jobs.storage.input_files import refuse_to_replace


@click.command(
    cls=options.SizedCommand,
    short_help="Make a data set of boards to complete.",
    examples="""
        # Make 100 puzzles, and mark about a fifth of them as test data.
        queens puzzles 10 -k 100 --seed 1 --test-share 0.2 --to puzzles.parquet
        # Print three puzzles that each have four queens placed.
        queens puzzles 8 -k 3 --givens 4
    """,
)
@click.argument("size", metavar="N")
@click.option("-k", "k", type=int, default=1, metavar="K", help="Make K puzzles. The default is 1.")
@click.option("--seed", type=int, metavar="S", help="Seed the random choices. The same seed makes the same file.")
@click.option(
    "--givens",
    type=int,
    metavar="G",
    help="Place G queens in each puzzle, which may then have any number of completions.",
)
@click.option(
    "--test-share",
    type=float,
    default=0,
    metavar="F",
    help="Mark about this fraction of the puzzles, from 0 to 1, as test data. The default is 0.",
)
@click.option("--prompt", is_flag=True, help="Add a column that asks a language model to solve each puzzle.")
@click.option("--to", metavar="FILE", help="Write the puzzles to this file instead of stdout.")
@click.option(
    "--format",
    type=click.Choice(TABLE_FORMATS),
    help="Write this format. By default the extension of the --to file decides, or else the format is csv.",
)
@options.with_cluster
@until_unread()
def puzzles(size: str, to: str | None, **flags: Any) -> None:
    """Make K different puzzles for an N x N board. A puzzle is a board with some queens placed, to be completed.

    Each puzzle is made from a uniformly random solution. By default a puzzle has exactly one completion, and would have
    more if any queen were removed.
    """
    puzzle_sets.puzzle_table(options.parse_size(size), to=sink_for(to, flags["format"]), **flags)


@click.command(
    cls=Command,
    short_help="Score a solver's answers to a set of puzzles.",
    examples="""
        # Score a file with lines such as {"id": 0, "answer": [0, 2, 5, 7, 9, 4, 8, 1, 3, 6]}.
        queens score puzzles.parquet answers.jsonl
        # Also write the verdict on each answer.
        queens score puzzles.parquet answers.jsonl --details verdicts.csv
    """,
)
@click.argument("puzzle_file", metavar="PUZZLES")
@click.argument("answer_file", metavar="ANSWERS")
@click.option(
    "--details", metavar="FILE", help="Also write a table to this file, with the board and the verdict for each answer."
)
@options.json_option
def score(puzzle_file: str, answer_file: str, details: str | None, as_json: bool) -> None:
    """Score the answers in the file ANSWERS against the file PUZZLES, which `queens puzzles` made.

    ANSWERS is a table with the columns `id` and `answer`. An answer is a list of columns, a list of n² cells, or text
    such as a language model's reply. Write - to read a file from stdin.

    Accuracy is the fraction of the answered puzzles whose first answer is right. Coverage is the mean fraction of an
    answered puzzle's completions that its answers found.
    """
    files = puzzle_file, answer_file
    if details == "-":
        raise InputError("--details needs a file, because the summary goes to stdout")
    refuse_to_replace(details, *("/dev/stdin" if file == "-" else file for file in files))
    puzzles, answers = (sys.stdin.buffer if file == "-" else file for file in files)
    result = (
        puzzle_sets.score_with_details(puzzles, answers, details) if details else puzzle_sets.score(puzzles, answers)
    )
    if as_json:
        counts = {
            key: decimal(getattr(result, key)) for key in ("puzzles", "answers", "unanswered", "unreadable", "unmarked")
        }
        more = {key: getattr(result, key) for key in ("accuracy", "coverage", "first_unanswered")}
        errors = {kind: decimal(count) for kind, count in result.errors.items()}
        by_givens = [one._asdict() | {"puzzles": decimal(one.puzzles)} for one in result.by_givens]
        options.print_json(counts | more | {"errors": errors, "by_givens": by_givens})
        return
    rows = [("Puzzles", f"{result.puzzles:,}")]
    if result.unanswered:
        ids = ", ".join(result.first_unanswered) + (", ..." if result.unanswered > len(result.first_unanswered) else "")
        rows.append(("  with no answer", f"{result.unanswered:,}, which are not scored: id {ids}"))
    rows.append(("Answers", f"{result.answers:,}"))
    rows += ((f"  {kind.replace('_', ' ')}", f"{count:,}") for kind, count in result.errors.items() if count)
    if result.unmarked:
        rows.append(("  with no mark", f"{result.unmarked:,}, in which the last whole board was scored"))
    rows.append(("Accuracy", f"{result.accuracy:.2%}"))
    for one in result.by_givens:
        rows.append((f"  with {counted(one.givens, 'given')}", f"{one.accuracy:.2%} of {one.puzzles:,}"))
    click.echo(table([*rows, ("Coverage", f"{result.coverage:.2%}")]))
