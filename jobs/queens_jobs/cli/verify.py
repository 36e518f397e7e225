"""`queens verify`: audit a run that this program wrote."""

from dataclasses import asdict
from typing import Any

import click

from queens_jobs.api import verify as api
from queens_jobs.cli import options
from queens_jobs.cli.help_pages import Command, RangeOption
from queens_jobs.formats.job_arrays import ranges_text
from queens_jobs.formats.quantities import counted
from queens_jobs.model.errors import RunError
from queens_jobs.model.summary import decimal, summary_json

_FAULTS_SHOWN = 50
_VERIFY_KEYS = "faults", "parts", "recomputed", "recomputed_tasks", "seed", "compared_with", "repaired"


@click.command(
    cls=Command,
    short_help="Check a stored result, and name any faults.",
    examples="""
        # Check every stored row.
        queens verify runs/10
        # Also compute one task again.
        queens verify runs/10 --recompute 1
    """,
)
@options.directory_argument
@click.option(
    "--recompute",
    cls=RangeOption,
    type=click.IntRange(0),
    default=0,
    metavar="K",
    help="Also compute K randomly chosen tasks again, and compare the results.",
)
@click.option(
    "--task",
    "tasks",
    cls=RangeOption,
    type=click.IntRange(0),
    multiple=True,
    metavar="I",
    help="Also compute task number I again. You can repeat this option.",
)
@click.option(
    "--independent",
    cls=RangeOption,
    type=click.IntRange(0),
    default=0,
    metavar="K",
    help="Also compute K randomly chosen pieces with different code from the code that made them.",
)
@click.option(
    "--seed",
    cls=RangeOption,
    type=click.IntRange(0),
    metavar="S",
    help="Seed the random choices. By default a hash of the run's result chooses the pieces.",
)
@click.option(
    "--repair", is_flag=True, help="Move the faulty files to DIR/_strays, so that resuming the job redoes their tasks."
)
@options.with_cluster
@options.json_option
def verify(directory: str, as_json: bool, **flags: Any) -> None:
    """Check the run in DIR: its plan, every Parquet file, every row, and the totals. The exit code is 1 on any fault.

    These checks show that the stored rows are right. To look for missing rows or wrong partial sums too, use
    --recompute or --independent. To judge the output of another solver, use `queens check`.

    Without --seed, --recompute draws its tasks afresh each time, but --independent always takes the same pieces.
    """
    verdict = api.audit_run(directory, **flags)
    details = {key: getattr(verdict, key) for key in _VERIFY_KEYS}
    details["independent"] = [asdict(piece) | {"value": decimal(piece.value)} for piece in verdict.independent]
    if not verdict.faults:
        rows = [("Verified", f"no faults; parts checked: {verdict.parts:,}, tasks recomputed: {verdict.recomputed:,}")]
        if verdict.compared_with and verdict.agrees_with_oeis is None:
            rows.append(("Compared with", verdict.compared_with))
        if verdict.recomputed_tasks:
            rows.append(("Recomputed task ids", ranges_text(verdict.recomputed_tasks)))
        if verdict.independent:
            rows.append(("By other code", f"{counted(len(verdict.independent), 'piece')} (seed {verdict.seed})"))
        options.print_summary(verdict, as_json, rows, details)
        return
    if as_json:
        options.print_json(summary_json(verdict) | details)
    else:
        click.echo("\n".join(verdict.faults[:_FAULTS_SHOWN]))
        if len(verdict.faults) > _FAULTS_SHOWN:
            click.echo("... --json lists them all")
    raise RunError(f"faults found: {len(verdict.faults):,}. {verdict.remedy}")
