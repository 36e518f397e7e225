"""The commands that print boards or rows: `show`, `solve`, `sample`, `export` and `sql`."""

import logging
import os
import sys
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from typing import Any

import click

from queens_core import draw, trace
from queens_core.board_arrays import Stretch, between
from queens_core.drawing import MAX_DRAWN_N, STYLES
from queens_core.problem import MAX_N, InputError, Problem
from queens_jobs.api import one_solution, positions, querying, sampling
from queens_jobs.api.reading import export_run, opened, stored_boards, stored_sample, stored_tables
from queens_jobs.cli import options
from queens_jobs.cli.help_pages import Command, RangeOption
from queens_jobs.cli.streams import sink_for, until_unread
from queens_jobs.formats import board_styles, traces
from queens_jobs.formats.board_files import read_problems
from queens_jobs.model.options import MAX_SOLVED_N
from queens_jobs.running.spec import Spec

_POSITION = click.IntRange(0, sys.maxsize)
_COLUMNS_AT_ONCE = 4096
_log = logging.getLogger("queens")


def _require_used_flags(style: str, as_json: bool) -> None:
    if as_json:
        options.refuse_flags(["style"], "draws boards as text, so it does not go with --json")
    elif style != "columns":
        options.refuse_flags(["one_based"], f"has no effect on the style {style}; add --style columns or --json")


def _print_boards(n: int, found: Iterable[Stretch], first: int, style: str, as_json: bool, base: int = 0) -> None:
    """Print boards as they arrive, drawn in `style` and numbered from `first`, or as one JSON object."""
    for text in (
        board_styles.as_json(n, found, base) if as_json else board_styles.draw_all(n, found, style, first, base)
    ):
        sys.stdout.buffer.write(text)
        sys.stdout.buffer.flush()  # on a hard board, the user waits for each board


@click.command(
    cls=options.SizedCommand,
    short_help="Print solutions in order, or the steps of the search.",
    examples="""
        # Draw the first two solutions for the 8 x 8 board.
        queens show 8 --limit 2
        # Print five stored boards, each as the column of every row's queen.
        queens show runs/10 --limit 5 --style columns
    """,
)
@options.source_argument
@options.constraint_options
@click.option("--unique", is_flag=True, help="Print only the smallest solution of each symmetry class.")
@click.option("--limit", cls=RangeOption, type=_POSITION, metavar="K", help="Stop after K boards.")
@click.option("--offset", cls=RangeOption, type=_POSITION, default=0, metavar="K", help="Skip the first K boards.")
@options.style_option
@options.one_based_option
@click.option(
    "--trace",
    "traced",
    is_flag=True,
    help="Print each step of the backtracking search. With --style svg, draw the steps as an animation.",
)
@options.engine_option
@options.partial_option
@options.json_option
@until_unread()
def show(
    source: str | None,
    unique: bool,
    limit: int | None,
    offset: int,
    style: str,
    one_based: bool,
    traced: bool,
    engine: str | None,
    partial: bool,
    as_json: bool,
) -> None:
    """Print the solutions for an N x N board, or the boards stored in the run in DIR, in lexicographic order.

    A number always means a size, so write ./8 for a directory named 8. With placed queens or blocked squares, the
    command prints every solution of the run that fits them, including rotations and reflections of the stored boards.
    """
    if traced:
        _print_trace(options.problem_of(source), limit, style, int(one_based))
        return
    _require_used_flags(style, as_json)
    if source is None or options.is_size(source):
        options.refuse_partial()
        problem = options.problem_of(source)
        n, found = problem.n, positions.listing_from(problem, unique, offset, engine)
    elif "://" not in source and not os.path.exists(os.path.expanduser(source)):
        raise InputError(f"{source} is neither a board size from 1 to 32 nor a run directory")
    elif engine:
        raise InputError("--engine steers a search, so it goes with N, not with a run")
    else:
        n = (run := opened(source, partial)).job.problem.n
        found = stored_boards(run, options.problem_of(n), unique, offset)
    _print_boards(n, between(found, 0, limit), offset + 1, style, as_json, int(one_based))


def _print_trace(problem: Problem, limit: int | None, style: str, base: int) -> None:
    """Print the steps of the search up to solution number `limit`. Rows and columns in the text count from `base`."""
    options.refuse_flags(("unique", "offset", "engine", "partial", "as_json"), "does not go with --trace")
    if style == "svg":
        _require_used_flags(style, as_json=False)
    if options.given_flags(["style"]) and style != "svg":
        raise InputError("a trace is lines of text, or an animation with --style svg; it has no other style")
    steps = traces.until_solution(trace(problem.n, queens=problem.queens, blocks=problem.blocks), limit)
    sys.stdout.writelines(
        [traces.animated_svg(problem.n, steps)] if style == "svg" else traces.trace_lines(steps, base)
    )


@click.command(
    cls=options.SizedCommand,
    short_help="Print one solution, for N up to 10,000,000.",
    examples="""
        # Complete a board that has a queen on b4.
        queens solve 8 --queen b4
        # Solve a large board, and print the column of each row's queen.
        queens solve 1000
    """,
)
@options.size_argument
@options.constraint_options
@click.option(
    "--seed", type=int, metavar="S", help="Seed the search. Different seeds usually give different solutions."
)
@click.option(
    "--style",
    type=click.Choice(STYLES),
    help=f"Draw the board in this style. The default is stars up to N={MAX_N}, and columns for a larger N.",
)
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Stop searching after so long, and exit with 1 as undecided."
)
@options.one_based_option
@options.json_option
@until_unread()
def solve(
    size: str | None, seed: int | None, style: str | None, time_limit: float | None, one_based: bool, as_json: bool
) -> None:
    """Print one solution for an N x N board, or complete a board that has some queens placed.

    The search is exact if at most 64 rows have no placed queen, and "No solution" is always a proof. The solutions are
    not equally likely; use `queens sample` for uniformly random solutions.
    """
    problem = options.problem_of(size, MAX_SOLVED_N)
    style = style or ("columns" if problem.n > MAX_N else "stars")
    _require_used_flags(style, as_json)
    if style != "columns" and problem.n > MAX_DRAWN_N:
        raise InputError(f"a board is drawn only up to N={MAX_DRAWN_N}; use --style columns")
    found = one_solution.solve_problem(problem, seed, time_limit, progress=True)
    if as_json:
        options.print_json({"solution": found and [column + one_based for column in found]})
    elif found is None:
        click.echo("No solution.")
    elif style == "columns":
        for start in range(0, problem.n, _COLUMNS_AT_ONCE):  # the line may be huge
            some = [column + one_based for column in found[start : start + _COLUMNS_AT_ONCE]]
            print(str(some)[1:-1].replace(",", ""), end=" " if start + len(some) < problem.n else "\n")
    else:
        click.echo(draw(found, style))


@click.command(
    cls=options.SizedCommand,
    short_help="Draw solutions uniformly at random.",
    examples="""
        # Draw three solutions for the 12 x 12 board.
        queens sample 12 -k 3 --seed 1
        # Draw 20 solutions from a stored run into a file.
        queens sample runs/10 -k 20 --to sample.csv
    """,
)
@options.source_argument
@options.constraint_options
@click.option("-k", "k", type=int, default=1, metavar="K", help="Draw K solutions. The default is 1.")
@click.option("--seed", type=int, metavar="S", help="Seed the random choices. The same seed draws the same boards.")
@click.option("--unique", is_flag=True, help="Draw symmetry classes instead, and give the smallest solution of each.")
@options.style_option
@click.option(
    "--to",
    metavar="FILE",
    help="Write the boards to this file as a table, as `queens export` does. Write - for stdout.",
)
@options.format_option
@options.one_based_option
@options.with_cluster
@options.partial_option
@options.json_option
@until_unread()
def sample(source: str | None, k: int, seed: int | None, unique: bool, **flags: Any) -> None:
    """Draw K different solutions uniformly at random, from all solutions for an N x N board or from the run in DIR."""
    writing = options.given_flags(("to", "form", "one_based"))
    if writing and (printing := options.given_flags(("style", "as_json"))):
        raise InputError(f"{writing[0]} is for a file as `export` writes it, so it does not go with {printing[0]}")
    if not writing:
        _require_used_flags(flags["style"], flags["as_json"])
    if directory := options.run_named(source, ()):
        options.refuse_flags(options.CLUSTER_PARAMETERS, f"goes with a board size, not with the run in {directory}")
        run = opened(directory, flags["partial"])
        problem = options.problem_of(run.job.problem.n)
        make = partial(stored_sample, run, problem, k, seed, unique)
    else:
        problem = options.problem_of(source)
        make = partial(sampling.draw_sample, problem, k, seed, unique, flags["spec"])
    n = problem.n
    if writing:
        sampling.write_sample(n, make, unique, sink_for(flags["to"], flags["form"]), flags["form"], flags["one_based"])
    else:
        _print_boards(n, [make()[:n].T], 1, flags["style"], flags["as_json"])


@click.command(
    cls=Command,
    short_help="Write a stored result as CSV, JSON, FEN or Parquet.",
    examples="""
        # Write one solution of each symmetry class.
        queens export runs/10 --to classes.csv
        # Write every solution, as compressed JSON Lines.
        queens export runs/10 --all --to solutions.jsonl.gz
    """,
)
@options.directory_argument
@options.constraint_options
@options.all_option
@options.format_option
@click.option("--to", metavar="FILE", help="Write to this file instead of stdout.")
@options.one_based_option
@options.partial_option
@until_unread()
def export(directory: str, form: str | None, to: str | None, partial: bool, **flags: Any) -> None:
    """Write the boards of the run in DIR as one file.

    By default each row is the smallest solution of a symmetry class, and the column `orbit` is the size of the class.
    With --all, the file has every solution. With placed queens or blocked squares, it has every solution that fits
    them. For a run of `queens count` or `queens stats`, it has the terms.
    """
    run = opened(directory, partial)
    export_run(run, options.problem_of(run.job.problem.n), sink_for(to, form), form, **flags)


@click.command(
    cls=options.SizedCommand,
    short_help="Query the solutions with SQL.",
    examples="""
        # Count the solutions that have a queen in the top left corner, for each size from 4 to 10.
        queens sql 4..10 "SELECT count(*) FROM solutions WHERE q0 = 0"
        # Count the symmetry classes of each size in a stored run.
        queens sql runs/10 "SELECT orbit, count(*) FROM classes GROUP BY orbit"
    """,
)
@click.argument("arguments", metavar="[N|FIRST..LAST|DIR] QUERY", nargs=-1, required=True)
@options.constraint_options
@click.option("--workers", type=int, metavar="K", help="Use K cores of this machine. The default is all of them.")
@click.option(
    "--to", metavar="FILE", help="Write the answer to this file instead of printing a table. Write - for stdout."
)
@options.format_option
@options.partial_option
@options.json_option
@until_unread()
def sql(arguments: tuple[str, ...], to: str | None, form: str | None, as_json: bool, **flags: Any) -> None:
    """Answer a query in DuckDB's SQL, by searching an N x N board or by reading the run in DIR.

    The table `solutions` has every solution once. The table `classes` has the smallest solution of each symmetry class,
    with the size of the class in `orbit`. The columns `q0`, `q1` ... hold the column of each row's queen. A run of
    `queens count` or `queens stats` has the table `terms` instead. With placed queens or blocked squares, both
    `solutions` and `classes` have every solution that fits them, and there is no `orbit`.

    A range of sizes, such as 4..12, runs the query for each size, and puts a column `n` before the results.
    """
    *sources, query = arguments
    if len(sources) > 1 or not (sources or options.given_flags(["board"])):
        raise InputError("give N or DIR, and one QUERY in quotes; with --board, N may be left out")
    if as_json and (to or form):
        raise InputError("--to and --format are for a file, so they do not go with --json")
    source = sources[0] if sources else None
    spec = Spec.of(workers=flags["workers"], progress=True)
    # With --workers, a number is a size even if a run has that name.
    for_size = "queens", "blocks", "board", *(["workers"] if options.is_size(source or "") else [])
    if sizes := options.size_range(source):
        options.refuse_partial()
        asked = querying.on_each(read_problems(sizes, *options.constraints()), spec, query)
    elif directory := options.run_named(source, for_size):
        asked = querying.on_tables(stored_tables(opened(directory, flags["partial"]), spec), query)
    else:
        asked = querying.on_tables(querying.searched_tables(options.problem_of(source), spec), query)
    if to is None and form is None:
        with closing(querying.answer_text(asked, as_json)) as text:
            sys.stdout.writelines(text)
    else:
        querying.answer_to(asked, sink_for(to, form), form)
