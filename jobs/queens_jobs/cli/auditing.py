"""`status`, `verify` and `check`."""

import sys
from typing import Any

import click

from queens_jobs.api import auditing
from queens_jobs.cli import options
from queens_jobs.formats.units import counted, duration_text
from queens_jobs.model.errors import RunError
from queens_jobs.model.results import MAX_COUNTED
from queens_jobs.model.summary import decimal, summary_json

_FAULTS_SHOWN = 50


@click.command(short_help="Show how far a run is.")
@options.directory_argument
@options.json_option
def status(directory: str, as_json: bool) -> None:
    """Show the share done, the counts so far and the time left. The run may be live."""
    found = auditing.status(directory)
    if found.complete:
        state = "complete"
    elif found.finished:
        state = "this shard is finished"
    elif found.running:
        state = f"running ({found.driver})"
    else:
        state = "stopped; run its command again to resume"
    rows = [("State", state), ("Done", f"{found.share:.1%}, {found.tasks_done:,} of {counted(found.tasks, 'task')}")]
    if not found.finished:
        left = found.seconds_left
        rows.append(
            ("Time left", "not known yet" if left is None else f"about {duration_text(left)}, at the pace so far")
        )
    keys = "share", "tasks", "tasks_done", "seconds_left", "running", "finished"
    options.print_summary(found, as_json, rows, {key: getattr(found, key) for key in keys})


@click.command(short_help="Prove a run right, or name its faults.")
@options.directory_argument
@click.option("--recompute", type=click.IntRange(0), default=0, metavar="K", help="Also do K random tasks again.")
@click.option("--seed", type=click.IntRange(0), help="Fix the choice of those tasks.")
@click.option("--repair", is_flag=True, help="Drop the faulty tasks, so that resuming redoes them.")
@options.with_cluster
@options.json_option
def verify(directory: str, as_json: bool, **flags: Any) -> None:
    """Check the plan, every part and every row, and the totals. Exit 1 on any fault."""
    verdict = auditing.verify(directory, progress=True, **flags)
    details = {key: getattr(verdict, key) for key in ("faults", "parts", "recomputed", "repaired")}
    if not verdict.faults:
        checked = f"no faults; parts checked: {verdict.parts:,}, tasks recomputed: {verdict.recomputed:,}"
        options.print_summary(verdict, as_json, [("Verified", checked)], details)
        return
    if as_json:
        options.print_json(summary_json(verdict) | details)
    else:
        click.echo("\n".join(verdict.faults[:_FAULTS_SHOWN]))
        if len(verdict.faults) > _FAULTS_SHOWN:
            click.echo("... --json lists them all")
    raise RunError(f"faults found: {len(verdict.faults):,}. {verdict.remedy}")


@click.command(cls=options.SizedCommand, short_help="Judge another solver's solutions.")
@click.argument("size", metavar="N")
@click.argument("file", metavar="FILE")
@click.option("--unique", is_flag=True, help="The list should hold each class once, in any orientation.")
@click.option("--one-based/--zero-based", default=None, help="What columns count from. Default: as the claims show.")
@options.json_option
def check(size: str, file: str, unique: bool, one_based: bool | None, as_json: bool) -> None:
    """Judge the list of solutions in FILE (- for stdin). Exit 1 unless it is exactly right."""
    claims = sys.stdin.buffer if file == "-" else file
    result = auditing.check(options.parse_size(size), claims, unique=unique, one_based=one_based)
    counts = {name: getattr(result, name) for name in ("valid", "invalid", "duplicates", "missing")}
    if as_json:
        texts = {name: decimal(count) for name, count in counts.items()}
        options.print_json({"n": result.n, **texts, "correct": result.correct, "findings": result.findings})
    else:
        for name, count in counts.items():
            click.echo(
                f"{name.capitalize():12}" + (f"not counted past n={MAX_COUNTED}" if count is None else f"{count:,}")
            )
        click.echo("".join(f"{finding}\n" for finding in result.findings), nl=False)
    if not result.correct:
        raise click.exceptions.Exit(1)


COMMANDS = status, verify, check
