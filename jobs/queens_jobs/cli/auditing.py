"""`status`, `verify` and `check`."""

import sys
from typing import cast

import click

from queens_jobs.cli import options
from queens_jobs.errors import RunError
from queens_jobs.formats.text import open_binary
from queens_jobs.formats.units import duration_text
from queens_jobs.running.cluster_config import Cluster
from queens_jobs.summary import decimal, summary_json

_FAULTS_SHOWN = 50


@click.command(short_help="Show how far a run is.")
@options.directory_argument
@options.json_option
def status(directory: str, as_json: bool) -> None:
    """Show the share done, the counts so far and the time left. The run may be live."""
    from queens_jobs.storage.layout import read_plan
    from queens_jobs.storage.lease import live_driver
    from queens_jobs.storage.ledger import read_ledger
    from queens_jobs.storage.stores import open_store

    store = open_store(directory)
    ledger, driver = read_ledger(store, read_plan(store)), live_driver(store)
    left = ledger.seconds * (1 - ledger.share) / ledger.share if ledger.share else None
    state = (
        "complete" if ledger.sealed else f"running ({driver})" if driver else "stopped; run its command again to resume"
    )
    rows = [("State", state), ("Done", f"{ledger.share:.1%}, {ledger.tasks_done:,} of {len(ledger.plan):,} tasks")]
    if not ledger.sealed:
        rows.append(
            ("Time left", "not known yet" if left is None else f"about {duration_text(left)}, at the pace so far")
        )
    progress = {"share": ledger.share, "tasks": len(ledger.plan), "tasks_done": ledger.tasks_done, "seconds_left": left}
    options.print_summary(ledger.summary(), as_json, rows, progress | {"running": driver is not None})


@click.command(short_help="Prove a run right, or name its faults.")
@options.directory_argument
@click.option("--recompute", type=click.IntRange(0), default=0, metavar="K", help="Also do K random tasks again.")
@click.option("--seed", type=click.IntRange(0), help="Fix the choice of those tasks.")
@click.option("--repair", is_flag=True, help="Drop the faulty tasks, so that resuming redoes them.")
@options.with_cluster
@options.json_option
def verify(directory: str, recompute: int, seed: int | None, repair: bool, cluster: Cluster, as_json: bool) -> None:
    """Check the plan, every part and every row, and the totals. Exit 1 on any fault."""
    from queens_jobs.storage.stores import open_store
    from queens_jobs.verification import audit

    verdict = audit.verify(open_store(directory), cluster, recompute, seed, repair, progress=True)
    faults = [fault.message for fault in verdict.faults]
    details = {"faults": faults, "parts": verdict.parts, "recomputed": verdict.recomputed, "repaired": verdict.repaired}
    if not faults:
        checked = f"no faults; parts checked: {verdict.parts:,}, tasks recomputed: {verdict.recomputed:,}"
        options.print_summary(verdict.summary, as_json, [("Verified", checked)], details)
        return
    if as_json:
        options.print_json(summary_json(verdict.summary) | details)
    else:
        click.echo("\n".join(faults[:_FAULTS_SHOWN] + ["... --json lists them all"] * (len(faults) > _FAULTS_SHOWN)))
    raise RunError(f"faults found: {len(faults):,}. {verdict.remedy}")


@click.command(cls=options.SizedCommand, short_help="Judge another solver's solutions.")
@click.argument("size", metavar="N")
@click.argument("file", metavar="FILE")
@click.option("--unique", is_flag=True, help="The list should hold each class once, in any orientation.")
@click.option("--one-based/--zero-based", default=None, help="What columns count from. Default: as the claims show.")
@options.json_option
def check(size: str, file: str, unique: bool, one_based: bool | None, as_json: bool) -> None:
    """Judge the list of solutions in FILE (- for stdin). Exit 1 unless it is exactly right."""
    from io import BufferedReader

    from queens_jobs.analysis.judge import MAX_COUNTED, judge

    n, base = options.parse_size(size), None if one_based is None else int(one_based)
    with cast(BufferedReader, sys.stdin.buffer) if file == "-" else open_binary(file) as stream:
        result = judge(n, stream, "stdin" if file == "-" else file, unique, base)
    counts = {name: getattr(result, name) for name in ("valid", "invalid", "duplicates", "missing")}
    if as_json:
        texts = {name: decimal(count) for name, count in counts.items()}
        options.print_json({"n": n, **texts, "correct": result.exactly_right, "findings": result.findings})
    else:
        for name, count in counts.items():
            click.echo(
                f"{name.capitalize():12}" + (f"not counted past n={MAX_COUNTED}" if count is None else f"{count:,}")
            )
        click.echo("".join(f"{finding}\n" for finding in result.findings), nl=False)
    if not result.exactly_right:
        raise click.exceptions.Exit(1)


COMMANDS = status, verify, check
