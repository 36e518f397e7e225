"""Options that several commands share, and printing a result either way."""

import json
import re
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from queens_core.drawing import STYLES
from queens_core.engines import ENGINES
from queens_core.puzzle import MAX_N, Puzzle, whole_number
from queens_jobs.formats.board_files import read_puzzle
from queens_jobs.formats.summaries import Row, summary_rows, table
from queens_jobs.model.errors import RunError
from queens_jobs.model.options import ClusterFlags
from queens_jobs.model.summary import Summary, summary_json

Command = Callable[..., None]


class SizedCommand(click.Command):
    """A command whose argument is N. Click would take a negative one for an unknown option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except click.NoSuchOption as error:
            if negative := next(
                (arg for arg in args if re.fullmatch("-[0-9]+", arg) and arg.startswith(error.option_name)), None
            ):
                parse_size(negative)
            raise


def parse_size(text: str) -> int:
    return whole_number("N", int(text) if re.fullmatch("-?[0-9]{1,9}", text) else text, 1, MAX_N)


def _stack(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
partial_option = click.option("--partial", is_flag=True, help="Take what is there of an unfinished run.")
all_option = click.option("--all", "all_solutions", is_flag=True, help="Every solution, not one for each class.")
style_option = click.option("--style", type=click.Choice(STYLES), default="stars", help="How to draw each board.")
engine_option = click.option(
    "--engine", type=click.Choice(list(ENGINES)), help="Default: lanes, or flags for a small N."
)
directory_argument = click.argument("directory", metavar="DIR")
constraint_options = _stack(
    click.option("--queen", "queens", metavar="SQUARE", multiple=True, help="Place a queen, as b4 or ROW,COLUMN."),
    click.option("--block", "blocks", metavar="SQUARE", multiple=True, help="Keep a square empty."),
    click.option("--board", metavar="FILE", help="Read the board from a grid, FEN or .param file; N is then optional."),
)
split_options = _stack(
    click.option("--depth", type=int, metavar="D", help="One task for each placement of the first D rows."),
    click.option("--tasks", type=int, metavar="T", help="This many tasks, of even estimated cost."),
)


def with_puzzle(command: Command) -> Command:
    """Adds N and the constraints, and passes them on as `puzzle`."""

    @click.argument("size", metavar="[N]", required=False)
    @constraint_options
    @wraps(command)
    def wrapper(size: str | None, queens: list[str], blocks: list[str], board: str | None, **others: Any) -> None:
        command(puzzle=read_puzzle(None if size is None else parse_size(size), queens, blocks, board), **others)

    return wrapper


def with_cluster(command: Command) -> Command:
    """Adds the options that say where to run, and passes them on as `client` and `workers`."""

    @click.option("--workers", type=int, metavar="K", help="Local cores (default: all), or a batch cluster's jobs.")
    @click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
    @click.option("--scheduler-file", metavar="FILE", help="Run on the scheduler that wrote this file.")
    @click.option("--cluster", metavar="FILE.toml", help="Run on the cluster that this file describes.")
    @wraps(command)
    def wrapper(scheduler: str | None, scheduler_file: str | None, cluster: str | None, **others: Any) -> None:
        given = scheduler or scheduler_file or cluster
        command(client=ClusterFlags(scheduler, scheduler_file, cluster) if given else None, **others)

    return wrapper


def print_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps(document))


def print_summary(
    summary: Summary, as_json: bool, more_rows: list[Row] | None = None, more_json: dict[str, Any] | None = None
) -> None:
    """A result that contradicts the OEIS is printed, and is a failure."""
    if as_json:
        print_json(summary_json(summary) | (more_json or {}))
    else:
        click.echo(table(summary_rows(summary) + (more_rows or []), Puzzle(summary.n, summary.queens, summary.blocks)))
    if summary.agrees_with_oeis is False:
        raise RunError("the result disagrees with the OEIS; `queens verify DIR --recompute K` can find the task")
