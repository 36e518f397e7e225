"""The options that several commands share, and the printing of a summary as text or JSON."""

import json
import logging
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from queens_core.backtracking.engines import ENGINES
from queens_core.drawing import STYLES
from queens_core.problem import MAX_N, InputError, Problem, whole_number
from queens_jobs.cli.help_pages import Command
from queens_jobs.formats.board_files import read_problem
from queens_jobs.formats.heat_map import print_heat_map
from queens_jobs.formats.summaries import Row, summary_rows, table
from queens_jobs.model.errors import RunError
from queens_jobs.model.job import PLAN_FILE
from queens_jobs.model.oeis import publisher
from queens_jobs.model.options import EXPORT_FORMATS, MAX_SOLVED_N
from queens_jobs.model.results import Stats
from queens_jobs.model.summary import Summary, summary_json
from queens_jobs.running.spec import Spec

Callback = Callable[..., None]  # the function of a command
CLUSTER_PARAMETERS = "workers", "scheduler", "scheduler_file", "cluster"
_log = logging.getLogger("queens")


class SizedCommand(Command):
    """A command that takes N. It reports a negative N as a bad size, where click would report an unknown option."""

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


def size_range(text: str | None) -> range | None:
    """Return the sizes of a range such as "4..12", with both ends, or None if `text` is not written as a range."""
    if not (ends := re.fullmatch(r"-?[0-9]+\.\.-?[0-9]+", text or "")):
        return None
    first, last = map(parse_size, ends[0].split(".."))
    if first > last:
        raise InputError(f"the range {text} is empty; write the smaller N first")
    return range(first, last + 1)


def _parse_shard(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if match := re.fullmatch("([0-9]{1,9})/([0-9]{1,9})", text):
        return int(match[1]), int(match[2])
    raise InputError(f"--shard must look like 3/8, for the third of eight, not {text!r}")


def is_size(source: str) -> bool:
    """Return whether an [N|DIR] argument is written as an integer, even one that is not a valid size."""
    return bool(re.fullmatch("-?[0-9]+", source))


def run_named(source: str | None, for_size: Collection[str]) -> str | None:
    """Return an [N|DIR] argument if it names a run, or None if it is a board size or is absent.

    A number such as 8 names a run if ./8 holds one, and none of the parameters in `for_size` was given.
    """
    flags = given_flags(for_size)
    may_be_run = source is not None and not flags and os.path.exists(os.path.join(source, PLAN_FILE))
    if source is None or (is_size(source) and not may_be_run):
        refuse_partial()
        return None
    if flags:
        raise InputError(f"{flags[0]} goes with a board size from 1 to {MAX_N}, not with a run such as {source}")
    if is_size(source):
        _log.info(f"Reading the run in the directory ./{source}, instead of searching the board of that size.")
    return source


def refuse_partial() -> None:
    refuse_flags(["partial"], "goes with a run, not with a board size")


def refuse_flags(names: Collection[str], reason: str) -> None:
    """Raise InputError if the user gave any of the parameters in `names`. `reason` follows the flag in the message."""
    if given := given_flags(names):
        raise InputError(f"{given[0]} {reason}")


def given_flags(names: Collection[str]) -> list[str]:
    """Return which of the parameters in `names`, such as "as_json", the user gave, as flags such as "--json"."""
    context = click.get_current_context()
    return [
        parameter.opts[0]
        for parameter in context.command.params
        if parameter.name in names and context.get_parameter_source(parameter.name) is ParameterSource.COMMANDLINE
    ]


def _refuse_ambiguous_squares(squares: Iterable[str], one_based: bool) -> None:
    if one_based and (pairs := [square for square in squares if "," in square]):
        raise InputError(
            f"with --one-based, it is not clear whether the square {pairs[0]} counts from 0 or from 1. "
            "Write a chess name such as b4, or give a board file with --board"
        )


def problem_of(size: str | int | None, largest: int = MAX_N) -> Problem:
    """Return the problem of this size with the command's --queen, --block and --board. A text is the argument N."""
    return read_problem(parse_size(size, largest) if isinstance(size, str) else size, *constraints(), largest)


def constraints() -> tuple[list[str], list[str], str | None]:
    """Return the values of the command's --queen, --block and --board."""
    flags = click.get_current_context().params
    return flags["queens"], flags["blocks"], flags["board"]


def stack(*decorators: Callable[[Callback], Callback]) -> Callable[[Callback], Callback]:
    """Combine decorators into one, which acts as if they were written above a function in this order."""

    def apply(command: Callback) -> Callback:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
partial_option = click.option(
    "--partial",
    is_flag=True,
    help="Read what has been stored so far, even if the run holds only some of the job's results.",
)
all_option = click.option(
    "--all",
    "all_solutions",
    is_flag=True,
    help="Include every solution, instead of one solution of each symmetry class.",
)
style_option = click.option(
    "--style", type=click.Choice(STYLES), default="stars", help="Draw each board in this style. The default is stars."
)
engine_option = click.option(
    "--engine",
    type=click.Choice(list(ENGINES)),
    help="Search with this solver: board is the textbook solver, flags is plain Python, and lanes is compiled. The "
    "default is flags up to N=10, and lanes for a larger N.",
)
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(EXPORT_FORMATS),
    help="Write this format. By default the extension of the --to file decides, or else the format is csv.",
)
one_based_option = click.option(
    "--one-based", is_flag=True, help="Number the columns in the output from 1 instead of 0."
)
size_argument = click.argument("size", metavar="[N]", required=False)
source_argument = click.argument("source", metavar="[N|DIR]", required=False)
directory_argument = click.argument("directory", metavar="DIR")
_constraint_flags = stack(
    click.option(
        "--queen",
        "queens",
        metavar="SQUARE",
        multiple=True,
        help="Require a queen on this square. Write a chess name such as b4, or ROW,COLUMN counted from 0 at the top "
        "left. You can repeat this option.",
    ),
    click.option(
        "--block", "blocks", metavar="SQUARE", multiple=True, help="Keep this square empty. You can repeat this option."
    ),
    click.option(
        "--board",
        metavar="FILE",
        help="Read the board's size, placed queens and blocked squares from this file, which may be a grid, a list, "
        "FEN or a CSPLib .param file. The size N is then not needed.",
    ),
)
split_options = stack(
    click.option(
        "--depth",
        type=int,
        metavar="D",
        help="Make one task for each placement of queens in the first D rows. With --tasks, cut the work at this "
        "depth.",
    ),
    click.option(
        "--tasks",
        type=int,
        metavar="T",
        help="Cut the work into T tasks of about equal cost. By default the size of the job decides.",
    ),
    click.option(
        "--shard",
        metavar="I/K",
        callback=_parse_shard,
        help="Divide the job into K equal shards, and take only shard I. I counts from 1.",
    ),
)
out_option = click.option(
    "--out", metavar="DIR", required=True, help="Store the run in this directory, or at this s3:// address."
)


def constraint_options(command: Callback) -> Callback:
    """Add the constraint options to a command, which gets them from `problem_of` or `constraints`."""

    @_constraint_flags
    @wraps(command)
    def wrapper(queens: list[str], blocks: list[str], board: str | None, **others: Any) -> None:
        _refuse_ambiguous_squares((*queens, *blocks), others.get("one_based", False))
        command(**others)

    return wrapper


def with_cluster(command: Callback) -> Callback:
    """Add the options that choose a cluster to a command, which receives them as one `spec`."""

    @click.option(
        "--workers",
        type=int,
        metavar="K",
        help="Use K cores of this machine; the default is all of them. On a batch cluster such as Slurm, keep K "
        "worker jobs in the queue.",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Send the work to the Dask scheduler at this address.")
    @click.option("--scheduler-file", metavar="FILE", help="Send the work to the Dask scheduler that wrote this file.")
    @click.option("--cluster", metavar="FILE.toml", help="Send the work to the cluster that this file describes.")
    @wraps(command)
    def wrapper(**flags: Any) -> None:
        where = {name: flags.pop(name) for name in CLUSTER_PARAMETERS}
        command(spec=Spec.of(progress=True, **where), **flags)

    return wrapper


@contextmanager
def resumable_after_interrupt(overwrite: bool = False) -> Iterator[None]:
    """Add a note on how to resume the job to a KeyboardInterrupt raised in the block. `main` prints the note."""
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
    """Print a summary as a table or as JSON. If it contradicts a published count, raise RunError after printing."""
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
