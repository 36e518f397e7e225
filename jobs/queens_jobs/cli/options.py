"""Options that several commands share, and printing a result either way."""

import json
import logging
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from queens_core.backtracking.engines import ENGINES
from queens_core.drawing import STYLES
from queens_core.problem import MAX_N, InputError, Problem, whole_number
from queens_jobs.formats.board_files import read_problem
from queens_jobs.formats.heat_map import print_heat_map
from queens_jobs.formats.summaries import Row, summary_rows, table
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import PLAN_FILE
from queens_jobs.model.oeis import publisher
from queens_jobs.model.options import EXPORT_FORMATS, MAX_SOLVED_N, ClusterFlags
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import Summary, summary_json

Command = Callable[..., None]
_log = logging.getLogger("queens")


class SizedCommand(click.Command):
    """A command whose argument is N. Click would take a negative one for an unknown option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except click.NoSuchOption as error:
            if negative := next(
                (arg for arg in args if re.fullmatch("-[0-9]+", arg) and arg.startswith(error.option_name)), None
            ):
                parse_size(negative, MAX_SOLVED_N if self.name == "solve" else MAX_N)
            raise


def parse_size(text: str, largest: int = MAX_N) -> int:
    return whole_number("N", int(text) if re.fullmatch("-?[0-9]{1,9}", text) else text, 1, largest)


def _parse_shard(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if match := re.fullmatch("([0-9]{1,9})/([0-9]{1,9})", text):
        return int(match[1]), int(match[2])
    raise InputError(f"--shard must look like 3/8, for the third of eight, not {text!r}")


def is_size(source: str) -> bool:
    return bool(re.fullmatch("-?[0-9]+", source))


def run_named(source: str | None, for_size: Collection[str]) -> str | None:
    """The run that an [N|DIR] argument names, if it does. `for_size` are the parameters that only go with N.

    A folder named like N is meant if it holds a run, unless one of those is given.
    """
    flags = given_flags(for_size)
    if source is None or (is_size(source) and (flags or not os.path.exists(os.path.join(source, PLAN_FILE)))):
        if given_flags(["partial"]):
            raise InputError("--partial goes with a run, not with a board size")
        return None
    if flags:
        raise InputError(f"{flags[0]} goes with a board size from 1 to {MAX_N}, not with a run such as {source}")
    if is_size(source):
        _log.info(f"Reading the run in the folder ./{source}, and not searching the board of that size.")
    return source


def given_flags(names: Collection[str]) -> list[str]:
    """Those of the command's parameters with these names that are on the command line."""
    context = click.get_current_context()
    return [
        parameter.opts[0]
        for parameter in context.command.params
        if parameter.name in names and context.get_parameter_source(parameter.name) is ParameterSource.COMMANDLINE
    ]


def problem_of(size: str | None, queens: list[str], blocks: list[str], board: str | None) -> Problem:
    return read_problem(None if size is None else parse_size(size), queens, blocks, board)


def stack(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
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
format_option = click.option(
    "--format", "form", type=click.Choice(EXPORT_FORMATS), help="Default: by the file's ending, else csv."
)
one_based_option = click.option("--one-based", is_flag=True, help="Count columns from 1.")
source_argument = click.argument("source", metavar="[N|DIR]", required=False)
directory_argument = click.argument("directory", metavar="DIR")
constraint_options = stack(
    click.option("--queen", "queens", metavar="SQUARE", multiple=True, help="Place a queen, as b4 or ROW,COLUMN."),
    click.option("--block", "blocks", metavar="SQUARE", multiple=True, help="Keep a square empty."),
    click.option("--board", metavar="FILE", help="Read the board from a grid, list, FEN or .param; N is optional."),
)
split_options = stack(
    click.option("--depth", type=int, metavar="D", help="One task for each placement of the first D rows."),
    click.option("--tasks", type=int, metavar="T", help="This many tasks, of even estimated cost."),
    click.option("--shard", metavar="I/K", callback=_parse_shard, help="Only share I, from 1, of K even shares."),
)
out_option = click.option("--out", metavar="DIR", required=True, help="A folder, or an s3:// address.")


def with_problem(command: Command) -> Command:
    """Adds N and the constraints, and passes them on as `puzzle`."""

    @click.argument("size", metavar="[N]", required=False)
    @constraint_options
    @wraps(command)
    def wrapper(size: str | None, queens: list[str], blocks: list[str], board: str | None, **others: Any) -> None:
        command(problem=problem_of(size, queens, blocks, board), **others)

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


@contextmanager
def resumable_after_interrupt(overwrite: bool = False) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        again = "again without --overwrite" if overwrite else "again"
        interrupt.add_note(f"Finished work is kept. Run the same command {again} to resume.")
        raise


def print_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps(document))


def print_summary(
    summary: Summary, as_json: bool, more_rows: list[Row] | None = None, more_json: dict[str, Any] | None = None
) -> None:
    """A result that contradicts a published count is printed, and is a failure."""
    squares = summary.squares if isinstance(summary, Stats) else None
    if as_json:
        table_json = {"squares": [list(map(str, row)) for row in squares]} if squares else {}
        print_json(summary_json(summary) | table_json | (more_json or {}))
    else:
        click.echo(table(summary_rows(summary) + (more_rows or []), Problem(summary.n, summary.queens, summary.blocks)))
        if squares:
            print_heat_map(squares)
    require_agreement(summary)


def require_agreement(summary: Summary) -> None:
    if summary.agrees_with_oeis is False:
        raise RunError(
            f"the result disagrees with the published count ({publisher(summary.n)}); "
            "`queens verify DIR --recompute K` can find the task"
        )
