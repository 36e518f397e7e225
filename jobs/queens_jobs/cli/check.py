"""`queens check`: judge the list of solutions that another solver wrote."""

import re
import sys
from typing import Any

import click

from queens_core.problem import InputError
from queens_jobs.api import check as api
from queens_jobs.cli import options
from queens_jobs.model.options import CLAIM_FORMATS, MAX_CHECKED_N
from queens_jobs.model.summary import decimal


@click.command(
    cls=options.SizedCommand,
    short_help="Judge another solver's list of solutions.",
    examples="""
        # Judge the solutions that your own solver wrote to mine.txt.
        queens check 8 mine.txt
        # Read from a pipe, and accept a list that is not complete.
        queens show 8 --limit 5 --style columns | queens check 8 - --valid-only
    """,
)
@click.argument("arguments", metavar="[N] FILE", nargs=-1, required=True)
@options.constraint_options
@click.option(
    "--unique",
    is_flag=True,
    help="Expect one solution of each symmetry class, in any orientation, instead of every solution.",
)
@click.option(
    "--valid-only", is_flag=True, help=f"Accept a list that is not complete. N may then be up to {MAX_CHECKED_N:,}."
)
@click.option(
    "--one-based/--zero-based",
    default=None,
    help="Read columns as counted from 1, or from 0. By default this is detected from the claims.",
)
@click.option(
    "--format",
    type=click.Choice(CLAIM_FORMATS),
    help="Read FILE in this format. By default the format is detected from the content.",
)
@click.option(
    "--pattern",
    metavar="REGEX",
    help="Find the claims with this regular expression, whose first group captures one board. The rest of the file is "
    "skipped.",
)
@click.option(
    "--by-column",
    is_flag=True,
    help="Read the numbers as the row of each column's queen, instead of the column of each row's queen.",
)
@options.json_option
def check(arguments: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Judge the claims in FILE, and count the valid, invalid, duplicate and missing solutions for an N x N board.

    FILE may be a file, - for stdin, a run, or a directory of Parquet files. The exit code is 1 unless the list is
    exactly right. With --valid-only, solutions may be missing, but the list must hold at least one.
    """
    *sizes, file = arguments
    queens, blocks, board = options.constraints()
    if len(sizes) > 1 or not (sizes or board):
        raise InputError("give N and one FILE; with --board, N may be left out")
    n = None
    if sizes:
        n = int(sizes[0]) if re.fullmatch("[1-9][0-9]{0,17}", sizes[0]) else options.parse_size(sizes[0])
    source = sys.stdin.buffer if file == "-" else file
    result = api.check(n, source, queens=queens, blocks=blocks, board=board, progress=True, **flags)
    counts = {name: getattr(result, name) for name in ("valid", "invalid", "duplicates", "missing")}
    if as_json:
        texts = {name: decimal(count) for name, count in counts.items()}
        more = {key: getattr(result, key) for key in ("correct", "findings", "form")}
        options.print_json({"n": result.n, **texts, **more, "left_out": decimal(result.left_out)})
    else:
        uncounted = "not counted" if result.valid_only else "too many to count; --valid-only judges without that"
        click.echo(f"{'Read as':12}{result.form}")
        for name, count in counts.items():
            click.echo(f"{name.capitalize():12}{uncounted if count is None else f'{count:,}'}")
        click.echo("".join(f"{finding}\n" for finding in result.findings), nl=False)
    if not result.correct:
        raise click.exceptions.Exit(1)
