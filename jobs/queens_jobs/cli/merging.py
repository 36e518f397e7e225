"""`merge`."""

from collections.abc import Sequence
from typing import Any

import click

from queens_jobs.api import solving
from queens_jobs.cli import options
from queens_jobs.formats.quantities import counted
from queens_jobs.model.errors import RunError, first_few

_SHOWN = 20


def _listed(items: Sequence[object]) -> str:
    more = f", and {len(items) - _SHOWN:,} more; --json lists them all" if len(items) > _SHOWN else ""
    return ", ".join(map(str, items[:_SHOWN])) + more


@click.command(short_help="Make one run of a job's shards.")
@click.argument("sources", metavar="SHARD...", nargs=-1, required=True)
@options.out_option
@options.with_cluster
@options.json_option
def merge(as_json: bool, **flags: Any) -> None:
    """Gather the finished tasks of runs that share a plan into DIR, and list what is missing.

    The shards are left as they are. Run it again to go on, or to add more.
    """
    with options.resumable_after_interrupt():
        merged = solving.merge(progress=True, **flags)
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


COMMANDS = (merge,)
