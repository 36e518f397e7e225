"""`puzzles` and `score`."""

import sys
from typing import Any

import click

from queens_core.problem import InputError
from queens_jobs.api import puzzle_sets
from queens_jobs.cli import options
from queens_jobs.cli.streams import sink_for, until_unread
from queens_jobs.formats.quantities import counted
from queens_jobs.formats.summaries import table
from queens_jobs.model.options import TABLE_FORMATS
from queens_jobs.model.summary import decimal
from queens_jobs.storage.input_files import refuse_to_replace


@click.command(cls=options.SizedCommand, short_help="Make a data set of completion puzzles.")
@click.argument("size", metavar="N")
@click.option("-k", "k", type=int, default=1, metavar="K", help="How many; default 1.")
@click.option("--seed", type=int, metavar="S", help="The same seed makes the same file.")
@click.option("--givens", type=int, metavar="G", help="Each has G queens, and any number of completions.")
@click.option("--test-share", type=float, default=0, metavar="F", help="Mark about this share as test; default 0.")
@click.option("--prompt", is_flag=True, help="Add a column that asks a language model to solve each puzzle.")
@click.option("--to", metavar="FILE", help="Default: stdout.")
@click.option("--format", type=click.Choice(TABLE_FORMATS), help="Default: by the file's ending, else csv.")
@options.with_cluster
@until_unread()
def puzzles(size: str, to: str | None, **flags: Any) -> None:
    """Make K different puzzles from uniform solutions. By default each has one completion, and no queen to spare."""
    puzzle_sets.puzzles(options.parse_size(size), to=sink_for(to, flags["format"]), progress=True, **flags)


@click.command(short_help="Score answers to puzzles.")
@click.argument("puzzle_file", metavar="PUZZLES")
@click.argument("answer_file", metavar="ANSWERS")
@click.option("--details", metavar="FILE", help="Write each answer's board and verdict to this file.")
@options.json_option
def score(puzzle_file: str, answer_file: str, details: str | None, as_json: bool) -> None:
    """Score a table with the columns id and answer: a list of columns, n² cells, or a text. - is stdin."""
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


COMMANDS = puzzles, score
