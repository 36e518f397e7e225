"""`enumerate`, `count` and `plan`."""

from dataclasses import asdict

import click

from queens_core.puzzle import InputError, Puzzle
from queens_jobs import api
from queens_jobs.cli import options
from queens_jobs.formats.summaries import table
from queens_jobs.formats.units import duration_text, size_text
from queens_jobs.planning.job import COUNT_ENGINES, Job, count_job, enumeration_job
from queens_jobs.running.cluster_config import Batch, Cluster
from queens_jobs.running.dispatch import RunOptions, run_job

_overwrite = click.option("--overwrite", is_flag=True, help="Delete the run that is in DIR, and start again.")
_dry_run = click.option("--dry-run", is_flag=True, help="Print a batch cluster's job script, and stop.")


def _run(job: Job, how: RunOptions, dry_run: bool, as_json: bool) -> None:
    if dry_run:
        if not isinstance(how.cluster, Batch):
            raise InputError(
                "--dry-run prints a job script, so it needs a batch cluster; `queens plan` forecasts a job"
            )
        from queens_jobs.running.batch import job_script

        click.echo(job_script(how.cluster))
        return
    try:
        summary = run_job(job, how)
    except KeyboardInterrupt as interrupt:
        if how.out is not None:
            interrupt.add_note(
                f"Finished work is kept. Run the same command again{' without --overwrite' * how.overwrite} to resume."
            )
        raise
    options.print_summary(summary, as_json)


@click.command("enumerate", cls=options.SizedCommand, short_help="Store the solutions as Parquet.")
@click.option("--out", metavar="DIR", required=True, help="A folder, or an s3:// address.")
@options.with_puzzle
@options.all_option
@options.engine_option
@options.split_options
@options.with_cluster
@_overwrite
@click.option("--force", is_flag=True, help="Start even if the output seems too large for the disk.")
@_dry_run
@options.json_option
def enumerate_command(
    puzzle: Puzzle,
    out: str,
    all_solutions: bool,
    engine: str | None,
    depth: int | None,
    tasks: int | None,
    cluster: Cluster,
    overwrite: bool,
    force: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Store one solution for each symmetry class, as Parquet in DIR/data. Run it again to resume."""
    how = RunOptions(out, cluster, engine, overwrite, force, progress=True)
    _run(enumeration_job(puzzle, all_solutions, depth, tasks), how, dry_run, as_json)


@click.command(cls=options.SizedCommand, short_help="Count the solutions.")
@click.option("--out", metavar="DIR", help="Keep the partial sums here, to resume and to audit.")
@options.with_puzzle
@click.option("--engine", type=click.Choice(COUNT_ENGINES), help="Default: the fastest for the board.")
@options.split_options
@options.with_cluster
@_overwrite
@_dry_run
@options.json_option
def count(
    puzzle: Puzzle,
    out: str | None,
    engine: str | None,
    depth: int | None,
    tasks: int | None,
    cluster: Cluster,
    overwrite: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Count the solutions and their symmetry classes, without storing boards."""
    how = RunOptions(out, cluster, engine, overwrite, progress=True)
    _run(count_job(puzzle, engine, depth, tasks), how, dry_run, as_json)


@click.command(cls=options.SizedCommand, short_help="Forecast a job's size and cost.")
@options.with_puzzle
@options.all_option
@click.option("--count", "counting", is_flag=True, help="Forecast `count`, not `enumerate`.")
@options.split_options
@options.json_option
def plan(
    puzzle: Puzzle, all_solutions: bool, counting: bool, depth: int | None, tasks: int | None, as_json: bool
) -> None:
    """Forecast tasks, rows, bytes and core-hours, by running samples of the job on this CPU."""
    forecast = api.plan(
        puzzle.n,
        queens=puzzle.queens,
        blocks=puzzle.blocks,
        count=counting,
        all_solutions=all_solutions,
        depth=depth,
        tasks=tasks,
    )
    if as_json:
        options.print_json(
            asdict(forecast) | {name: str(getattr(forecast, name)) for name in ("rows", "bytes", "memory_bytes")}
        )
        return
    hours = forecast.core_hours
    rows = [
        ("Board", f"{puzzle.n} x {puzzle.n}"),
        ("Tasks", f"{forecast.tasks:,}"),
        ("Rows", f"about {forecast.rows:,}" + " partial sums" * counting),
        ("On disk", f"about {size_text(forecast.bytes)}" + ", with --out" * counting),
        ("Core-hours", f"about {hours:,.0f}" if hours >= 100 else f"about {hours:.2g} ({duration_text(hours * 3600)})"),
        ("Memory", f"{size_text(forecast.memory_bytes)} for each thread, beside the libraries"),
    ]
    click.echo(table(rows, puzzle))


COMMANDS = enumerate_command, count, plan
