"""`status`, `verify` and `check`."""

import re
import sys
from dataclasses import asdict
from typing import Any

import click

from queens_core.problem import InputError
from queens_jobs.api import auditing
from queens_jobs.cli import options
from queens_jobs.formats.job_arrays import ranges_text, sbatch_lines
from queens_jobs.formats.quantities import counted, duration_text, hours_text
from queens_jobs.formats.summaries import Row
from queens_jobs.model.errors import RunError
from queens_jobs.model.options import CLAIM_FORMATS, MAX_CHECKED_N
from queens_jobs.model.results import Status
from queens_jobs.model.summary import decimal, summary_json

_FAULTS_SHOWN = 50
_VERIFY_KEYS = "faults", "parts", "recomputed", "recomputed_tasks", "seed", "compared_with", "repaired"
_STATUS_KEYS = "share", "tasks", "tasks_done", "seconds_left", "running", "finished", "core_hours"
_SHARD_KEYS = "missing_shards", "running_shards"


@click.command(short_help="Show how far a run is, or a job's shards together.")
@click.argument("directories", metavar="DIR...", nargs=-1, required=True)
@options.json_option
def status(directories: tuple[str, ...], as_json: bool) -> None:
    """Show the share done, the counts so far, the core-hours and the time left. The run may be live.

    Several shards, or a folder that holds them, are added up.
    """
    found = auditing.status(directories)
    done = f"{found.share:.1%}, {found.tasks_done:,} of {counted(found.tasks, 'task')}"
    rows = [("State", _state(found)), ("Done", done), ("Core-hours", hours_text(found.core_hours))]
    if not found.finished:
        left = found.seconds_left
        rows.append(
            ("Time left", "not known yet" if left is None else f"about {duration_text(left)}, at the pace so far")
        )
    details = {key: getattr(found, key) for key in _STATUS_KEYS + _SHARD_KEYS}
    options.print_summary(found, as_json, rows + _shard_rows(found), details)


def _state(found: Status) -> str:
    if found.missing_shards is not None:
        if found.finished:
            return "every task is done"
        if found.running:
            return "running"
        return "stopped" if found.missing_shards else "stopped; `queens merge` lists the missing tasks"
    if found.finished:
        return "complete" if found.complete else "this shard is finished"
    return f"running ({found.driver})" if found.running else "stopped; run its command again to resume"


def _shard_rows(found: Status) -> list[Row]:
    missing, running, rows = found.missing_shards or [], found.running_shards or [], []
    for name, shards in (("Missing shards", missing), ("Running shards", running)):
        if shards:
            rows.append((name, ranges_text(shard.number for shard in shards)))
    return rows + [("To submit", line) for line in sbatch_lines(sorted(set(missing) - set(running)))]


@click.command(short_help="Prove a run right, or name its faults.")
@options.directory_argument
@click.option("--recompute", type=click.IntRange(0), default=0, metavar="K", help="Also do K random tasks again.")
@click.option("--task", "tasks", type=click.IntRange(0), multiple=True, metavar="I", help="Also do this task again.")
@click.option(
    "--independent", type=click.IntRange(0), default=0, metavar="K", help="Also compute K random pieces by other code."
)
@click.option(
    "--seed", type=click.IntRange(0), help="Fix the random choices. Pieces go by the result's hash without it."
)
@click.option("--repair", is_flag=True, help="Drop the faulty tasks, so that resuming redoes them.")
@options.with_cluster
@options.json_option
def verify(directory: str, as_json: bool, **flags: Any) -> None:
    """Check the plan, every part and every row, and the totals. Exit 1 on any fault."""
    verdict = auditing.verify(directory, progress=True, **flags)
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


@click.command(cls=options.SizedCommand, short_help="Judge another solver's solutions.")
@click.argument("arguments", metavar="[N] FILE", nargs=-1, required=True)
@options.constraint_options
@click.option("--unique", is_flag=True, help="The list should hold each class once, in any orientation.")
@click.option("--valid-only", is_flag=True, help=f"The list need not be complete. N may be up to {MAX_CHECKED_N:,}.")
@click.option("--one-based/--zero-based", default=None, help="What columns count from. Default: as the claims show.")
@click.option("--format", type=click.Choice(CLAIM_FORMATS), help="Default: as the file shows.")
@click.option("--pattern", metavar="REGEX", help="Its first group holds each board; all else is left out.")
@click.option("--by-column", is_flag=True, help="The numbers are the row of each column's queen.")
@options.json_option
def check(arguments: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Judge the list of solutions in FILE: a file, - for stdin, a run, or a folder of Parquet files.

    Exit 1 unless it is exactly right."""
    *sizes, file = arguments
    if len(sizes) > 1 or not (sizes or flags["board"]):
        raise InputError("give N and one FILE; with --board, N may be left out")
    n = None
    if sizes:
        n = int(sizes[0]) if re.fullmatch("[1-9][0-9]{0,17}", sizes[0]) else options.parse_size(sizes[0])
    result = auditing.check(n, sys.stdin.buffer if file == "-" else file, progress=True, **flags)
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


COMMANDS = status, verify, check
