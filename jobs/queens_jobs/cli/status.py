"""`queens status`: show how far a run has come."""

import click

from queens_jobs.api import status as api
from queens_jobs.cli import options
from queens_jobs.cli.help_pages import Command
from queens_jobs.formats.job_arrays import ranges_text
from queens_jobs.formats.quantities import counted, duration_text, hours_text
from queens_jobs.formats.summaries import Row
from queens_jobs.model.results import Status

_STATUS_KEYS = "share", "tasks", "tasks_done", "seconds_left", "running", "finished", "core_hours"
_SHARD_KEYS = "missing_shards", "running_shards", "to_submit"


@click.command(
    cls=Command,
    short_help="Show how far a job has come.",
    examples="""
        # Show the progress of the job that writes to runs/10.
        queens status runs/10
    """,
)
@click.argument("directories", metavar="DIR...", nargs=-1, required=True)
@options.json_option
def status(directories: tuple[str, ...], as_json: bool) -> None:
    """Show how far the run in DIR has come: the fraction done, the counts so far, the core-hours and the time left.

    The job may still be running. To add up the shards of a job, give several shards, or the directory that holds them.
    """
    found = api.status(directories)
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
    if found.missing_shards is not None:  # several shards were added up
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
    return rows + [("To submit", line) for line in found.to_submit]
