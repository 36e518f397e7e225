"""`show`, `sample` and `export`: the commands that print boards."""

import json
import logging
import os
import re
import secrets
import sys
from collections.abc import Iterable
from itertools import islice

import click

from queens_core.puzzle import InputError, Solution
from queens_core.search import solutions
from queens_jobs.api.reading import open_run, stored_boards
from queens_jobs.cli import options
from queens_jobs.formats.board_files import read_puzzle
from queens_jobs.formats.styles import MAX_SVG_BOARDS, draw_all
from queens_jobs.model.options import EXPORT_FORMATS

_POSITION = click.IntRange(0, sys.maxsize)
_log = logging.getLogger("queens")


def _print_boards(n: int, boards: Iterable[Solution], first: int, style: str, as_json: bool) -> None:
    if as_json:
        sys.stdout.write(f'{{"n": {n}, "solutions": [')
        sys.stdout.writelines((", " if place else "") + json.dumps(board) for place, board in enumerate(boards))
        sys.stdout.write("]}\n")
        return
    if style == "svg" and len(boards := list(islice(boards, MAX_SVG_BOARDS + 1))) > MAX_SVG_BOARDS:
        raise InputError(f"a picture holds at most {MAX_SVG_BOARDS:,} boards; ask for fewer")
    for place, text in enumerate(draw_all(enumerate(boards, first), style)):
        print(text, end="", flush=place < 1000)  # on a hard board the first few are slow to come, and are awaited


@click.command(cls=options.SizedCommand, short_help="Print solutions.")
@click.argument("source", metavar="[N|DIR]", required=False)
@options.constraint_options
@click.option("--unique", is_flag=True, help="Only the least solution of each class.")
@click.option("--limit", type=_POSITION, metavar="K", help="Stop after K boards.")
@click.option("--offset", type=_POSITION, default=0, metavar="K", help="Pass over the first K boards.")
@options.style_option
@options.engine_option
@options.partial_option
@options.json_option
def show(
    source: str | None,
    queens: list[str],
    blocks: list[str],
    board: str | None,
    unique: bool,
    limit: int | None,
    offset: int,
    style: str,
    engine: str | None,
    partial: bool,
    as_json: bool,
) -> None:
    """Print the solutions for N, or the rows stored in DIR, in lexicographic order. Write ./8 for a folder named 8."""
    if source is None or re.fullmatch("-?[0-9]+", source):
        puzzle = read_puzzle(None if source is None else options.parse_size(source), queens, blocks, board)
        n, found = puzzle.n, solutions(puzzle.n, unique, queens=puzzle.queens, blocks=puzzle.blocks, engine=engine)
        found = islice(found, offset, None)
    elif "://" not in source and not os.path.exists(os.path.expanduser(source)):
        raise InputError(f"{source} is neither a board size from 1 to 32 nor a run directory")
    elif queens or blocks or board or engine:
        raise InputError("--queen, --block, --board and --engine steer a search, so they go with N, not with a run")
    else:
        n, found = stored_boards(source, unique, offset, partial)
    _print_boards(n, islice(found, limit), offset + 1, style, as_json)


@click.command(short_help="Draw random solutions from a run.")
@options.directory_argument
@click.option("-k", "k", type=int, default=1, metavar="K", help="How many; default 1.")
@click.option("--seed", type=int, metavar="S", help="The same seed draws the same boards.")
@click.option("--unique", is_flag=True, help="Draw uniformly from the classes.")
@options.style_option
@options.partial_option
@options.json_option
def sample(directory: str, k: int, seed: int | None, unique: bool, style: str, partial: bool, as_json: bool) -> None:
    """Draw K different solutions, uniformly from all of them."""
    run = open_run(directory, partial=partial)
    if seed is None:
        seed = secrets.randbelow(10**9)
        _log.info(f"Drawing with --seed {seed}.")
    _print_boards(run.summary.n, run.sample(k, seed, unique=unique), 1, style, as_json)


@click.command(short_help="Write a run's boards in another format.")
@options.directory_argument
@options.all_option
@click.option("--format", "form", type=click.Choice(EXPORT_FORMATS), help="Default: by the file's ending, else csv.")
@click.option("--to", metavar="FILE", help="Default: stdout.")
@click.option("--one-based", is_flag=True, help="Count columns from 1.")
@options.partial_option
def export(
    directory: str, all_solutions: bool, form: str | None, to: str | None, one_based: bool, partial: bool
) -> None:
    """Write the least solution of each class, with its orbit; or with --all, every solution."""
    run, to = open_run(directory, partial=partial), None if to == "-" else to
    if form == "parquet" and not to and sys.stdout.isatty():
        raise InputError("Parquet is not for a terminal; give --to FILE, or redirect the output")
    run.export(to or sys.stdout.buffer, format=form, all_solutions=all_solutions, one_based=one_based)


COMMANDS = show, sample, export
