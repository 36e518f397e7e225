"""`queens merge`: join the shards of a job into one run."""

from collections.abc import Sequence
from typing import Any

import click

from queens_jobs.api import solving
from queens_jobs.cli import options
from queens_jobs.cli.help_pages import Command
from queens_jobs.formats.quantities import counted
from queens_jobs.model.errors import RunError, first_few

_SHOWN = 20


def _listed(items: Sequence[object]) -> str:
    more = f", and {len(items) - _SHOWN:,} more; --json lists them all" if len(items) > _SHOWN else ""
    return ", ".join(map(str, items[:_SHOWN])) + more


@click.command(
    cls=Command,
    short_help="Join the shards of a job into one result.",
    examples="""
        # Compute a job as two shards, and then join them.
        queens enumerate 9 --tasks 4 --shard 1/2 --out shards/1
        queens enumerate 9 --tasks 4 --shard 2/2 --out shards/2
        queens merge shards --out runs/9
    """,
)
@click.argument("sources", metavar="SHARD...", nargs=-1, required=True)
@options.out_option
@options.with_cluster
@options.json_option
def merge(as_json: bool, **flags: Any) -> None:
    """Gather the finished tasks of a job's shards into one run in DIR, and list the tasks that are still missing.

    Any runs with the same plan can be merged, and they are not changed. A directory that holds runs stands for all of
    them. Give the command again to resume it, or to add more shards.
    """
    with options.resumable_after_interrupt():
        merged = solving.merge_runs(**flags)
    rows = [("Merged", f"{merged.tasks_done:,} of {counted(merged.tasks, 'task')}")]
    if merged.missing_shards:
        rows.append(("Missing shards", _listed(merged.missing_shards)))
    if merged.missing:
        rows.append(("Missing task ids", _listed(merged.missing)))
        rows.append(("To finish", f"merge the rest, or run the job with no --shard and with --out {flags['out']}"))
    keys = "tasks", "tasks_done", "missing", "missing_shards", "faults"
    options.print_summary(merged, as_json, rows, {key: getattr(merged, key) for key in keys})
    if merged.faults:
        raise RunError(f"damaged parts were left out:\n{first_few(merged.faults)}")
