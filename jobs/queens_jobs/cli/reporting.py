"""`report`."""

import click

from queens_jobs.api.reading import open_run
from queens_jobs.cli import options
from queens_jobs.model.options import ClusterFlags
from queens_jobs.storage.input_files import refuse_to_replace


@click.command(short_help="Write an HTML report on a run.")
@options.directory_argument
@click.option("--to", metavar="FILE", help="Default: queens-N.html in the working directory.")
@options.partial_option
@options.with_cluster
def report(directory: str, to: str | None, partial: bool, client: ClusterFlags | None, workers: int | None) -> None:
    """Write one page with the result, any squares and boards, what made them, and how to check. Prints its name."""
    if client:
        refuse_to_replace(to, client.file, client.scheduler_file)
    written = open_run(directory, partial=partial).report(to, client, workers=workers, progress=True)
    click.echo(to or written)


COMMANDS = (report,)
