"""`enumerate`, `count`, `stats` and `plan`."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

import click

from queens_core.problem import InputError, Problem
from queens_jobs.api import sampling, solving
from queens_jobs.api.cluster_args import ClientOrFlags
from queens_jobs.api.reading import open_run
from queens_jobs.cli import options
from queens_jobs.formats.quantities import counted, duration_text, hours_text, size_text
from queens_jobs.formats.summaries import table
from queens_jobs.methods import engine_choices, make_job
from queens_jobs.model.summary import Summary, summary_json

_overwrite = click.option("--overwrite", is_flag=True, help="Delete the run that is in DIR, and start again.")
_dry_run = click.option("--dry-run", is_flag=True, help="Print a batch cluster's job script, and stop.")
_OF_A_JOB = "out", "engine", "depth", "tasks", "shard", "overwrite", "dry_run"
_OF_ONE_BOARD = "queens", "blocks", "board", "out", "shard", "overwrite", "dry_run", "estimate", "seed"
_RANGE_ROW = "{:>2} {:>24} {:>23} {:>10}"


def _counting_options(command: str) -> Callable[[options.Command], options.Command]:
    return options.stack(
        click.option("--out", metavar="DIR", help="Keep the partial sums here, to resume and to audit."),
        click.option(
            "--engine", type=click.Choice(engine_choices(command)), help="Default: the fastest for the board."
        ),
        options.split_options,
        options.with_cluster,
        _overwrite,
        _dry_run,
        options.json_option,
    )


def _run(function: Callable[..., Summary], problem: Problem, dry_run: bool, as_json: bool, **flags: Any) -> None:
    """The other flags are the function's keywords, by the same names."""
    if dry_run:
        click.echo(solving.job_script(flags["client"], flags["workers"]))
        return
    with nullcontext() if flags["out"] is None else options.resumable_after_interrupt(flags["overwrite"]):
        summary = function(problem.n, queens=problem.queens, blocks=problem.blocks, progress=True, **flags)
    options.print_summary(summary, as_json)


@click.command("enumerate", cls=options.SizedCommand, short_help="Store the solutions as Parquet.")
@options.out_option
@options.with_problem
@options.all_option
@options.engine_option
@options.split_options
@options.with_cluster
@_overwrite
@click.option("--force", is_flag=True, help="Start even if the output seems too large for the disk.")
@_dry_run
@options.json_option
def enumerate_command(**flags: Any) -> None:
    """Store one solution for each symmetry class, as Parquet in DIR/data. Run it again to resume."""
    _run(solving.enumerate_solutions, **flags)


@click.command(cls=options.SizedCommand, short_help="Count the solutions.")
@click.argument("size", metavar="[N|FIRST..LAST]", required=False)
@options.constraint_options
@_counting_options("count")
@click.option("--estimate", is_flag=True, help="Do not count: estimate, in seconds, from random trials.")
@click.option("--seed", type=int, metavar="S", help="With --estimate: the same seed makes the same trials.")
def count(size: str | None, estimate: bool, seed: int | None, **flags: Any) -> None:
    """Count the solutions and their symmetry classes, without storing boards. A range such as 4..12 gives a table."""
    if size and ".." in size:
        _count_range(size, flags)
        return
    flags["problem"] = options.problem_of(size, flags.pop("queens"), flags.pop("blocks"), flags.pop("board"))
    if estimate:
        _estimate(flags["problem"], seed, flags["client"], flags["workers"], flags["as_json"])
    elif seed is not None:
        raise InputError("a count is exact, so --seed goes only with --estimate")
    else:
        _run(solving.count, **flags)


def _count_range(sizes: str, flags: dict[str, Any]) -> None:
    first, last = map(options.parse_size, sizes.split("..", 1))
    if first > last:
        raise InputError(f"the range {sizes} is empty; write the smaller N first")
    if given := options.given_flags(_OF_ONE_BOARD):
        raise InputError(f"{given[0]} goes with one N, not with a range")
    how = {name: value for name, value in flags.items() if name not in (*_OF_ONE_BOARD, "as_json")}
    for n in range(first, last + 1):  # refuse an engine that some n lacks before any counting
        make_job("count", Problem(n), engine=flags["engine"], depth=flags["depth"], tasks=flags["tasks"])
    summaries = []
    for n in range(first, last + 1):
        summaries.append(summary := solving.count(n, progress=True, **how))
        if not flags["as_json"]:  # each row is printed as soon as it is known
            heading = f"{_RANGE_ROW.format('N', 'Solutions', 'Classes', 'Time')}\n" if n == first else ""
            cells = n, f"{summary.total:,}", f"{summary.unique:,}", duration_text(summary.seconds)
            click.echo(heading + _RANGE_ROW.format(*cells))
    if flags["as_json"]:
        options.print_json({"counts": list(map(summary_json, summaries))})
    for summary in summaries:
        options.require_agreement(summary)


def _estimate(problem: Problem, seed: int | None, client: ClientOrFlags, workers: int | None, as_json: bool) -> None:
    if flags := options.given_flags(_OF_A_JOB):
        raise InputError(f"{flags[0]} goes with a count, not with --estimate")
    found = sampling.estimate(
        problem.n, seed, client, queens=problem.queens, blocks=problem.blocks, workers=workers, progress=True
    )
    if as_json:
        options.print_json(asdict(found))
        return
    rows = [("Board", f"{problem.n} x {problem.n}"), ("Estimate", f"about {found.estimate:.5g}")]
    error = "0: the first trials found nothing, so the board was counted"
    if found.trials:
        share = found.standard_error / found.estimate
        error = f"{found.standard_error:.2g} ({share:.2%}), from {found.trials:,} trials"
    click.echo(table([*rows, ("Standard error", error)], problem))


@click.command(cls=options.SizedCommand, short_help="Count the solutions with a queen on each square.")
@options.source_argument
@options.constraint_options
@_counting_options("stats")
@options.partial_option
def stats(
    source: str | None, queens: list[str], blocks: list[str], board: str | None, partial: bool, **flags: Any
) -> None:
    """Count totals, classes by size, and how many of all solutions have a queen on each square.

    For N, that is a job like `count`, which stores no boards. For DIR, they come from the run that is there.
    """
    if directory := options.run_named(source, _OF_A_JOB):
        found = open_run(directory, partial=partial).stats(
            flags["client"], workers=flags["workers"], progress=True, queens=queens, blocks=blocks, board=board
        )
        options.print_summary(found, flags["as_json"])
    else:
        _run(solving.stats, options.problem_of(source, queens, blocks, board), **flags)


@click.command(cls=options.SizedCommand, short_help="Forecast a job's size and cost.")
@options.with_problem
@options.all_option
@click.option("--count", is_flag=True, help="Forecast `count`, not `enumerate`.")
@click.option("--squares", is_flag=True, help="Forecast `stats`.")
@options.split_options
@options.json_option
def plan(problem: Problem, as_json: bool, **flags: Any) -> None:
    """Forecast tasks, rows, bytes and core-hours, by running samples of the job on this CPU."""
    forecast = solving.plan(problem.n, queens=problem.queens, blocks=problem.blocks, progress=True, **flags)
    if as_json:
        counts = {name: str(getattr(forecast, name)) for name in ("rows", "bytes", "memory_bytes")}
        options.print_json(asdict(forecast) | counts)
        return
    stored, condition = f"{forecast.rows:,}", ""
    if flags["count"] or flags["squares"]:
        stored, condition = counted(forecast.rows, "partial sum"), ", with --out"
    rows = [
        ("Board", f"{problem.n} x {problem.n}"),
        *([("Shard", "{}/{}".format(*flags["shard"]))] if flags["shard"] else []),
        ("Tasks", f"{forecast.tasks:,}"),
        ("Rows", f"about {stored}"),
        ("On disk", f"about {size_text(forecast.bytes)}{condition}"),
        ("Core-hours", hours_text(forecast.core_hours)),
        ("Memory", f"{size_text(forecast.memory_bytes)} for each thread, beside the libraries"),
    ]
    click.echo(table(rows, problem))


COMMANDS = enumerate_command, count, stats, plan
