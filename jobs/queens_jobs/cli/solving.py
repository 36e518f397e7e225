"""The commands that run or forecast a job: `enumerate`, `count`, `stats` and `plan`."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

import click

from queens_core.problem import InputError, Problem
from queens_jobs.api import planning, sampling, solving
from queens_jobs.api.reading import opened, stored_stats
from queens_jobs.cli import options
from queens_jobs.formats.board_files import read_problems
from queens_jobs.formats.quantities import counted, duration_text, hours_text, size_text
from queens_jobs.formats.summaries import table
from queens_jobs.methods import engine_choices, make_job
from queens_jobs.model.job import Job
from queens_jobs.model.options import RunOptions
from queens_jobs.model.summary import decimal, summary_json
from queens_jobs.running.spec import Spec

_overwrite = click.option(
    "--overwrite", is_flag=True, help="Delete the run that is in the --out directory, and start again."
)
_dry_run = click.option(
    "--dry-run", is_flag=True, help="Check the job, print the script that --cluster would submit, and stop."
)
_JOB_PARAMETERS = "out", "engine", "depth", "tasks", "shard", "overwrite", "dry_run"
_SINGLE_SIZE_PARAMETERS = "out", "shard", "overwrite", "dry_run", "estimate", "seed"
_FORECAST_COUNTS = "rows", "bytes", "memory_bytes", "node_memory_bytes", "bytes_per_second"
_RANGE_ROW, _CONSTRAINED_ROW = "{:>2} {:>24} {:>23} {:>10}", "{0:>2} {1:>24} {3:>10}"


def _counting_options(command: str) -> Callable[[options.Callback], options.Callback]:
    return options.stack(
        click.option(
            "--out",
            metavar="DIR",
            help="Store the partial sums as a run in this directory or at this s3:// address, so that the job can be "
            "resumed and verified.",
        ),
        click.option(
            "--engine",
            type=click.Choice(engine_choices(command)),
            help="Count with this engine. The engines board, flags and lanes find each solution by backtracking; any "
            "other engine counts without listing solutions. The default is the fastest for the board.",
        ),
        options.split_options,
        options.with_cluster,
        _overwrite,
        _dry_run,
        options.json_option,
    )


def _job(command: str, problem: Problem, flags: dict[str, Any]) -> tuple[Job, RunOptions]:
    job = make_job(command, problem, flags.get("all_solutions", False), flags["engine"], flags["depth"], flags["tasks"])
    storing = flags["out"], flags["shard"], flags["overwrite"], flags.get("force", False)
    return job, solving.run_options(flags["engine"], *storing)


def _run(command: str, problem: Problem, spec: Spec, dry_run: bool, as_json: bool, **flags: Any) -> None:
    job, how = _job(command, problem, flags)
    if dry_run:
        options.refuse_flags(["as_json"], "does not go with --dry-run, which prints a script")
        click.echo(solving.job_script(job, how, spec))
        return
    with nullcontext() if how.out is None else options.resumable_after_interrupt(how.overwrite):
        summary = solving.run_job(job, how, spec)
    options.print_summary(summary, as_json)


@click.command(
    "enumerate",
    cls=options.SizedCommand,
    short_help="Find the solutions, and store them as Parquet files.",
    examples="""
        # Store one solution of each symmetry class for the 10 x 10 board.
        queens enumerate 10 --out runs/10
        # Store every solution, and use only two cores.
        queens enumerate 8 --all --workers 2 --out runs/8-all
    """,
)
@options.out_option
@options.size_argument
@options.constraint_options
@options.all_option
@options.engine_option
@options.split_options
@options.with_cluster
@_overwrite
@click.option("--force", is_flag=True, help="Start even if the output seems too large for the disk.")
@_dry_run
@options.json_option
def enumerate_command(size: str | None, **flags: Any) -> None:
    """Find the solutions for an N x N board, and store one of each symmetry class as Parquet files in DIR/data.

    If the job is interrupted, give the same command again, without --overwrite, to resume it. A job with placed queens
    or blocked squares stores every solution.
    """
    _run("enumerate", options.problem_of(size), **flags)


@click.command(
    cls=options.SizedCommand,
    short_help="Count the solutions, without storing boards.",
    examples="""
        # Count the solutions for each size from 4 to 10.
        queens count 4..10
        # Count the solutions that have queens on b4 and d5.
        queens count 8 --queen b4 --queen d5
    """,
)
@click.argument("size", metavar="[N|FIRST..LAST]", required=False)
@options.constraint_options
@_counting_options("count")
@click.option(
    "--estimate",
    is_flag=True,
    help="Estimate the total from random trials instead of counting. This takes only seconds.",
)
@click.option(
    "--seed", type=int, metavar="S", help="Seed the trials of --estimate. The same seed gives the same estimate."
)
def count(size: str | None, estimate: bool, seed: int | None, **flags: Any) -> None:
    """Count the solutions for an N x N board, and their symmetry classes, without storing any boards.

    A range of sizes, such as 4..12, prints a table with a row for each size. With placed queens or blocked squares,
    only the solutions that fit them are counted, and classes are not counted. In a range, the squares must lie on every
    board.
    """
    if sizes := options.size_range(size):
        _count_range(sizes, flags)
        return
    problem = options.problem_of(size)
    if estimate:
        _estimate(problem, seed, flags["spec"], flags["as_json"])
    elif seed is not None:
        raise InputError("a count is exact, so --seed goes only with --estimate")
    else:
        _run("count", problem, **flags)


def _count_range(sizes: range, flags: dict[str, Any]) -> None:
    """Count the solutions for each size, and print each row as soon as it is known, or one JSON object at the end."""
    options.refuse_flags(_SINGLE_SIZE_PARAMETERS, "goes with one N, not with a range")
    # All the jobs are made first, to refuse squares or an engine that do not suit every size before any counting.
    problems = read_problems(sizes, *options.constraints())
    jobs, summaries = [_job("count", problem, flags) for problem in problems], []
    row = _CONSTRAINED_ROW if problems[0].constrained else _RANGE_ROW
    for job, how in jobs:
        summaries.append(summary := solving.run_job(job, how, flags["spec"]))
        if not flags["as_json"]:
            heading = f"{row.format('N', 'Solutions', 'Classes', 'Time')}\n" if summary.n == sizes[0] else ""
            cells = summary.n, f"{summary.total:,}", f"{summary.unique or 0:,}", duration_text(summary.seconds)
            click.echo(heading + row.format(*cells))
    if flags["as_json"]:
        options.print_json({"counts": list(map(summary_json, summaries))})
    for summary in summaries:
        options.require_agreement(summary)


def _estimate(problem: Problem, seed: int | None, spec: Spec, as_json: bool) -> None:
    options.refuse_flags(_JOB_PARAMETERS, "goes with a count, not with --estimate")
    found = sampling.estimate_of(problem, seed, spec)
    if as_json:
        options.print_json(asdict(found))
        return
    rows = [("Board", f"{problem.n} x {problem.n}"), ("Estimate", f"about {found.estimate:.5g}")]
    error = "0: the first trials found nothing, so the board was counted"
    if found.trials:
        share = found.standard_error / found.estimate
        error = f"{found.standard_error:.2g} ({share:.2%}), from {found.trials:,} trials"
    click.echo(table([*rows, ("Standard error", error)], problem))


@click.command(
    cls=options.SizedCommand,
    short_help="Count the solutions that have a queen on each square.",
    examples="""
        # Show a heat map of the 8 x 8 board.
        queens stats 8
        # Take the numbers from a stored run, and print them as JSON.
        queens stats runs/10 --json
    """,
)
@options.source_argument
@options.constraint_options
@_counting_options("stats")
@options.partial_option
def stats(source: str | None, partial: bool, **flags: Any) -> None:
    """Count how many solutions have a queen on each square, along with the totals and the symmetry classes.

    With a size N, this is a job like `queens count`, and it stores no boards. With a directory DIR, the numbers come
    from the run in that directory. With placed queens or blocked squares, classes are not counted.
    """
    if directory := options.run_named(source, _JOB_PARAMETERS):
        run = opened(directory, partial)
        found = stored_stats(run, options.problem_of(run.job.problem.n), flags["spec"])
        options.print_summary(found, flags["as_json"])
    else:
        _run("stats", options.problem_of(source), **flags)


@click.command(
    cls=options.SizedCommand,
    short_help="Forecast the size and the cost of a job.",
    examples="""
        # Forecast storing the solutions for the 12 x 12 board.
        queens plan 12
        # Forecast only counting them, on 64 cores.
        queens plan 12 --count --workers 64
    """,
)
@options.size_argument
@options.constraint_options
@options.all_option
@click.option("--count", is_flag=True, help="Forecast `queens count` instead of `queens enumerate`.")
@click.option("--squares", is_flag=True, help="Forecast `queens stats` instead of `queens enumerate`.")
@options.split_options
@click.option("--workers", type=int, metavar="K", help="Forecast for K cores, or for K worker jobs of a batch cluster.")
@click.option("--cluster", metavar="FILE.toml", help="Forecast for the cluster that this file describes.")
@options.json_option
def plan(size: str | None, workers: int | None, cluster: str | None, as_json: bool, **flags: Any) -> None:
    """Forecast the tasks, rows, disk space, core-hours and memory that `queens enumerate N` would need.

    The forecast comes from timing small samples of the job on this CPU. Nothing is stored. With --workers or
    --cluster, it also gives the wall time, the memory of each node, and the rate of writing that the disk must bear.
    """
    problem = options.problem_of(size)
    forecast = planning.forecast(problem, Spec.of(None, cluster, workers, progress=True), **flags)
    if as_json:
        counts = {name: decimal(getattr(forecast, name)) for name in _FORECAST_COUNTS}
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
    if forecast.cores:
        rows += [
            ("Wall time", f"about {duration_text(forecast.wall_seconds or 0)} on {counted(forecast.cores, 'core')}"),
            ("Each node", f"{size_text(forecast.node_memory_bytes or 0)} of memory"),
            ("Writing", f"about {size_text(forecast.bytes_per_second or 0)} a second{condition}"),
        ]
    click.echo(table(rows, problem))
